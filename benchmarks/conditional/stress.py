"""Level and power when x and y share one random function of z, twice the size of their noise.

This is harder than any real table. Under the alternative the noises correlate by 3.5 / √n, of
either sign, which an oracle finds 94% of the time. Run: python -m benchmarks.conditional.stress
"""

import argparse

import numpy as np

from benchmarks.conditional.intricate import tree, unit
from benchmarks.conditional.methods import add_options, pvalues
from benchmarks.conditional.scenarios import Sample, Scenario, normal

EFFECT = 3.5


def directions(z, rng, count):
    weights = rng.standard_normal((z.shape[1], count))
    return z @ (weights / np.linalg.norm(weights, axis=0))


def index(z, rng):
    return directions(z, rng, 1)[:, 0]


def any_column(z, rng):
    return z[:, rng.integers(z.shape[1])]


def sine(values, frequency, rng):
    return np.sin(frequency * values + rng.uniform(0, 2 * np.pi, np.shape(frequency)))


def product(z, rng):
    return rng.normal() * any_column(z, rng) * np.tanh(any_column(z, rng))


def network(z, rng):
    return np.maximum(directions(z, rng, 8) + 0.3 * rng.normal(size=8), 0) @ rng.normal(size=8)


FUNCTIONS = {
    "smooth": {
        "linear": index,
        "additive": lambda z, r: sum(r.normal() * sine(c, r.uniform(0.7, 2), r) for c in z.T),
        "products": lambda z, r: index(z, r) + product(z, r) + product(z, r),
        "index": lambda z, r: sine(index(z, r), 1.5, r),
    },
    "rough": {
        "waves": lambda z, r: sine(directions(z, r, 30), 1.2 * r.rayleigh(0.8, 30), r).sum(axis=1),
        "network": network,
        "tree": tree,
        "deep tree": lambda z, r: tree(z, r, 5),
        "boosted": lambda z, r: sum(tree(z, r, 2) for _ in range(10)),
        "votes": lambda z, r: np.sum(z > np.median(z, axis=0), axis=1) > z.shape[1] / 2,
        "wedge": lambda z, r: np.all(directions(z, r, 2) > -0.3, axis=1),
        "maximum": lambda z, r: directions(z, r, 4).max(axis=1),
        "ratio": lambda z, r: any_column(z, r) / (0.4 + abs(index(z, r))),
    },
}


def stressed(function, effect) -> Scenario:
    def draw(n, d, rng):
        z, (e, f) = normal(n, d, rng), normal(2, n, rng)
        mean, rho = unit(1.0 * function(z, rng)), rng.choice([-effect, effect]) / np.sqrt(n)
        return Sample(mean + e / 2, mean + (rho * e + np.sqrt(1 - rho**2) * f) / 2, z)

    return draw


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, replicates=50, confounders=[5])
    options = parser.parse_args()
    print(vars(options))
    for kind, functions in FUNCTIONS.items():
        rates = {
            name: [np.mean(pvalues(options, name, stressed(f, e)) <= 0.05) for e in (0, EFFECT)]
            for name, f in functions.items()
        }
        rates[f"MEAN {kind}"] = np.mean(list(rates.values()), axis=0)
        for name, (level, power) in rates.items():
            print(f"{name:12} level {level:.3f}  power {power:.3f}", flush=True)


if __name__ == "__main__":
    main()
