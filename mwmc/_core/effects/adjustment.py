"""Least squares on functions of the confounders: nothing, their cells, or regressions' terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import FloatArray, Indices, IntArray, arange, as_floats, namespace, to_device, to_host
from ..groups import Groups
from ..linalg import Span, centred

# In a subsample, cells of fewer rows than this stay whole.
_SMALL_CELL = 32


@dataclass(frozen=True)
class Adjustment:
    """A span for each box of rows. `units` are the clusters, or None if rows are independent.

    `spent` counts the degrees of freedom that went into the confounders, if they are fits.
    """

    boxes: Sequence[IntArray]
    spans: Sequence[Span]
    units: Groups | None
    spent: int = 0

    @classmethod
    def within(cls, cells: Indices | None, units: Groups | None, like: FloatArray) -> "Adjustment":
        """A constant for each cell, or one for all rows of `like`."""
        groups = None if cells is None else Groups.of([to_device(cells, like)])
        return cls([arange(0, like.shape[0], like)], [Span(like[None, :][:0, :], groups)], units)

    @property
    def n(self) -> int:
        return sum(rows.shape[0] for rows in self.boxes)

    @property
    def confounded(self) -> bool:
        """Whether there is more to remove than the mean."""
        return self.freedom < self.n - 1

    @cached_property
    def freedom(self) -> int:
        """The residual degrees of freedom."""
        return max(self.n - self.spent - sum(span.rank for span in self.spans), 0)

    @property
    def unit_freedom(self) -> int:
        """Those that independent units give."""
        return min(self.units.count - 1, self.freedom) if self.units else self.freedom

    def residuals(self, functions: FloatArray) -> FloatArray:
        """Of a row for each function."""
        if not self.confounded:
            return centred(functions)
        if len(self.boxes) == 1:
            return self.spans[0].residuals(functions)
        xp, pairs = namespace(functions), zip(self.boxes, self.spans, strict=True)
        return self._joined([span.residuals(xp.take(functions, b, axis=-1)) for b, span in pairs])

    def by_unit(self, terms: FloatArray) -> FloatArray:
        return self.units.sums(terms) if self.units else terms

    @cached_property
    def leverage(self) -> FloatArray:
        """Each unit's share in the fit of its own mean.

        The cells' constants count for rows alone: a cluster's sum already holds their effect.
        """
        xp = namespace(self.boxes[0])
        if not self.units:
            return self._joined([span.leverage for span in self.spans])
        total = xp.zeros_like(self.units.sizes)
        for rows, span in zip(self.boxes, self.spans, strict=True):
            inside = Groups(xp.take(self.units.codes, rows), self.units.sizes, rows)
            total += xp.sum(inside.sums(span.with_constant) ** 2, axis=0)
        return total / self.units.sizes + self.spent / self.n

    def thinned(self, most: int) -> tuple[IntArray | None, "Adjustment"]:
        """About `most` of the rows, unless that is all of them, and the adjustment of those."""
        if self.n <= most:
            return None, self
        xp, like = namespace(self.boxes[0]), self.boxes[0]
        if len(self.boxes) > 1:
            count = -(-len(self.boxes) * most // self.n)
            kept = ((np.arange(count) + 0.5) * len(self.boxes) / count).astype(np.int64).tolist()
            rows = xp.concat([self.boxes[k] for k in kept])
            ends = np.cumsum([0, *(self.boxes[k].shape[0] for k in kept)]).tolist()
            boxes = [arange(ends[k], ends[k + 1], like) for k in range(count)]
            return rows, Adjustment(boxes, [self.spans[k] for k in kept], self._units_at(rows))
        draws, cells = np.random.default_rng(0).random(self.n), self.spans[0].groups
        if cells:
            first = to_host(xp.take(cells.representatives, cells.codes))
            sizes = to_host(cells.at_rows(cells.sizes))
            draws = np.where(sizes < _SMALL_CELL, draws[first], draws)
        rows = to_device(np.flatnonzero(draws < most / self.n), like)
        codes = to_host(xp.take(cells.codes, rows)) if cells else None
        return rows, Adjustment.within(codes, self._units_at(rows), as_floats(rows))

    def _units_at(self, rows: IntArray) -> Groups | None:
        return Groups.of([namespace(rows).take(self.units.codes, rows)]) if self.units else None

    def _joined(self, by_box: Sequence[FloatArray]) -> FloatArray:
        if len(by_box) == 1:
            return by_box[0]
        xp = namespace(by_box[0])
        return xp.take(xp.concat(by_box, axis=-1), self._places, axis=-1)

    @cached_property
    def _places(self) -> IntArray:
        xp = namespace(self.boxes[0])
        return xp.argsort(xp.concat(self.boxes), stable=False)
