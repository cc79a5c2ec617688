"""Wavelets on [-1, 1], each a fixed combination of the finest level's B-splines.

Level 0 is phi(u - m) and level j + 1 is psi(2^j u - m) (Ren et al., "Wavelet Analysis"). Up to
level l all of them lie in the span of phi(2^l u - k), so only those splines are ever evaluated.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias

import numpy as np

from ..arrays import FloatArray, Floats, Indices, as_floats, namespace, to_device

Wavelet: TypeAlias = Literal["linear", "haar", "cubic"]

# Haar's splines jump at the knots, so a value that rounding left just short of one counts as on it.
KNOT_TOLERANCE = 1e-9


def _box(offsets: FloatArray) -> FloatArray:
    """Haar's scaling function: 1 on [0, 1)."""
    return as_floats((offsets >= -KNOT_TOLERANCE) & (offsets < 1 - KNOT_TOLERANCE))


def _hat(offsets: FloatArray) -> FloatArray:
    """The linear B-spline max(1 - |t|, 0) (Eq. 2)."""
    xp = namespace(offsets)
    values = xp.abs(offsets)
    values *= -1
    values += 1
    return xp.clip(values, 0.0, 1.0)


def _cubic(offsets: FloatArray) -> FloatArray:
    """The cubic B-spline ((2 - |t|)₊³ - 4 (1 - |t|)₊³) / 6."""
    outer, inner = 2 * _hat(offsets / 2), _hat(offsets)
    values: FloatArray = (outer * outer * outer - 4 * inner * inner * inner) / 6
    return values


@dataclass(frozen=True)
class Family:
    """phi, its support, and the weights of phi(2t - k) in phi(t) and in psi(t), by k."""

    phi: Callable[[FloatArray], FloatArray]
    support: tuple[int, int]
    refinement: dict[int, float]
    detail: dict[int, float]

    def knots(self, level: int) -> range:
        """Every k for which phi(2^level u - k) is not zero inside the interval."""
        return range(1 - 2**level - self.support[1], 2**level - self.support[0])


FAMILIES: dict[Wavelet, Family] = {
    "linear": Family(_hat, (-1, 1), {-1: 1 / 2, 0: 1, 1: 1 / 2}, {-1: 1, 1: -1}),
    "haar": Family(_box, (0, 1), {0: 1, 1: 1}, {0: 1, 1: -1}),
    "cubic": Family(
        _cubic, (-2, 2), {-2: 1 / 8, -1: 1 / 2, 0: 3 / 4, 1: 1 / 2, 2: 1 / 8}, {-1: 1, 1: -1}
    ),
}


def splines(u: FloatArray, wavelet: Wavelet, level: int) -> FloatArray:
    """phi(2^level u - k) for every knot k, along a new first axis."""
    family = FAMILIES[wavelet]
    knots = np.array(family.knots(level), dtype=np.float64).reshape(-1, *[1] * u.ndim)
    position = u * 2.0**level
    if wavelet == "haar":  # the last cell is closed
        position = namespace(u).clip(position, -(2.0**level), 2.0**level - 0.5)
    return family.phi(position - to_device(knots, u))


@dataclass(frozen=True)
class WaveletSystem:
    """A row for each wavelet, coarse to fine: its weights on `splines`, and where it lies."""

    weights: Floats
    levels: Indices
    shifts: Indices
    supports: Floats


@cache
def wavelet_system(wavelet: Wavelet, level: int) -> WaveletSystem:
    """Every wavelet up to `level` that is not zero on the interval."""
    family = FAMILIES[wavelet]
    shifts = list(family.knots(0))
    weights, levels = np.eye(len(shifts)), [0] * len(shifts)
    supports = [(m + family.support[0], m + family.support[1]) for m in map(float, shifts)]
    start, stop = min(family.detail) + family.support[0], max(family.detail) + family.support[1]
    for j in range(1, level + 1):
        coarse, fine = family.knots(j - 1), family.knots(j)
        found = [m for m in coarse if any(2 * m + k in fine for k in family.detail)]
        refined = weights @ _two_scale(family.refinement, list(coarse), fine)
        weights = np.vstack([refined, _two_scale(family.detail, found, fine)])
        levels += [j] * len(found)
        shifts += found
        supports += [((2 * m + start) / 2**j, (2 * m + stop) / 2**j) for m in found]
    return WaveletSystem(weights, np.array(levels), np.array(shifts), np.clip(supports, -1, 1))


def _two_scale(mask: dict[int, float], shifts: list[int], fine: range) -> Floats:
    """The two-scale relation as a matrix: a row for each shift, and a column for each fine knot."""
    return np.array([[mask.get(k - 2 * m, 0.0) for k in fine] for m in shifts])


def maxima_by_level(sizes: Floats, x_levels: Indices, y_levels: Indices) -> Floats:
    """The largest of a matrix of wavelet pairs within each pair of levels (Eq. 4)."""
    maxima = np.zeros((x_levels.max() + 1, y_levels.max() + 1))
    np.maximum.at(maxima, np.ix_(x_levels, y_levels), sizes)
    return maxima
