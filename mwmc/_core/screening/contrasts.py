"""The screen's version of each transform: functions of a column's bins, with weights."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ..arrays import Floats, to_host
from ..components import AnyTransform, Transform, evaluate
from .columns import BINS

# Values are whole numbers up to this. Their sums of products are then exact, even in float32, so
# that no p-value depends on the tiles, the threads or the device.
LARGEST_VALUE = 127


@dataclass(frozen=True)
class BinFunctions:
    """Functions of a column's bins.

    Attributes
    ----------
    values
        A row for each function.
    weights
        Each function's part of the significance level. They add up to 1.
    fewest_bins
        In a column that fills fewer bins, the functions add nothing to the line.
    """

    values: Floats
    weights: Floats
    fewest_bins: int = 2


def _rounded(*weighted: tuple[Floats, float], fewest_bins: int = 3) -> BinFunctions:
    """Functions and their weights, centred and scaled to whole values."""
    values, weights = (np.array(part) for part in zip(*weighted, strict=True))
    values -= values.mean(axis=1, keepdims=True)
    values *= LARGEST_VALUE / np.abs(values).max(axis=1, keepdims=True)
    return BinFunctions(np.rint(values), weights / weights.sum(), fewest_bins)


def indicators(count: int) -> BinFunctions:
    return BinFunctions(np.eye(count), np.full(count, 1 / count))


_CENTRES = (2 * np.arange(BINS) + 1) / BINS - 1
# The mean normal score in each bin.
_SCORES = (
    -np.diff(np.exp(-(ndtri(np.linspace(0, 1, BINS + 1)) ** 2) / 2)) * BINS / (2 * np.pi) ** 0.5
)


def _wave(halves: int, phase: float) -> Floats:
    """A cosine with so many half waves over the ranks, and the phase in half turns."""
    return np.cos(np.pi * (halves * _CENTRES / 2 + phase))


def _bump(centre: float, reach: float) -> Floats:
    return np.maximum(1 - np.abs(_CENTRES - centre) / reach, 0)


# The mean of the standardised ranks and the normal scores, which is 99% as efficient as either.
LINE = _rounded((_CENTRES * 3**0.5 + _SCORES, 1), fewest_bins=2)
PARABOLA = _rounded((_SCORES**2 + 3 * _CENTRES**2, 1))

# How one variable's mean may follow the other: parabolas, waves, and bumps.
CURVES = _rounded(
    (PARABOLA.values[0], 5),
    *(((_CENTRES - vertex) ** 2, 0.75) for vertex in (-0.25, 0.25)),
    *((_wave(k, third / 3), 1.5 / k) for k in (*range(2, 15), 16, 18, 20) for third in range(3)),
    *((_bump(end, reach), 0.4) for end in (-1, 1) for reach in (1 / 8, 1 / 2)),
    *((_bump(centre, 1 / 4), 0.1) for centre in np.arange(-6, 7) / 8),
)
# Products of two of these make shared spread, rings, crosses and lattices.
SMOOTH = _rounded(
    (PARABOLA.values[0], 8),
    (_wave(2, 0), 2),
    (_wave(2, 1 / 2), 1),
    (_wave(3, 0), 1),
    (_wave(3, 1 / 2), 1),
    (_wave(4, 0), 1),
    (_wave(4, 1 / 2), 1),
    (_wave(5, 1 / 2), 0.5),
    (_wave(6, 0), 0.5),
)

_STANDARD: dict[AnyTransform, BinFunctions] = {
    Transform.LINE: LINE,
    Transform.TREND: LINE,
    Transform.PARABOLA: PARABOLA,
    Transform.CURVES: CURVES,
    Transform.SMOOTH: SMOOTH,
}


def of_numeric_bins(transform: AnyTransform) -> BinFunctions:
    """A standard transform's functions, or any others at the bins' centres, with equal weights."""
    if transform in _STANDARD:
        return _STANDARD[transform]
    return _rounded(*((row, 1) for row in to_host(evaluate(transform, _CENTRES))), fewest_bins=2)
