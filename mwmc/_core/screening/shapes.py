"""Functions of a numeric column's bins, each with its share of the level."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ..arrays import Floats
from .columns import BINS

# Values are whole numbers up to this. Their sums of products are then exact, even in float32, so
# that no p-value depends on the tiles, the threads or the device.
LARGEST_VALUE = 127


@dataclass(frozen=True)
class Shapes:
    """A row of `values` for each function, and `shares` that add up to 1."""

    values: Floats
    shares: Floats


def _shapes(*weighted: tuple[Floats, float]) -> Shapes:
    values, shares = (np.array(part) for part in zip(*weighted, strict=True))
    values -= values.mean(axis=1, keepdims=True)
    values *= LARGEST_VALUE / np.abs(values).max(axis=1, keepdims=True)
    return Shapes(np.rint(values), shares / shares.sum())


def indicators(count: int) -> Shapes:
    return Shapes(np.eye(count), np.full(count, 1 / count))


_CENTRES = (2 * np.arange(BINS) + 1) / BINS - 1
# The mean normal score in each bin.
_SCORES = (
    -np.diff(np.exp(-(ndtri(np.linspace(0, 1, BINS + 1)) ** 2) / 2)) * BINS / (2 * np.pi) ** 0.5
)


def _wave(halves: int, phase: float) -> Floats:
    """With so many half waves over the ranks, and the phase in half turns."""
    return np.cos(np.pi * (halves * _CENTRES / 2 + phase))


def _bump(centre: float, reach: float) -> Floats:
    return np.maximum(1 - np.abs(_CENTRES - centre) / reach, 0)


# Between the ranks and the normal scores, and 99% as efficient as either.
LINE = _shapes((_CENTRES * 3**0.5 + _SCORES, 1))
BEND = _shapes((_SCORES**2 + 3 * _CENTRES**2, 1))

# How one variable's mean may follow the other: these meet the line.
CURVES = _shapes(
    (BEND.values[0], 5),
    *(((_CENTRES - vertex) ** 2, 0.75) for vertex in (-0.25, 0.25)),
    *((_wave(k, third / 3), 1.5 / k) for k in (*range(2, 15), 16, 18, 20) for third in range(3)),
    *((_bump(end, reach), 0.4) for end in (-1, 1) for reach in (1 / 8, 1 / 2)),
    *((_bump(centre, 1 / 4), 0.1) for centre in np.arange(-6, 7) / 8),
)
# Spread, rings, crosses and lattices: these meet each other.
PATTERNS = _shapes(
    (BEND.values[0], 8),
    (_wave(2, 0), 2),
    (_wave(2, 1 / 2), 1),
    (_wave(3, 0), 1),
    (_wave(3, 1 / 2), 1),
    (_wave(4, 0), 1),
    (_wave(4, 1 / 2), 1),
    (_wave(5, 1 / 2), 0.5),
    (_wave(6, 0), 0.5),
)
