"""The curve of y's mean against x that plots draw: a penalised spline (Eilers and Marx 1996)."""

from functools import cache

import numpy as np

from ..arrays import Floats, to_host
from ..bases.scaling import to_interval
from ..bases.wavelets import splines
from ..linalg import whitener

_LEVEL, _POINTS = 4, 120
_PENALTIES = np.geomspace(1e-3, 1e6, 28)[:, None]
# Generalised cross-validation is apt to undersmooth, unless each degree of freedom counts this much
# (Kim and Gu 2004).
_COST = 1.4


def smoothed(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Points along the curve. A straight line has no penalty. x must vary."""
    distinct, codes, counts = np.unique(x, return_inverse=True, return_counts=True)
    line = to_host(to_interval(distinct, distinct[0], distinct[-1]))
    ranks = np.cumsum(counts) - counts / 2
    # The knots lie halfway between equal widths and equal counts.
    u = (line + to_host(to_interval(ranks, ranks[0], ranks[-1]))) / 2
    grid = np.linspace(-1, 1, _POINTS)
    places, lines = np.append(u, grid), np.append(line, np.interp(grid, u, line))
    fixed = np.array([np.ones_like(lines), lines])
    rows = np.vstack(
        [_whitener() @ to_host(splines(places, "linear", _LEVEL)), np.zeros_like(lines)]
    )
    scale = float(np.abs(y).max()) or 1.0
    rows[-1, : len(u)] = np.bincount(codes, y / scale) / counts
    weights = np.append(counts, np.zeros(_POINTS))
    linear = np.linalg.solve(fixed * weights @ fixed.T, fixed * weights @ rows.T).T @ fixed
    rows -= linear
    gram = rows * weights @ rows.T
    values, vectors = np.linalg.eigh(gram[:-1, :-1])
    values, scores = values.clip(0), gram[-1, :-1] @ vectors
    total = np.sum((y / scale - linear[-1, codes]) ** 2)
    errors = total - np.sum(
        scores**2 * (values + 2 * _PENALTIES) / (values + _PENALTIES) ** 2, axis=1
    )
    left = len(x) - _COST * (2 + np.sum(values / (values + _PENALTIES), axis=1))
    best = np.argmin(np.where(left > 0, errors.clip(0) / left.clip(1e-9) ** 2, np.inf)[::-1])
    curve = linear[-1] + vectors @ (scores / (values + _PENALTIES[::-1][best])) @ rows[:-1]
    return np.interp(grid, u, distinct), curve[len(u) :] * scale


@cache
def _whitener() -> Floats:
    """Makes the penalty on the second differences of the hats' weights a plain ridge."""
    size = 2 ** (_LEVEL + 1) + 1
    differences = np.diff(np.eye(size), 2, axis=0)
    return whitener(differences.T @ differences, 1e-4)
