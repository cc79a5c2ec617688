"""Which of two variables is permuted, so that swapping them changes no p-value."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from ...arrays import FloatArray, namespace

# A variable as its columns, each giving its values, in no unit, for a slice of the rows.
Coordinates: TypeAlias = Sequence[Callable[[slice], FloatArray]]

# Differences this small may come from a change of units.
NEGLIGIBLE_GAP = 1e-6


def swapped(x: Coordinates, y: Coordinates, n: int, rng: np.random.Generator) -> bool:
    """Whether y should be the one to move.

    The data say which variable comes first, and a fair coin says whether the first or the second
    moves. Thanks to the coin, the choice tells nothing about the data.
    """
    return _precedes(x, y, n) != (rng.random() < 0.5)


def _precedes(x: Coordinates, y: Coordinates, n: int) -> bool:
    if len(x) != len(y):
        return len(x) < len(y)
    for of_x, of_y in zip(x, y, strict=True):
        start = 0
        while start < n:  # nearly always settled by the first few rows
            rows = slice(start, min(n, start + min(8 * start + 8, 2**20)))
            gaps = of_x(rows) - of_y(rows)
            gaps = gaps[namespace(gaps).abs(gaps) > NEGLIGIBLE_GAP]
            if gaps.shape[0]:
                return bool(gaps[0] < 0)
            start = rows.stop
    return False
