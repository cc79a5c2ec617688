"""Power at 0.05, pooled over the numbers of confounders: python -m benchmarks.conditional_power."""

import argparse

import numpy as np

from benchmarks.conditional_methods import add_options, pvalues
from benchmarks.conditional_scenarios import CONFOUNDING, EFFECTS, alternative


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, replicates=200)
    parser.add_argument("--confounding", choices=CONFOUNDING, default="linear")
    options = parser.parse_args()
    print(vars(options))
    for effect in EFFECTS:
        draw = alternative(effect, options.confounding)
        p = [
            pvalues(options.method, effect, draw, options.n, d, options.replicates)
            for d in options.confounders
        ]
        print(f"{effect:14}{np.mean(np.array(p) <= 0.05):.3f}", flush=True)


if __name__ == "__main__":
    main()
