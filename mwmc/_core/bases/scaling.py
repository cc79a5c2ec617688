"""Changes of scale: onto [-1, 1], where the wavelets live, and by median and quartiles."""

import sys
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ..arrays import Array, FloatArray, Floats, IntArray, as_floats, namespace, to_device, to_host
from .ranks import mid_ranks

Scaling: TypeAlias = Literal["range", "rank"]

# Beyond this many interquartile ranges from the median, a value is an outlier.
OUTLIER_DISTANCE = 30.0
# A bound on robustly standardised values, which keeps their squares finite.
_LARGEST_SCORE = 1e100


def to_interval(values: Array, low: float, high: float) -> FloatArray:
    """Send `low` to -1 and `high` to 1, or everything to -1 if they are equal."""
    if float(high) - float(low) == np.inf:
        return to_interval(as_floats(values) / 2, low / 2, high / 2)
    scaled = as_floats(values) - low
    scaled /= (high - low) or 1.0
    scaled *= 2
    scaled -= 1
    return scaled


@dataclass(frozen=True)
class Scaled:
    """A variable and its `scores` (its values or their ranks), which run from `low` to `high`."""

    values: Array
    scores: Array
    low: float
    high: float

    def at(self, rows: IntArray | slice) -> FloatArray:
        """The scores of these rows, on [-1, 1]."""
        return to_interval(self.scores[rows], self.low, self.high)

    def values_between(self, start: float, stop: float) -> tuple[float, float]:
        """The part of the data's range that [start, stop] stands for."""
        fractions: Floats = (np.clip([start, stop], -1, 1) + 1) / 2
        low, high = ((1 - fractions) * self.low + fractions * self.high).tolist()
        if self.scores is self.values:
            return low, high
        xp = namespace(self.values)
        inside = self.values[(self.scores >= low) & (self.scores <= high)]
        return float(xp.min(inside)), float(xp.max(inside))


def scale(values: Array, scaling: Scaling) -> Scaled:
    xp = namespace(values)
    scores = mid_ranks(values) if scaling == "rank" else values
    return Scaled(values, scores, float(xp.min(scores)), float(xp.max(scores)))


def robustly_standardised(column: FloatArray, negligible: float = 0.0) -> tuple[FloatArray, float]:
    """(column - median) / scale, and the scale: the interquartile range, if that is not 0.

    Otherwise it is the first of the ranges between the octiles, the sixteenths and so on that is
    more than `negligible`. A constant gives zeros and 0.
    """
    xp, n = namespace(column), column.shape[0]
    halves = column / 2  # so that differences cannot overflow
    depths = [(n - 1) // 2, *(n >> k for k in range(2, n.bit_length() + 2))]
    ends = to_device([*depths, *(n - 1 - depth for depth in depths)], column)
    low, high = to_host(xp.take(xp.sort(halves, stable=False), ends)).reshape(2, -1).tolist()
    widths = [b - a for a, b in zip(low[1:], high[1:], strict=True)]
    if widths[-1] <= negligible:
        return xp.zeros_like(column), 0.0
    scale = max(next(width for width in widths if width > negligible), widths[-1] / _LARGEST_SCORE)
    return (halves - (low[0] / 2 + high[0] / 2)) / scale, min(2 * scale, sys.float_info.max)
