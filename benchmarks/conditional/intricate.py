"""Nulls whose shared function of z has no short formula in the test's own terms.

Most functions are drawn afresh for each sample, and scaled to twice the size of the noise. None of
these set the test's allowance, though a few resemble those of `stress`, which did.
"""

import numpy as np

from benchmarks.conditional.scenarios import (
    NULLS,
    Scenario,
    column,
    normal,
    oblique,
    rows_of,
    scaled,
    shared,
)


def unit(values):
    return (values - values.mean()) / (values.std() or 1)


def signal(function, z_law=normal) -> Scenario:
    return shared(lambda z, e, rng: unit(function(scaled(z), rng)) + 0.5 * e, z_law)


def spread(function) -> Scenario:
    return shared(lambda z, e, rng: np.exp(0.6 * np.clip(unit(function(z, rng)), -3, 3)) * e)


def split(z, rng):
    values = z[:, rng.integers(z.shape[1])]
    return values > np.quantile(values, rng.uniform(0.25, 0.75))


def tree(z, rng, depth=3):
    if not depth:
        return rng.standard_normal()
    return np.where(split(z, rng), tree(z, rng, depth - 1), tree(z, rng, depth - 1))


def rules(z, rng):
    return sum(rng.standard_normal() * (split(z, rng) & ~split(z, rng)) for _ in range(6))


def network(*widths):
    def function(z, rng):
        for width in widths:
            z = np.maximum(oblique(z, rng, width).T + 0.3 * rng.standard_normal(width), 0)
        return oblique(z, rng, 1)[0]

    return function


def distances(z, rng):
    return np.linalg.norm(z - rng.standard_normal((4, 1, z.shape[1])), axis=2)


def waves(z, rng):
    return np.cos(1.5 * oblique(z, rng, 20) + rng.uniform(0, 2 * np.pi, (20, 1))).sum(axis=0)


def mixture(z, e, rng):
    first = rng.random(e.shape) < 1 / (1 + np.exp(-2 * column(z, 2)))
    return np.where(first, z[:, 0], -column(z, 1)) + 0.5 * e


INTRICATE: dict[str, Scenario] = {
    "tree": signal(tree),
    "network": signal(network(8)),
    "ratio": signal(lambda z, rng: z[:, 0] / (0.3 + abs(column(z, 1) + column(z, 2)))),
    "nearest_centre": signal(lambda z, rng: distances(z, rng).min(axis=0)),
    "range": signal(lambda z, rng: np.ptp(z, axis=1)),
    "network_spread": spread(network(8)),
    "noise_inside": shared(lambda z, e, rng: abs(oblique(z, rng, 1) + 0.5 * e) * column(z, 1)),
    "sachs_tree": signal(tree, rows_of("sachs")),
    "rules": signal(rules),
    "deep_network": signal(network(16, 8)),
    "territories": signal(lambda z, rng: distances(z, rng).argmin(axis=0)),
    "two_largest": signal(lambda z, rng: np.sort(z, axis=1)[:, -2:].sum(axis=1)),
    "angle": signal(lambda z, rng: np.arctan2(*oblique(z, rng, 2))),
    "waves": signal(waves),
    "tree_spread": spread(tree),
    "mixture": shared(mixture),
    "auto_mpg_network": signal(network(8), rows_of("auto_mpg")),
}

HELD_OUT: dict[str, Scenario] = {
    "deep_tree": signal(lambda z, rng: tree(z, rng, 5)),
    "wedge": signal(lambda z, rng: np.all(oblique(z, rng, 2) > -0.3, axis=0)),
    "best_line": signal(lambda z, rng: oblique(z, rng, 5).max(axis=0)),
    "votes": signal(lambda z, rng: np.sum(z > 0, axis=1) > z.shape[1] / 2),
    "bumps": signal(lambda z, rng: np.exp(-2 * distances(z, rng) ** 2 / z.shape[1]).sum(axis=0)),
    "gaps": signal(lambda z, rng: abs(z - np.roll(z, 1, axis=1)).sum(axis=1)),
    "rules_spread": spread(rules),
    "network_counts": shared(
        lambda z, e, rng: rng.poisson(np.exp(1 + np.tanh(unit(network(8)(z, rng)))), e.shape)
    ),
    "sachs_waves": signal(lambda z, rng: waves(np.tanh(z), rng), rows_of("sachs")),
}

ALL_NULLS = {**NULLS, "intricate": INTRICATE, "held_out": HELD_OUT}
