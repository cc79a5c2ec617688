"""How often a true graph is contradicted, and one that lacks an edge, beside dagitty and DoWhy.

python -m benchmarks.check_graph [--networks 20] [--methods mwmc cis cis.loess dowhy]

dagitty's `localTests` needs Rscript with dagitty; its p-values get Holm's adjustment too. DoWhy's
`falsify_graph` has two verdicts: its own, and any violation of a local Markov condition.
"""

import argparse
import time
import warnings

import networkx as nx
import numpy as np
import polars as pl

import mwmc
from benchmarks.discover_accuracy import network
from benchmarks.discover_networks import MECHANISMS
from benchmarks.rscript import on_tables
from benchmarks.timing import header, row

NODES = 7
_LOCAL_TESTS = """
g <- dagitty::dagitty(note)
if ("{kind}" == "cis") {{
  p <- dagitty::localTests(g, d, type = "cis")$p.value
}} else {{  # it gives a bootstrap standard error, and no p-value
  found <- suppressWarnings(dagitty::localTests(g, d, type = "cis.loess", R = 30))
  p <- 2 * pt(-abs(found$estimate / found$std.error), 29)
}}
cat(as.integer(any(p.adjust(p, "holm") <= 0.05)))
"""


def cases(mechanism, rows, seeds, hidden):
    """Each table with its true graph, and with that graph less one edge."""
    for seed in seeds:
        dag, data = network(NODES, rows, mechanism, seed, 1.3)
        names = [f"v{j}" for j in range(NODES)]
        table = pl.DataFrame(data, names)[:, hidden:]
        lost = np.random.default_rng(seed).choice(
            [k for k, e in enumerate(dag) if min(e) >= hidden]
        )
        for edges in (dag, dag[:lost] + dag[lost + 1 :]):
            graph = nx.DiGraph([(names[a], names[b]) for a, b in edges])
            graph.add_nodes_from(names)
            yield table, graph


def verdicts(method, checks):
    if method == "mwmc":
        found = (mwmc.check_graph(table, graph, rng=0, progress=False) for table, graph in checks)
        return [(each["adjusted_pvalue"] <= 0.05).any() for each in found]
    if method == "dowhy":
        return [_by_dowhy(*check) for check in checks]
    texts = [
        "dag {"
        + "; ".join([f"{a} -> {b}" for a, b in graph.edges])
        + "".join(f"; {node}{'' if node in table.columns else ' [latent]'}" for node in graph)
        + "}"
        for table, graph in checks
    ]
    tables = [table for table, _ in checks]
    return [line == "1" for line in on_tables(_LOCAL_TESTS.format(kind=method), tables, texts)]


def _by_dowhy(table, graph):
    from dowhy import gcm
    from dowhy.gcm.falsify import FalsifyConst, falsify_graph

    nx.d_separated = nx.is_d_separator  # DoWhy 0.12 uses the name of networkx before 3.5
    gcm.config.set_default_n_jobs(1)
    with warnings.catch_warnings(action="ignore"):
        found = falsify_graph(graph, table.to_pandas(), show_progress_bar=False, n_jobs=1)
    violations = found.summary[FalsifyConst.VALIDATE_LMC][FalsifyConst.GIVEN_VIOLATIONS]
    return bool(found.falsified), violations > 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", type=int, default=20, help="of each mechanism")
    parser.add_argument("--rows", type=int, default=300)
    parser.add_argument("--hidden", type=int, default=0, help="nodes that are not measured")
    parser.add_argument("--mechanisms", nargs="+", default=MECHANISMS, choices=MECHANISMS)
    parser.add_argument("--methods", nargs="+", default=["mwmc", "cis"])
    options = parser.parse_args()
    header("Method", "Mechanism", "True graph contradicted", "Wrong graph contradicted", "Time")
    for method in options.methods:
        shares = []
        for mechanism in options.mechanisms:
            checks = list(cases(mechanism, options.rows, range(options.networks), options.hidden))
            start = time.perf_counter()
            found = np.array(verdicts(method, checks), dtype=float)
            shares.append([found[0::2].mean(axis=0), found[1::2].mean(axis=0)])
            each = f"{(time.perf_counter() - start) / len(checks):.2f} s"
            row(method, mechanism, *np.round(shares[-1], 3), each)
        row(method, "all", *np.mean(shares, axis=0).round(3), "")


if __name__ == "__main__":
    main()
