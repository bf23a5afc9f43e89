"""Run the `export.py` of the current folder: `worker.py JOB [ARGUMENT ...]`, where JOB is JSON.

The real releases run this file too, so it stays Python 3.7.
"""

import argparse
import gc
import importlib
import json
import os
import random
import re
import runpy
import sys
import time
import traceback

import exporting  # noqa: F401 - it adds its stages
import mindspore
import numpy as np
import stages
from mindspore import context, nn, train
from mindspore.train import serialization
from seeding import seed_weights, seeded_inputs


def describe(error):
    lines = [line.strip() for line in str(error).splitlines() if line.strip("- ")]
    return f"{type(error).__name__}: {' '.join(lines[:2])}"[:300]


def replace(name, function):
    for module in mindspore, train, serialization:
        setattr(module, name, function)


def do_without_checkpoints():
    """Every checkpoint is empty, unless data.py wrote it. The weights are set when the network is exported."""
    read, load = serialization.load_checkpoint, serialization.load_param_into_net

    def load_checkpoint(ckpt_file_name, *args, **kwargs):
        written = os.path.isfile(ckpt_file_name or "") and os.path.getsize(ckpt_file_name)
        return read(ckpt_file_name, *args, **kwargs) if written else {}

    def load_param_into_net(net, parameter_dict, *args, **kwargs):
        return load(net, parameter_dict, *args, **kwargs) if parameter_dict else []

    replace("load_checkpoint", load_checkpoint)
    replace("load_param_into_net", load_param_into_net)


def do_without_loader(path):
    """Make a function of the project return the weights of the network that its caller has built."""

    def load(*_):
        cells = [value for value in sys._getframe(1).f_locals.values() if isinstance(value, nn.Cell)]
        return {weight.name: weight.init_data() for weight in cells[0].get_parameters()}

    module, _, name = path.rpartition(".")
    setattr(importlib.import_module(module), name, load)


def default_to_one_sample():
    """The default of an option such as --batch_size is mostly that of training, and would only cost time."""
    add_argument = argparse.ArgumentParser.add_argument

    def add(parser, *names, **settings):
        if re.fullmatch(r"--\w*batch[_-]?size\w*", names[0]) and isinstance(settings.get("default"), int):
            settings["default"] = 1
        return add_argument(parser, *names, **settings)

    argparse.ArgumentParser.add_argument = add


def force_device(device):
    set_context = context.set_context

    def on_device(**settings):
        settings.pop("device_id", None)
        set_context(**{**settings, "device_target": device})

    context.set_context = mindspore.set_context = on_device
    on_device()


def divert_export(names):
    """Return the list to which each call of `export` will add what the stages made of it."""
    exports, real_export = [], serialization.export

    def export(net, *inputs, **options):
        seed_weights(net)
        call = stages.Call(net, seeded_inputs(inputs), options, real_export)
        record = {"inputs": stages.digest(call.inputs), "seconds": {"build": time.process_time()}}
        exports.append(record)
        for name in names:
            start = time.process_time()
            try:
                record[name] = stages.STAGES[name](call)
            except Exception as error:  # noqa: BLE001 - the script might swallow it, and other stages may pass
                traceback.print_exc()
                record.setdefault("errors", {})[name] = describe(error)
            record["seconds"][name] = time.process_time() - start

    replace("export", export)
    return exports


def run_script(job):
    """Return why it failed, or None."""
    random.seed(0)
    np.random.seed(0)
    sys.path[0] = os.getcwd()
    sys.path.append(job["project"])
    for name in "stages", "exporting", "seeding":  # a project may have modules of these names
        del sys.modules[name]
    try:
        if job["loader"]:
            do_without_loader(job["loader"])
        runpy.run_path(os.path.abspath("export.py"), run_name="__main__")
    except BaseException as error:  # noqa: BLE001
        if isinstance(error, SystemExit) and not error.code:
            return None
        traceback.print_exc()
        return describe(error)
    return None


def main():
    gc.set_threshold(50_000)  # building a network makes many objects and little garbage
    job = json.loads(sys.argv.pop(1))
    do_without_checkpoints()
    default_to_one_sample()
    if job["device"]:
        force_device(job["device"])
    exports = divert_export(job["stages"])
    ending = run_script(job)
    errors = [f"{name}: {error}" for record in exports for name, error in record.get("errors", {}).items()]
    cause = errors[0] if errors else ending or (None if exports else "the script never called export")
    with open(job["report"], "w") as file:
        json.dump({"cause": cause, "exports": exports}, file)
    sys.stdout.flush()
    os._exit(0)  # without waiting for the threads that a script has left


if __name__ == "__main__":
    main()
