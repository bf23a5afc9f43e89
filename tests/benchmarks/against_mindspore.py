"""Time the same programs under msops and under real releases, in turn: python -m tests.benchmarks.against_mindspore

The ratios are msops over each peer, and last over whichever has the quickest step in each workload; so below 1 is
ahead. The first result, and how far two steps lower the loss, must agree with the peer's, so that no wrong answer is
timed.
"""

import argparse
import functools
import math
from statistics import geometric_mean

from tests.benchmarks.measuring import measure
from tests.conformance.subject import Subject

WORKLOADS = [
    *("small_ops", "small_ops_gradient", "mlp_train", "lenet_train", "resnet18_train", "resnet50_infer"),
    *("mobilenet_train", "bert_train", "bert_train_float16", "lstm_train", "sparse_embedding_train"),
    *("unrolled_gru_train", "image_pipeline", "python_pipeline"),
]
PEERS = ["1.10.0:graph", "2.10.0:graph"]
FIGURES = "step", "first result", "memory"


@functools.cache
def at_its_best(under):
    """On some processors with AVX-512, the convolutions of MindSpore 2 are many times quicker without it."""
    free = Subject(under)
    if not under.startswith("2."):
        return free
    held = Subject(under)
    held.environment["DNNL_MAX_CPU_ISA"] = "AVX2"
    trials = [measure(subject, "lenet_train", seconds=1) for subject in (free, held)]
    return held if all(trials) and trials[1]["step"] < trials[0]["step"] / 2 else free


def timed(workload, contender, seconds):
    under, mode = contender.split(":")
    got = measure(at_its_best(under), workload, mode, seconds)
    text = (
        f"{got['step'] * 1e3:9.2f} ms {got['first result']:6.1f} s {got['memory']:6.0f} MB" if got else "does not run"
    )
    print(f"{workload:24} {contender:16} {text}", flush=True)
    return got


def print_ratios(label, ratios, remark=""):
    print(f"  {label:24}", *(f"{figure} {ratio:5.2f} " for figure, ratio in zip(FIGURES, ratios)), remark)


def compare(title, rows, peers):
    """With the quickest of these peers in each row."""
    print(f"\nmsops / {title}")
    table = []
    for workload, row in rows.items():
        ours, finished = row["msops:graph"], [row[peer] for peer in peers if row[peer]]
        if not (ours and finished):
            continue
        theirs = min(finished, key=lambda figures: figures["step"])
        checksums = zip(ours["checksums"], theirs["checksums"])
        agree = all(math.isclose(a, b, rel_tol=0.03, abs_tol=1e-4) for a, b in checksums)
        table.append([ours[figure] / theirs[figure] for figure in FIGURES])
        print_ratios(workload, table[-1], "" if agree else "RESULTS DIFFER")
    print_ratios("geometric mean", map(geometric_mean, zip(*table)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", default=WORKLOADS, help=f"default: {' '.join(WORKLOADS)}")
    parser.add_argument("--peers", nargs="*", default=PEERS, help=f"default: {' '.join(PEERS)}")
    parser.add_argument("--seconds", type=float, default=3, help="how long to time each one (default: 3)")
    options = parser.parse_args()
    rows = {
        workload: {name: timed(workload, name, options.seconds) for name in ["msops:graph", *options.peers]}
        for workload in options.workloads
    }
    for peer in options.peers:
        compare(peer, rows, [peer])
    compare("the fastest peer", rows, options.peers)


if __name__ == "__main__":
    main()
