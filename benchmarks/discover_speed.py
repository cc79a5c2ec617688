"""The time of PC beside causal-learn's, on the Sachs data, and its growth with rows and nodes.

python -m benchmarks.discover_speed [--peers rcit kci] [--no-growth]
"""

import argparse
from functools import partial

import mwmc
from benchmarks.discover_accuracy import network, ours, peer
from benchmarks.discover_networks import score, undirected
from benchmarks.timing import duration, header, peak_megabytes, row, seconds


def on_sachs(peers):
    frame = mwmc.datasets.sachs()
    place = frame.columns.index
    truth = undirected((place(a), place(b)) for a, b in mwmc.datasets.sachs_network().rows())
    header("Test", "Time", "Times mwmc's", "Skeleton F1")
    runs = {"mwmc": ours} | {test: partial(peer, test=test) for test in peers}
    times, found = {}, []
    for name, run in runs.items():
        times[name] = seconds(lambda run=run: found.append(run(frame.to_numpy(), 0)), budget=3)
        ratio, f1 = times[name] / times["mwmc"], score(found[-1][0], truth).f1
        row(name, duration(times[name]), f"{ratio:.3g}", f"{f1:.3f}")


def growth():
    header("Nodes", "Rows", "Tests", "Time", "Peak memory")
    for nodes, rows in [(5, 1000), (5, 10_000), (50, 1000)]:
        _, data = network(nodes, rows, "additive", 0, edges_a_node=1)
        run, found = partial(mwmc.discover, data, rng=0, progress=False), []
        time = seconds(lambda run=run, found=found: found.append(run()))
        row(nodes, rows, found[0].n_tests, duration(time), f"{peak_megabytes(run):.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="*", default=["fisherz", "rcit", "kci"])
    parser.add_argument("--growth", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    on_sachs(options.peers)
    if options.growth:
        growth()
