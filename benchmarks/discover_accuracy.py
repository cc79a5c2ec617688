"""Skeletons and arrows on simulated networks, beside causal-learn's searches.

python -m benchmarks.discover_accuracy [--networks 4] [--nodes 10 20] [--methods order pc boss]
"""

import argparse
import contextlib
import io
import random
import time
import warnings

import numpy as np
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.FCMBased.lingam import DirectLiNGAM
from causallearn.search.PermutationBased.BOSS import boss

import mwmc
from benchmarks.discover_networks import MECHANISMS, random_dag, score, simulate, undirected
from benchmarks.timing import header, row

# Ours; PC with three of causal-learn's tests; and its two other searches.
METHODS = ("order", "pc", "fisherz", "rcit", "kci", "boss", "lingam")


def network(nodes, rows, mechanism, seed, edges_a_node):
    """The columns are shuffled, so that their order gives nothing away."""
    rng = np.random.default_rng([seed, nodes, MECHANISMS.index(mechanism)])
    dag = random_dag(nodes, int(edges_a_node * nodes), rng)
    data, place = simulate(dag, nodes, rows, mechanism, rng), rng.permutation(nodes).tolist()
    return [(place[a], place[b]) for a, b in dag], data[:, np.argsort(place)]


def search(method, data, seed=0):
    """The skeleton and the arrows of a matrix's columns."""
    if method in ("order", "pc"):
        edges = mwmc.discover(data, method=method, rng=seed, progress=False)._edges
        rows = [(int(edge.source), int(edge.target), edge.directed) for edge in edges]
        return undirected(e[:2] for e in rows), {(a, b) for a, b, directed in rows if directed}
    np.random.seed(seed)  # noqa: NPY002  RCIT and BOSS draw from the global states
    random.seed(seed)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        if method == "lingam":
            arrows = np.argwhere(DirectLiNGAM().fit(data).adjacency_matrix_.T).tolist()
            return undirected(arrows), set(map(tuple, arrows))
        graph = boss(data) if method == "boss" else pc(data, 0.05, method, show_progress=False).G
    arrows = np.argwhere((graph.graph == -1) & (graph.graph.T == 1)).tolist()
    return undirected(np.argwhere(graph.graph).tolist()), set(map(tuple, arrows))


def measured(method, data, dag, seed=0):
    """The skeleton's F1, the arrows' F1 and precision, and the CPU seconds."""
    start = time.process_time()
    edges, arrows = search(method, data, seed)
    seconds, of_arrows = time.process_time() - start, score(arrows, dag)
    return score(edges, undirected(dag)).f1, of_arrows.f1, of_arrows.precision, seconds


def cell(scores):
    return "{:.2f} / {:.2f} / {:.2f} ({:.1f} s)".format(*scores)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", type=int, default=4, help="of each mechanism and size")
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--nodes", type=int, nargs="+", default=[10])
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--mechanisms", nargs="+", default=MECHANISMS, choices=MECHANISMS)
    default = ["order", "pc", "fisherz", "boss", "lingam"]
    parser.add_argument("--methods", nargs="+", default=default, choices=METHODS)
    parser.add_argument("--edges-a-node", type=float, default=1.5)
    options = parser.parse_args()
    print("Skeleton F1 / F1 of the arrows / their precision (CPU time)")
    header("Nodes", "Mechanism", *options.methods)
    for nodes in options.nodes:
        for mechanism in options.mechanisms:
            scores = []
            for seed in range(options.first_seed, options.first_seed + options.networks):
                dag, data = network(nodes, options.rows, mechanism, seed, options.edges_a_node)
                scores.append([measured(method, data, dag, seed) for method in options.methods])
            row(nodes, mechanism, *map(cell, np.mean(scores, axis=0)))


if __name__ == "__main__":
    main()
