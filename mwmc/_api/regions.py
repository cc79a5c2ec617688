"""Significant pairs of wavelets, in the data's own terms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .._core.arrays import Floats, Indices
from .._core.effects.adjustment import Adjustment
from .._core.effects.regions import Wavelets, rectangles
from .._inputs.columns import Column, DataValue
from .results import stretch

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Extent:
    """A wavelet's support or core, in the `values` of its column."""

    column: Column
    level: int
    low: float
    high: float

    @property
    def ends(self) -> tuple[DataValue, DataValue] | tuple[None, None]:
        if self.column.kind != "numeric":
            return None, None
        return self.column.restore(self.low), self.column.restore(self.high)

    @property
    def words(self) -> str:
        column = self.column
        if column.kind == "numeric":
            return stretch(column.name, column.restore(self.low), column.restore(self.high))
        first, last = column.labels[math.ceil(self.low)], column.labels[math.floor(self.high)]
        return stretch(column.name, first, last)


@dataclass(frozen=True)
class Scores:
    """A row for each wavelet of x, and a column for each of y. Great `scores` come first."""

    correlations: Floats
    scores: Floats
    pvalues: Floats

    def strongest(self, alpha: float, most: int | None) -> tuple[Indices, Indices]:
        """The rows and columns of the first `most` pairs with a p-value of at most `alpha`."""
        i, j = np.nonzero((self.pvalues <= alpha) & (self.correlations != 0))
        # Rounded, so that equals stay in order from coarse to fine.
        order = np.argsort(-self.scores[i, j].round(6), kind="stable")[:most]
        return i[order], j[order]


@dataclass(frozen=True)
class Sides:
    """For each region: its column of one variable, its level, and its ends in that column."""

    columns: Indices
    levels: Indices
    low: Floats
    high: Floats

    def extents(self, columns: Sequence[Column]) -> list[Extent]:
        rows = zip(*(values.tolist() for values in vars(self).values()), strict=True)
        return [Extent(columns[place], *rest) for place, *rest in rows]

    def words(self, columns: Sequence[Column], adjusted: Sequence[bool]) -> list[str]:
        pairs = zip(self.extents(columns), self.columns, strict=True)
        return ["adjusted " * adjusted[place] + extent.words for extent, place in pairs]


@dataclass(frozen=True)
class Regions:
    """Distinct rectangles, strongest first. `IndependenceResult.regions_at` describes them."""

    x: Sides
    y: Sides
    observed: Indices
    expected: Floats
    correlation: Floats
    pvalue: Floats

    @classmethod
    def none(cls) -> "Regions":
        whole, real = np.empty(0, dtype=np.int64), np.empty(0)
        sides = Sides(whole, whole, real, real)
        return cls(sides, sides, whole, real, real, real)


def find_regions(
    x: Wavelets, y: Wavelets, scores: Scores, i: Indices, j: Indices, adjustment: Adjustment
) -> Regions:
    """Those of the pairs of wavelets i and j. Of pairs with one rectangle, the first counts."""
    found = rectangles(x, y, i, j, adjustment)
    keys = np.column_stack([x.columns[i], y.columns[j], found.x, found.y]).tolist()
    kept = sorted({tuple(key): k for k, key in reversed(list(enumerate(keys)))}.values())
    i, j = i[kept], j[kept]
    return Regions(
        Sides(x.columns[i], x.levels[i], *x.ends(x.columns[i], found.x[kept])),
        Sides(y.columns[j], y.levels[j], *y.ends(y.columns[j], found.y[kept])),
        found.observed[kept],
        found.expected[kept],
        np.abs(scores.correlations[i, j]),
        scores.pvalues[i, j],
    )


def in_counts(observed: int, expected: float) -> str:
    predicted = f"{expected:,.0f}" if expected >= 9.95 else f"{expected:.1f}"
    return f"{observed:,} row{'s' * (observed != 1)} where independence predicts {predicted}"


def regions_frame(
    regions: Regions,
    shown: Sequence[Sequence[Column]],
    adjusted: Sequence[Sequence[bool]],
    lag: int,
) -> "pl.DataFrame":
    """`shown` has the columns of x and of y, and `adjusted` whether each is."""
    import polars as pl

    sides = dict(zip("xy", (regions.x, regions.y), strict=True))
    extents = {a: sides[a].extents(columns) for a, columns in zip(sides, shown, strict=True)}
    series = [pl.Series(a, [e.column.name for e in extents[a]], pl.String) for a in sides]
    for axis, columns, flags in zip(sides, shown, adjusted, strict=True):
        series.append(pl.Series(f"{axis}_range", sides[axis].words(columns, flags), pl.String))
    for axis, columns in zip(sides, shown, strict=True):
        # One type serves the whole series, so dates give way to numbers in a mixed vector.
        types = {type(column.restore(0.0)) for column in columns if column.kind == "numeric"}
        kept = types.pop() if len(types) == 1 else float
        for place, end in enumerate(("low", "high")):
            ends = [extent.ends[place] for extent in extents[axis]]
            values = [value if isinstance(value, kept) else None for value in ends]
            series.append(pl.Series(f"{axis}_{end}", values, pl.DataType.from_python(kept)))
    series += [pl.Series(f"{axis}_level", sides[axis].levels) for axis in sides]
    series.append(pl.Series("lag", np.full(len(regions.pvalue), lag, dtype=np.int64)))
    for name in ("correlation", "pvalue", "observed", "expected"):
        series.append(pl.Series(name, getattr(regions, name)))
    return pl.DataFrame(series)
