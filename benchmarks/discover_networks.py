"""Random nonlinear networks, and scores of a graph against the truth."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

Arrows = Collection[tuple]

SHAPES = (
    lambda v: v,
    lambda v: np.tanh(2 * v),
    lambda v: v**2,
    np.abs,
    lambda v: np.sin(2 * v),
    lambda v: np.cos(1.5 * v),
)
NOISES = (
    lambda rng, n: rng.normal(size=n),
    lambda rng, n: rng.uniform(-1, 1, n),
    lambda rng, n: rng.laplace(size=n),
)
# How a node's parents and its noise combine.
MECHANISMS = (
    "additive",
    "post-nonlinear",
    "heteroscedastic",
    "network",
    "linear",
    "non-normal",
    "smooth",
    "mixed",
)


class Score(NamedTuple):
    recall: float
    precision: float
    f1: float


def score(found: Collection, true: Collection) -> Score:
    hits = len(set(found) & set(true))
    return Score(hits / len(true), hits / max(len(found), 1), 2 * hits / (len(found) + len(true)))


def undirected(arrows: Arrows) -> set[frozenset]:
    return set(map(frozenset, arrows))


def random_dag(nodes: int, edges: int, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Arrows from lower to higher numbers, chosen uniformly."""
    pairs = np.transpose(np.triu_indices(nodes, 1))
    return sorted(map(tuple, rng.choice(pairs, edges, replace=False).tolist()))


def simulate(
    arrows: Arrows, nodes: int, n: int, mechanism: str, rng: np.random.Generator
) -> np.ndarray:
    data = np.empty((n, nodes))
    for node in range(nodes):
        parents = data[:, [a for a, b in arrows if b == node]]
        noise = NOISES[0 if mechanism == "linear" else rng.integers(len(NOISES))](rng, n)
        noise = _standard(noise)
        value = _effect(parents, noise, mechanism, rng) if parents.size else noise
        data[:, node] = _standard(_recorded(value, rng) if mechanism == "mixed" else value)
    return data


def _effect(parents, noise, mechanism, rng):
    count = parents.shape[1]
    weights = rng.uniform(0.5, 1, count) * rng.choice([-1, 1], count)
    if mechanism in ("linear", "non-normal"):
        return parents @ weights + noise
    if mechanism == "smooth":  # a draw from a Gaussian process of all the parents
        phases = parents @ rng.normal(size=(count, 50)) * 0.8 + rng.uniform(0, 7, 50)
        return _standard(np.cos(phases) @ rng.normal(size=50)) + rng.uniform(0.4, 1.2) * noise
    if mechanism == "network":
        hidden = np.tanh(parents @ rng.normal(size=(count, 10)) * 1.5 + rng.normal(size=10))
        return _standard(hidden @ rng.normal(size=10)) + 0.6 * noise
    shaped = [_standard(SHAPES[rng.integers(len(SHAPES))](parent)) for parent in parents.T]
    if mechanism == "heteroscedastic":  # the first parent acts on the spread alone
        noise, shaped[0] = noise * np.exp(0.7 * np.tanh(parents[:, 0])), 0 * noise
    total = weights @ shaped + 0.8 * noise
    return np.exp(0.7 * np.tanh(total / 3) * 3) if mechanism == "post-nonlinear" else total


def _recorded(value, rng):
    """As a number, a yes or no, a rating of five levels, a count, or an amount that is often 0."""
    value = _standard(value)
    forms = (
        value,
        1.0 * (value > np.quantile(value, 0.7)),
        1.0 * np.searchsorted(np.quantile(value, [0.1, 0.3, 0.6, 0.85]), value),
        rng.poisson(np.exp(1 + 0.7 * value.clip(-3, 3))),
        np.maximum(value - np.quantile(value, 0.4), 0),
    )
    return forms[rng.integers(len(forms))]


def _standard(values):
    return (values - values.mean()) / values.std()
