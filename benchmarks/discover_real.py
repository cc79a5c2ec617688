"""`discover` on the light tunnel and the Sachs data, and on bnlearn's discrete networks.

python -m benchmarks.discover_real [--methods order pc boss] [--networks asia alarm]

The networks need Rscript with bnlearn, which also runs `pc.stable`.
"""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path

import polars as pl

import mwmc
from benchmarks.discover_accuracy import METHODS, cell, measured
from benchmarks.discover_networks import score, undirected
from benchmarks.timing import header, row

# Writes 2,000 rows and the arcs of pc.stable, and prints the example that has the true network.
_BNLEARN = """
options <- commandArgs(TRUE)
rows <- as.integer(options[2]) * 2000 + 1:2000
d <- droplevels(get(data(list = options[1], package = "bnlearn"))[rows, ])
write.csv(d, file.path(options[3], "data.csv"), row.names = FALSE)
write.csv(bnlearn::pc.stable(d)$arcs, file.path(options[3], "arcs.csv"), row.names = FALSE)
tools::Rd2ex(tools::Rd_db("bnlearn")[[paste0(options[1], ".Rd")]])
"""


def continuous(methods):
    light, proteins = mwmc.datasets.light_tunnel(), mwmc.datasets.sachs()
    cases = {
        f"Light tunnel, rows {k + 1:,} to {k + 1000:,}": (
            light[k : k + 1000],
            mwmc.datasets.light_tunnel_network(),
        )
        for k in (0, 1000, 2000)
    }
    header("Data", *methods)
    for name, (frame, truth) in (
        cases | {"Sachs": (proteins, mwmc.datasets.sachs_network())}
    ).items():
        dag = [tuple(map(frame.columns.index, edge)) for edge in truth.rows()]
        row(name, *(cell(measured(method, frame.to_numpy(), dag)) for method in methods))


def discrete(name, part):
    with tempfile.TemporaryDirectory() as folder:
        command = ["Rscript", "-e", _BNLEARN, name, str(part), folder]
        example = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        data, theirs = (
            pl.read_csv(Path(folder, f), infer_schema=False) for f in ("data.csv", "arcs.csv")
        )
    families = re.findall(r"\[(\w+)\|([\w:]+)\]", example)
    dag = {(parent, child) for child, parents in families for parent in parents.split(":")}
    start = time.process_time()
    graph = mwmc.discover(data.cast(pl.Categorical), rng=0, progress=False)
    seconds, cells = time.process_time() - start, []
    for arcs in (set(graph.to_bnlearn().rows()), set(theirs.rows())):
        arrows = score({arc for arc in arcs if arc[::-1] not in arcs}, dag)
        f1 = score(undirected(arcs), undirected(dag)).f1
        cells.append(f"{f1:.2f} / {arrows.f1:.2f} / {arrows.precision:.2f}")
    row(name, f"{2000 * part + 1:,} to {2000 * part + 2000:,}", *cells, f"{seconds:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="*", default=["order", "pc", "boss"], choices=METHODS)
    parser.add_argument(
        "--networks", nargs="*", default=["asia", "alarm", "insurance", "hailfinder"]
    )
    options = parser.parse_args()
    print("Skeleton F1 / F1 of the arrows / their precision (CPU time)")
    if options.methods:
        mwmc.discover(mwmc.datasets.sachs()[:, :3])  # the imports are not timed
        continuous(options.methods)
    header("Network", "Rows", "discover", "pc.stable", "discover's time")
    for network in options.networks:
        for part in (0, 1):
            discrete(network, part)
