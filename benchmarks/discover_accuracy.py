"""Skeleton F1 on simulated networks, beside causal-learn's stable PC.

python -m benchmarks.discover_accuracy [--networks 4] [--nodes 10 20] [--tests mwmc fisherz rcit]
"""

import argparse
import time

import numpy as np
from causallearn.search.ConstraintBased.PC import pc

import mwmc
from benchmarks.discover_networks import MECHANISMS, random_dag, score, simulate, undirected
from benchmarks.timing import header, row

ROWS = 1000


def network(nodes, rows, mechanism, seed, edges_a_node):
    rng = np.random.default_rng([seed, nodes, MECHANISMS.index(mechanism)])
    dag = random_dag(nodes, int(edges_a_node * nodes), rng)
    return dag, simulate(dag, nodes, rows, mechanism, rng)


def ours(data, seed):
    """The skeleton and the arrows."""
    edges = mwmc.discover(data, rng=seed, progress=False).edges
    rows = [(int(a), int(b), directed) for a, b, directed, _ in edges.rows()]
    return undirected(edge[:2] for edge in rows), {(a, b) for a, b, directed in rows if directed}


def peer(data, seed, test):
    np.random.seed(seed)  # noqa: NPY002  RCIT draws its features from the global state
    marks = pc(data, 0.05, test, show_progress=False).G.graph
    arrows = np.argwhere((marks == -1) & (marks.T == 1)).tolist()
    return undirected(np.argwhere(marks).tolist()), set(map(tuple, arrows))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", type=int, default=4, help="of each mechanism and size")
    parser.add_argument("--nodes", type=int, nargs="+", default=[10, 20])
    parser.add_argument("--mechanisms", nargs="+", default=MECHANISMS, choices=MECHANISMS)
    parser.add_argument("--tests", nargs="+", default=["mwmc", "fisherz", "rcit"], help="or kci")
    parser.add_argument("--edges-a-node", type=float, default=1.5)
    options = parser.parse_args()
    header("Nodes", "Mechanism", "Test", "Recall", "Precision", "F1", "F1 of arrows", "CPU seconds")
    for nodes in options.nodes:
        for mechanism in options.mechanisms:
            scores = {test: [] for test in options.tests}
            for seed in range(options.networks):
                dag, data = network(nodes, ROWS, mechanism, seed, options.edges_a_node)
                for test, rows in scores.items():
                    start = time.process_time()
                    edges, arrows = ours(data, seed) if test == "mwmc" else peer(data, seed, test)
                    seconds = time.process_time() - start
                    rows.append((*score(edges, undirected(dag)), score(arrows, dag).f1, seconds))
            for test, rows in scores.items():
                row(nodes, mechanism, test, *(f"{value:.3f}" for value in np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
