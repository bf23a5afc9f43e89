"""Run the MindIR files that the stage `mindir` kept: `python reloading.py RESULTS`, under a real release (Python 3.7).

Each verdict is written beside the folder's result, as NAME.verdict, and its files are then deleted. If a file crashes
the release, its verdict says so, and the next run goes on from there.
"""

import shutil
import sys
from pathlib import Path

import mindspore
import numpy as np
from exporting import HALF_TOLERANCE, TOLERANCE, distance
from mindspore import Tensor, context, nn
from stages import leaves


def arrays(file):
    with np.load(str(file)) as archive:
        return [archive[f"arr_{index}"] for index in range(len(archive.files))]


def verdict(folder):
    try:
        net = nn.GraphCell(mindspore.load(str(folder / "net.mindir")))
        share = distance(leaves(net(*map(Tensor, arrays(folder / "inputs.npz")))), arrays(folder / "outputs.npz"))
    except Exception as error:  # noqa: BLE001 - a verdict like any other
        return "failed: " + " ".join(str(error).split())[:300]
    in_half = b"\x0a\x04DstT\x62\x0a\x10\x0a" in (folder / "net.mindir").read_bytes()  # a Cast to float16
    return "{} {:.2g}".format("equal" if share <= (HALF_TOLERANCE if in_half else TOLERANCE) else "off by", share)


def main():
    context.set_context(mode=context.GRAPH_MODE, device_target="CPU")
    results = Path(sys.argv[1])
    for folder in sorted(results.glob("*.kept")):
        record = folder.with_suffix(".verdict")
        if not record.exists():
            record.write_text("crashed")
            record.write_text(verdict(folder))
            print(folder.stem, record.read_text(), flush=True)
        shutil.rmtree(str(folder))
    verdicts = [record.read_text() for record in results.glob("*.verdict")]
    print("{} of {} are equal".format(sum(each.startswith("equal") for each in verdicts), len(verdicts)))


if __name__ == "__main__":
    main()
