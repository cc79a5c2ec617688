"""Power at 0.05, pooled over the numbers of confounders: python -m benchmarks.conditional.power."""

import argparse

import numpy as np

from benchmarks.conditional.methods import add_options, pvalues
from benchmarks.conditional.scenarios import CONFOUNDING, EFFECTS, alternative


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, replicates=200)
    parser.add_argument("--confounding", choices=CONFOUNDING, default="linear")
    options = parser.parse_args()
    print(vars(options))
    for effect in EFFECTS:
        p = pvalues(options, effect, alternative(effect, options.confounding))
        print(f"{effect:14}{np.mean(p <= 0.05):.3f}", flush=True)


if __name__ == "__main__":
    main()
