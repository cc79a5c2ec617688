"""The confounders z in a standard form, and their partition into boxes of near rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..arrays import (
    FloatArray,
    Floats,
    Indices,
    IntArray,
    arange,
    as_floats,
    gather,
    namespace,
    rows_at,
    stacked,
    to_device,
    to_host,
)
from ..bases.scaling import robustly_standardised
from ..groups import Groups, by_frequency, count_distinct, same_partition
from ..linalg import independent_rows

# Longer samples are regressed box by box, which bounds the memory and keeps the time linear in n.
BOX_ROWS = 16_384
# A factor with more levels than this is too wide to take part in interactions.
MANY_LEVELS = 32
_KNOTS = 33
# The rows that a regression needs beyond those for its columns.
SPARE_ROWS = 10


class TooFewRowsError(ValueError):
    """The sample is too short for its confounders."""


@dataclass(frozen=True)
class Confounders:
    """z without its redundant columns.

    Attributes
    ----------
    numeric
        The numeric and two-valued columns, robustly standardised, as rows.
    codes
        The other categorical columns.
    """

    numeric: FloatArray
    codes: tuple[FloatArray, ...]

    @property
    def n(self) -> int:
        return self.numeric.shape[1]

    @property
    def width(self) -> int:
        return self.numeric.shape[0] + len(self.codes)

    @cached_property
    def rows_needed(self) -> int:
        further = sum(count_distinct(column) - 1 for column in self.codes)
        return SPARE_ROWS + 3 * self.numeric.shape[0] + further

    @cached_property
    def ties(self) -> Groups:
        """The rows that are equal in z. Each group is one *point*."""
        xp = namespace(self.numeric)
        columns = [*xp.unstack(self.numeric), *self.codes]
        return Groups.of(columns or [xp.sum(self.numeric, axis=0)])

    @cached_property
    def points(self) -> Floats:
        """A column for each point: its quantile in each numeric column, and then its codes.

        Quantiles are interpolated between a few knots, so that near values stay nearer than others.
        Codes are scaled to [0, 1) too, unless they are many, so that `k_d_tree` cuts those first.
        """
        xp, n = namespace(self.numeric), self.n
        ordered = to_host(xp.sort(self.numeric, axis=1, stable=False))
        points = to_host(
            xp.take(
                xp.concat([self.numeric, *(c[None, :] for c in self.codes)]),
                self.ties.representatives,
                axis=1,
            )
        )
        for values, column in zip(points, ordered, strict=False):
            knots = np.unique(column[np.linspace(0, n - 1, _KNOTS).round().astype(np.int64)])
            ranks = np.searchsorted(column, knots) + np.searchsorted(column, knots, side="right")
            values[:] = np.interp(values, knots, ranks / (2 * n))
        for codes in points[len(ordered) :]:
            codes /= min(codes.max() + 1, MANY_LEVELS)
        return points

    def boxes(self) -> list[IntArray]:
        """The row numbers in each box. Equal rows stay together, unless they fill several."""
        if self.n <= BOX_ROWS:
            return [arange(0, self.n, self.numeric)]
        leaves = k_d_tree(self.points, to_host(self.ties.sizes), BOX_ROWS)
        box = np.empty(self.ties.count, dtype=np.int32)
        for number, points in enumerate(leaves):
            box[points] = number
        of_rows = box[to_host(self.ties.codes)]
        split = np.split(np.argsort(of_rows, kind="stable"), np.cumsum(np.bincount(of_rows))[:-1])
        pieces = [(rows, -(-len(rows) // BOX_ROWS)) for rows in split]
        return [to_device(rows[k::m].copy(), self.numeric) for rows, m in pieces for k in range(m)]

    def within(self, rows: IntArray) -> "Confounders":
        """Those of one box, standardised afresh and without the columns that are constant in it."""
        if rows.shape[0] == self.n:
            return self
        xp = namespace(rows)
        local = [robustly_standardised(xp.take(row, rows)) for row in xp.unstack(self.numeric)]
        codes = [xp.take(column, rows) for column in self.codes]
        return Confounders(
            stacked([scores for scores, scale in local if scale], as_floats(rows)),
            tuple(column for column in codes if count_distinct(column) > 1),
        )

    def numbered(self, codes: FloatArray) -> FloatArray:
        """Categories numbered by frequency, and equally common ones by where they lie in z."""
        groups = Groups.of([codes])
        # Whole numbers add up exactly, in any order.
        marks = groups.sums(namespace(codes).round(self._signature * 2.0**16))
        places = by_frequency(to_host(groups.sizes), to_host(marks))
        return as_floats(gather(to_device(places, codes), groups.codes))

    @cached_property
    def _signature(self) -> FloatArray:
        """A number for each row that ignores the order, signs and numbering of the columns."""
        xp = namespace(self.numeric)
        signature = xp.sum(xp.tanh(self.numeric) ** 2, axis=0)
        for groups in (Groups.of([column]) for column in self.codes):
            signature += groups.at_rows(groups.sizes) / self.n
        return signature

    def canonical(self) -> "Confounders":
        """With the order, signs and numbering of the columns read from their values.

        A greedy search and a k-d tree both break ties by position, which then plays no part.
        """
        xp, signature = namespace(self.numeric), self._signature

        def ordered(rows: FloatArray) -> FloatArray:
            return rows_at(rows, np.argsort(to_host(xp.tanh(rows) @ xp.cos(signature)).round(6)))

        signs = np.where(to_host(xp.tanh(self.numeric) @ signature) < -1e-6, -1.0, 1.0)
        codes = stacked([self.numbered(column) for column in self.codes], signature)
        numeric = self.numeric * to_device(signs, signature)[:, None]
        return Confounders(ordered(numeric), xp.unstack(ordered(codes)))


def prepare(columns: Sequence[FloatArray], categorical: Sequence[bool]) -> Confounders:
    """Leave out the columns that are constant, repeated or linear in earlier ones.

    Raises
    ------
    TooFewRowsError
        Unless there are 10 rows, 3 more for each numeric column and 1 for each further category.
    """
    numeric: list[FloatArray] = []
    codes: list[FloatArray] = []
    for column, coded in zip(columns, categorical, strict=True):
        if not coded or count_distinct(column) <= 2:
            numeric.append(robustly_standardised(column)[0])
        elif not any(same_partition(column, other) for other in codes):
            codes.append(column)
    scores = stacked(numeric, columns[0])
    scores = rows_at(scores, independent_rows(scores))
    z = Confounders(scores, tuple(codes))
    if z.n < z.rows_needed:
        raise TooFewRowsError(
            f"too few rows to condition on `given`: it needs at least {z.rows_needed} "
            f"({SPARE_ROWS}, plus 3 for each numeric or two-valued column and 1 for each further "
            f"category) and there are {z.n}. Condition on fewer columns or merge rare categories."
        )
    return z.canonical()


def k_d_tree(points: Floats, weights: Floats, most: int) -> list[Indices]:
    """The leaves of a k-d tree (Bentley 1975), as the numbers of their points.

    A set of points that weighs more than `most` is halved along the coordinate that varies most.
    All sets of one depth are halved together. No coordinate is negative.
    """
    places = members = np.arange(len(weights))
    edges, place_bits = np.array([0, len(weights)]), len(weights).bit_length()
    running = np.append(0, np.cumsum(weights))
    while True:
        sizes = np.diff(edges)
        heavy = (np.diff(running[edges]) > most) & (sizes > 1)
        if not heavy.any():
            return [members[start:stop] for start, stop in pairwise(edges.tolist())]
        inside, starts = points.take(members, axis=1), edges[:-1]
        means, squares = (np.add.reduceat(p, starts, axis=1) / sizes for p in (inside, inside**2))
        axes = (squares - means * means).round(9).argmax(axis=0)
        # Each key holds a point's set, coordinate and place. To sort them is far quicker than a
        # stable argsort.
        bits = min(63 - place_bits - len(sizes).bit_length(), 32)
        scales = heavy * ((2**bits - 1) / (points.max() or 1))
        keys = inside.take((axes * len(places)).repeat(sizes) + places) * scales.repeat(sizes)
        keys = (np.arange(len(sizes)) << bits).repeat(sizes) + keys.astype(np.int64)
        members = members[np.sort((keys << place_bits) + places) & (2**place_bits - 1)]
        running[1:] = np.cumsum(weights[members])
        starts, stops = starts[heavy], edges[1:][heavy]
        middles = (running[starts] + running[stops]) / 2
        cuts = np.searchsorted(running, middles)
        cuts -= middles - running[cuts - 1] <= running[cuts] - middles
        edges = np.sort(np.append(edges, cuts.clip(starts + 1, stops - 1)))
