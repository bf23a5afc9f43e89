"""Run a script as on one fixed machine: `launch.py CORES script.py ...`. Real releases run this too, in Python 3.7.

They refuse more workers than cores, and to 1.8 two workers race. So no step gets more workers than CORES, which is
also what the script finds if it counts. Folders are listed in order, whatever the file system.
"""

import functools
import multiprocessing
import os
import runpy
import sys

import mindspore.dataset as ds

CORES = int(sys.argv[1])


def with_few_workers(function):
    @functools.wraps(function)
    def limited(*args, **kwargs):
        if kwargs.get("num_parallel_workers"):
            kwargs["num_parallel_workers"] = min(kwargs["num_parallel_workers"], CORES)
        return function(*args, **kwargs)

    return limited


dataset = next(kind for kind in ds.MnistDataset.__mro__ if "map" in vars(kind))
dataset.map = with_few_workers(dataset.map)
for source in ds.Cifar10Dataset, ds.ImageFolderDataset, ds.MindDataset:
    source.__init__ = with_few_workers(source.__init__)
ds.config.set_num_parallel_workers(CORES)
multiprocessing.cpu_count = lambda: CORES
os.listdir = lambda *path, listdir=os.listdir: sorted(listdir(*path))

sys.argv = sys.argv[2:]
sys.path[0] = os.getcwd()
runpy.run_path(sys.argv[0], run_name="__main__")
