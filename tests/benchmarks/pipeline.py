"""JPEG decode, resize, normalise and batch: `msops run tests/benchmarks/pipeline.py [WORKERS]`.

It is plain MindSpore code for Python 3.7, so a real release runs it too. Each size of data set gets a fresh process.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time

import numpy as np
from PIL import Image

SIZES = 320, 3200
DISTINCT = 32


def write_jpegs(folder, count):
    """Smooth colours with some grain, about as large as ImageNet's files."""
    os.makedirs(folder)
    random = np.random.RandomState(0)
    for number in range(count):
        path = os.path.join(folder, f"{number}.jpg")
        if number < DISTINCT:
            smooth = Image.fromarray(random.randint(32, 224, (12, 16, 3)).astype(np.uint8)).resize((500, 375), 3)
            pixels = np.asarray(smooth) + random.randint(-16, 16, (375, 500, 1))
            Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path, quality=90)
        else:
            shutil.copy(os.path.join(folder, f"{number % DISTINCT}.jpg"), path)


def measure(workers, folder):
    import mindspore.dataset as ds
    import mindspore.dataset.vision.c_transforms as vision

    steps = [
        vision.Decode(),
        vision.Resize((224, 224)),
        vision.Normalize([123.7, 116.3, 103.5], [58.4, 57.1, 57.4]),
        vision.HWC2CHW(),
    ]
    data = ds.ImageFolderDataset(folder, num_parallel_workers=workers, shuffle=False)
    data = data.map(steps, "image", num_parallel_workers=workers).batch(32)
    wall, cpu = time.perf_counter(), time.process_time()
    count = sum(images.shape[0] for images, _ in data.create_tuple_iterator(num_epochs=1))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{count:5} images: {count / wall:5.0f} a second, {1000 * cpu / count:.2f} ms of CPU each, peak {peak:.0f} MB"
    )


def main(workers="2", folder=None):
    if folder:
        return measure(int(workers), folder)
    for count in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            write_jpegs(os.path.join(folder, "class"), count)
            subprocess.run([sys.executable, __file__, workers, folder], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
