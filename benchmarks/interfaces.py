"""The time of every public feature through arrays, frames, R and the command line.

    source .renv/activate; python -m benchmarks.interfaces [ROWS ...]

The command line's time is the whole process's, from a CSV file. The peak is what the call on arrays
allocates. Each feature's own benchmark has its peers.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import mwmc
from benchmarks.timing import duration, header, peak_megabytes, row, seconds

PACKAGE = Path(__file__).parents[1] / "r-bridge"
GRAPH = "c0 -> c1 -> c2 -> c3 -> c4"
TEN, Z = [f"c{j}" for j in range(10)], ["c2", "c3", "c4"]


def test(**options):
    return lambda d: mwmc.independence_test("c0", "c1", data=d, **options)


def ten(data):
    return {name: data[name] for name in TEN} if isinstance(data, dict) else data[TEN]


# In Python; in R, where `d` is the table and `ten` its first columns; and on the command line.
FEATURES = {
    "plain test": (test(), "mwmc_test(c1 ~ c0, d, describe = FALSE)", None),
    "the same, printed": (lambda d: repr(test()(d)), "mwmc_test(c1 ~ c0, d)", "test c0 c1"),
    "`given` 3": (
        test(given=Z),
        "mwmc_test(c1 ~ c0 | c2 + c3 + c4, d)",
        "test c0 c1 --given c2,c3,c4",
    ),
    "`strata`": (
        test(strata="site"),
        "mwmc_test(c1 ~ c0, d, strata = site)",
        "test c0 c1 --strata site",
    ),
    "`cluster`": (
        test(cluster="id"),
        "mwmc_test(c1 ~ c0, d, cluster = id)",
        "test c0 c1 --cluster id",
    ),
    "`serial`": (test(serial=True), "mwmc_test(c1 ~ c0, d, serial = TRUE)", "test c0 c1 --serial"),
    "`wit`": (lambda d: mwmc.wit("c0", "c1", data=d), "wit_test(c1 ~ c0, d)", None),
    "`conditional_rv_test`": (
        lambda d: mwmc.conditional_rv_test("c0", "c1", given=Z, data=d),
        "conditional_rv_test(c1 ~ c0 | c2 + c3 + c4, d)",
        None,
    ),
    "`screen`": (lambda d: mwmc.screen(ten(d)), "mwmc_screen(ten)", "screen --exclude site id"),
    "`screen`, `given` 1": (
        lambda d: mwmc.screen(ten(d), given="c9"),
        'mwmc_screen(ten, given = "c9")',
        "screen --exclude site id --given c9",
    ),
    "`discover`": (
        lambda d: mwmc.discover(ten(d)),
        "mwmc_discover(ten)",
        "discover --exclude site id",
    ),
    "`check_graph`": (
        lambda d: mwmc.check_graph(d, GRAPH),
        f'mwmc_check_graph(d, "{GRAPH}")',
        "check " + GRAPH.replace(" ", ""),
    ),
    "`select`": (
        lambda d: mwmc.select(ten(d), target="c4"),
        'mwmc_select(ten, target = "c4")',
        "select --target c4 --exclude site id",
    ),
}


def table(n):
    """A chain of ten columns, with 8 sites and subjects of 10 rows."""
    rng, columns = np.random.default_rng(0), {}
    values = np.zeros(n)
    for name in TEN:
        columns[name] = values = np.tanh(values) + rng.normal(size=n)
    return columns | {"site": rng.integers(8, size=n), "id": np.arange(n) // 10}


def in_r(library, path):
    """The faster of two calls, for each feature."""
    calls = ", ".join(f"function() {code}" for _, code, _ in FEATURES.values())
    code = f"""library(mwmc); d <- read.csv(commandArgs(TRUE)); ten <- d[1:10]
        timed <- function(f) {{ start <- Sys.time(); f(); as.double(Sys.time() - start, "secs") }}
        for (f in list({calls})) cat(min(timed(f), timed(f)), "")"""
    script = path.with_suffix(".R")
    script.write_text(code)
    printed = subprocess.check_output(
        ["Rscript", script, path], env=os.environ | {"R_LIBS": library}
    )
    return map(float, printed.split())


def on_command_line(words, path):
    command, *rest = words.split()
    arguments = [sys.executable, "-m", "mwmc", command, path, *rest]
    return duration(seconds(partial(subprocess.run, arguments, capture_output=True, check=True)))


def main(*sizes):
    with tempfile.TemporaryDirectory() as folder:
        install = ["R", "CMD", "INSTALL", "--no-docs", f"--library={folder}", PACKAGE]
        subprocess.run(install, check=True, capture_output=True)
        for n in map(int, sizes or (1000, 10_000)):
            arrays, path = table(n), Path(folder, "table.csv")
            frame = pl.DataFrame(arrays)
            frame.write_csv(path)
            header(f"{n:,} rows", "Arrays", "Frame", "R", "Command line", "Peak MB")
            for (name, (call, _, words)), r in zip(
                FEATURES.items(), in_r(folder, path), strict=True
            ):
                peak = peak_megabytes(partial(call, arrays))
                times = [seconds(partial(call, data), 0.2) for data in (arrays, frame)]
                shell = on_command_line(words, path) if words else ""
                row(name, *map(duration, [*times, r]), shell, f"{peak:.0f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
