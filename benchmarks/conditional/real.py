"""Level, power and time on real tables: python -m benchmarks.conditional.real --help."""

import argparse
import time
import warnings

import numpy as np

from benchmarks.conditional import tables
from benchmarks.conditional.methods import METHODS


def run(test, cases):
    """Each case's p-value and seconds. A peer that fails on a case does not reject it."""
    found = []
    for case in cases:
        start = time.perf_counter()
        try:
            with warnings.catch_warnings(action="ignore"):
                pvalue = test(case.sample)
        except (ValueError, AssertionError):
            if test is METHODS["mwmc"]:
                raise
            pvalue = 1.0
        found.append((pvalue, time.perf_counter() - start))
    return np.array(found).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", choices=METHODS, nargs="+", default=[*METHODS][:-1])
    parser.add_argument("--tuning", action="store_true", help="the tables that it was tuned on")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--most-rows", type=int, default=3000, help="KCI is slow past 300")
    options = parser.parse_args()
    names = tables.TUNING_TABLES if options.tuning else tables.other_tables()
    cases = [
        c for c in tables.cached_cases(names, options.seed) if len(c.sample.z) <= options.most_rows
    ]
    kinds = {kind: np.array([case.kind == kind for case in cases]) for kind in tables.KINDS}
    print("Rejected at 0.05 (0.001):", *(f"{rows.sum()} {kind}" for kind, rows in kinds.items()))
    for method in options.methods:
        p, seconds = run(METHODS[method], cases)
        rates = (
            f"{np.mean(p[k] <= 0.05):.3f} ({np.mean(p[k] <= 0.001):.3f})" for k in kinds.values()
        )
        print(f"{method:9}", *rates, f"median {1e3 * np.median(seconds):.1f} ms", flush=True)


if __name__ == "__main__":
    main()
