"""How often true nulls are rejected: python -m benchmarks.conditional.level --help."""

import argparse

import numpy as np

from benchmarks.conditional.intricate import ALL_NULLS
from benchmarks.conditional.methods import add_options, pvalues


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, replicates=200)
    parser.add_argument("--group", choices=ALL_NULLS, default="standard")
    parser.add_argument("--only", nargs="+", help="names of nulls in the group")
    options = parser.parse_args()
    print(vars(options))
    cells = []
    for name in options.only or ALL_NULLS[options.group]:
        row = list(pvalues(options, name, ALL_NULLS[options.group][name]))
        print(f"{name:20}", *(f"{np.mean(p <= 0.05):.3f}" for p in row), flush=True)
        cells += row
    for alpha in (0.05, 0.01, 0.001):
        rates = np.mean(np.array(cells) <= alpha, axis=1)
        print(f"alpha {alpha}: mean {rates.mean():.4f}, worst cell {rates.max():.3f}")


if __name__ == "__main__":
    main()
