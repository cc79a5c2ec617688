"""Significant pairs of wavelets, in the data's own terms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .._core.arrays import Indices
from .._core.omnibus.maximum import Supports, WaveletPairs
from .._inputs.columns import Column, DataValue
from .results import stretch

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Extent:
    """A wavelet's support, in the `values` of its column."""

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
class Region:
    """The rectangle under a wavelet of x and one of y, with their correlation and its p-value."""

    x: Extent
    y: Extent
    lag: int
    correlation: float
    pvalue: float


def strongest_first(pairs: WaveletPairs, alpha: float) -> Indices:
    """The pairs with an adjusted p-value of at most `alpha`, as indices of the flattened arrays."""
    found = np.flatnonzero((pairs.pvalues <= alpha) & (pairs.correlations != 0))
    # Rounded, so that equals stay in order from coarse to fine.
    return found[np.argsort(-pairs.scores.ravel()[found].round(6), kind="stable")]


def find_regions(
    pairs: WaveletPairs, x: Sequence[Column], y: Sequence[Column], alpha: float, most: int | None
) -> list[Region]:
    """The regions with an adjusted p-value of at most `alpha`, strongest first."""

    def extent(supports: Supports, columns: Sequence[Column], i: int) -> Extent:
        ends = float(supports.lowest[i]), float(supports.highest[i])
        return Extent(columns[supports.columns[i]], int(supports.levels[i]), *ends)

    pvalues = pairs.pvalues
    places = np.unravel_index(strongest_first(pairs, alpha)[:most], pvalues.shape)
    return [
        Region(
            extent(pairs.x, x, i),
            extent(pairs.y, y, j),
            int(pairs.lags[k]),
            float(pairs.correlations[i, j, k]),
            float(pvalues[i, j, k]),
        )
        for i, j, k in zip(*places, strict=True)
    ]


def regions_frame(
    regions: Sequence[Region], x: Sequence[Column], y: Sequence[Column]
) -> "pl.DataFrame":
    import polars as pl

    sides = {"x": [region.x for region in regions], "y": [region.y for region in regions]}
    series = [pl.Series(a, [e.column.name for e in sides[a]], pl.String) for a in sides]
    series += [pl.Series(f"{a}_range", [e.words for e in sides[a]], pl.String) for a in sides]
    for axis, columns in (("x", x), ("y", y)):
        # One type serves the whole series, so dates give way to numbers in a mixed vector.
        types = {type(column.restore(0.0)) for column in columns if column.kind == "numeric"}
        kept = types.pop() if len(types) == 1 else float
        for place, end in enumerate(("low", "high")):
            ends = [extent.ends[place] for extent in sides[axis]]
            values = [value if isinstance(value, kept) else None for value in ends]
            series.append(pl.Series(f"{axis}_{end}", values, pl.DataType.from_python(kept)))
    series += [pl.Series(f"{a}_level", [e.level for e in sides[a]], pl.Int64) for a in sides]
    for name, dtype in (("lag", pl.Int64), ("correlation", pl.Float64), ("pvalue", pl.Float64)):
        series.append(pl.Series(name, [getattr(region, name) for region in regions], dtype))
    return pl.DataFrame(series)
