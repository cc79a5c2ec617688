"""A screen given confounders beside the plain one.

python -m benchmarks.screen_given_speed [CASE ...]

Times are CPU seconds with the default options, and the peak is the whole process's. The case
`cells` takes some ten minutes, so it runs only if it is named.
"""

import multiprocessing
import resource
import sys
import time
from functools import partial

import numpy as np
from scipy import sparse

import mwmc
from benchmarks.screen_given_level import factor
from benchmarks.timing import header, row


def table(columns, confounders=1, missing=0.0, rows=1000):
    """Each column follows a curve of each confounder or, with none, five sites."""
    rng = np.random.default_rng(0)
    z, site = rng.normal(size=(rows, confounders)), rng.integers(5, size=rows)
    shapes = np.sin(z) if confounders else np.eye(5)[site]
    values = rng.normal(size=(rows, columns)) + shapes @ rng.normal(size=(shapes.shape[1], columns))
    values[rng.random(values.shape) < missing] = np.nan
    return values, z if confounders else factor(site)


def cells(count, genes):
    """Counts of independent genes, in cells of eight types; and their total and type."""
    rng = np.random.default_rng(0)
    size, kind = rng.lognormal(0, 0.5, count), rng.integers(8, size=count)
    rates = rng.lognormal(-2.5, 1.2, (genes, 1)) * rng.lognormal(0, 0.7, (genes, 8))
    means = (size * each[kind] * rng.gamma(2, 0.5, count) for each in rates)
    counts = sparse.vstack([sparse.csr_array(rng.poisson(mean)[None]) for mean in means]).T
    return counts, {"depth": rng.poisson(3000 * size), "type": factor(kind)}


CASES = {
    **{
        f"{columns}{name}": partial(table, columns, **options)
        for columns in (200, 1000)
        for name, options in {
            "": {},
            "-three": {"confounders": 3},
            "-gaps": {"missing": 0.05},
            "-sites": {"confounders": 0},
        }.items()
    },
    "few-cells": partial(cells, 20_000, 250),
    "cells": partial(cells, 20_000, 2000),
}


def measured(case):
    values, z = CASES[case]()
    mwmc.screen(table(3, rows=100)[0], given=0)  # imports
    times = []
    for given in (None, z):
        start = time.process_time()
        found = mwmc.screen(values, given=given, progress=False)
        times.append(time.process_time() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return *values.shape, *times, peak, (found["qvalue"] <= 0.05).sum()


def main():
    header("case", "rows", "columns", "plain s", "given s", "ratio", "peak MB", "false findings")
    # A process for each, so that the peak is its own.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for case in sys.argv[1:] or list(CASES)[:-1]:
            rows, columns, plain, given, peak, found = pool.apply(measured, [case])
            figures = f"{plain:.1f}", f"{given:.1f}", f"{given / plain:.1f}", f"{peak:,.0f}"
            row(case, f"{rows:,}", f"{columns:,}", *figures, found)


if __name__ == "__main__":
    main()
