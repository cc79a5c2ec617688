"""Maps of a variable onto [-1, 1], where the wavelets live, and back."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ..arrays import Array, Floats, as_floats, namespace
from .ranks import mid_ranks

Scaling: TypeAlias = Literal["range", "rank"]


def to_interval(values: Array, low: float, high: float) -> Array:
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
    """A variable whose `basis` (its values or their ranks) runs from `low` to `high`."""

    values: Array
    basis: Array
    low: float
    high: float

    def at(self, rows: Array | slice) -> Array:
        return to_interval(self.basis[rows], self.low, self.high)

    def values_between(self, start: float, stop: float) -> tuple[float, float]:
        """The part of the data's range that [start, stop] stands for."""
        shares: Floats = (np.clip([start, stop], -1, 1) + 1) / 2
        low, high = ((1 - shares) * self.low + shares * self.high).tolist()
        if self.basis is self.values:
            return low, high
        xp = namespace(self.values)
        inside = self.values[(self.basis >= low) & (self.basis <= high)]
        return float(xp.min(inside)), float(xp.max(inside))


def scale(values: Array, scaling: Scaling) -> Scaled:
    xp = namespace(values)
    basis = mid_ranks(values) if scaling == "rank" else values
    return Scaled(values, basis, float(xp.min(basis)), float(xp.max(basis)))
