"""How the time and memory of `discover` grow with rows and nodes.

python -m benchmarks.discover_speed
"""

import time
from functools import partial

import mwmc
from benchmarks.discover_accuracy import network
from benchmarks.discover_networks import score, undirected
from benchmarks.timing import duration, header, peak_megabytes, row

if __name__ == "__main__":
    header("Nodes", "Rows", "Tests", "Skeleton F1", "CPU time", "Peak memory")
    for nodes, rows in [(10, 1000), (10, 10_000), (100, 1000)]:
        dag, data = network(nodes, rows, "additive", 0, edges_a_node=1)
        run, start = partial(mwmc.discover, data, rng=0, progress=False), time.process_time()
        graph, taken = run(), duration(time.process_time() - start)
        f1 = score(undirected(map(int, edge[:2]) for edge in graph._edges), undirected(dag)).f1
        row(nodes, rows, graph.n_tests, f"{f1:.2f}", taken, f"{peak_megabytes(run):.0f} MB")
