"""A check for lack of fit: residuals should not resemble those of their neighbours in z."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, as_floats, namespace
from .categories import runs, totals

_ROWS_IN_A_SLICE = 8


@dataclass(frozen=True)
class Cells:
    """Groups of rows: along `order`, they lie between `edges`.

    `weights` is 1 / (size - 1), or 0 for a row that is alone.
    """

    order: Array
    edges: Array
    weights: Array

    @classmethod
    def of(cls, labels: Array) -> "Cells":
        xp = namespace(labels)
        order = xp.argsort(labels, stable=False)
        edges = runs(xp.take(labels, order))
        others = as_floats(edges[1:] - edges[:-1] - 1)
        return cls(order, edges, xp.minimum(others, 1.0) / xp.maximum(others, 1.0))

    def resemblance(self, residuals: Array) -> tuple[float, float]:
        """The correlation of residuals within groups, and that in standard errors."""
        xp = namespace(residuals)
        ordered = xp.take(residuals, self.order)
        sums, squares = totals(ordered, self.edges), totals(ordered * ordered, self.edges)
        shared = float(self.weights @ (sums * sums - squares))
        # With s rows in a group, its term has variance at most 2 squares² / (s (s - 1)).
        variance = 2 * float((self.weights * squares) ** 2 @ (1 / (1 + self.weights)))
        if shared <= 0 or variance < 1e-12:
            return 0.0, 0.0
        return shared / float(squares @ as_floats(self.weights > 0)), shared / variance**0.5


def slices(scores: Array) -> Cells:
    """Thin slices of one robustly scaled variable."""
    xp = namespace(scores)
    return Cells.of(xp.round(xp.tanh(scores) * (scores.shape[0] / _ROWS_IN_A_SLICE / 2)))


def grid(scores: Array, codes: Sequence[Array]) -> Cells:
    """A joint grid on robustly scaled columns (as rows) and columns of codes."""
    xp = namespace(scores)
    d, n = scores.shape
    # About two cells a row, so that rows which share one are among the closest pairs.
    steps = max((2 * n) ** (1 / max(d, 1)) - 1, 1.5)
    labels = xp.zeros_like(xp.sum(scores, axis=0))
    for label in (*xp.unstack(xp.round(xp.tanh(scores) * (steps / 2))), *codes):
        # A multiplier that is no polynomial's root keeps whole labels apart.
        labels = labels * (np.pi / 2) + label
    return Cells.of(labels)
