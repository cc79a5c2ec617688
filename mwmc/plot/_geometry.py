"""Where the parts of a figure go, for matplotlib and for R alike.

R's results carry this geometry, so it is computed on every call from R: it imports neither
matplotlib nor Polars, and builds no object for a region that is not drawn.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._api.independence.result import REGION_LEVEL, IndependenceResult
from .._api.regions import strongest_first
from .._api.wit.result import WitResult
from .._core.arrays import Floats, Indices, to_host
from .._inputs.columns import Column

# A region gets a box only if it overlaps each stronger box by less than this.
OVERLAP = 0.4
# A box around categories reaches this far past their codes, to take in the jittered points.
CATEGORY_MARGIN = 0.4
NULL_BINS = 40
# The axis reaches this many widths of the histogram. A statistic further out would flatten it.
NULL_REACH = 1.25


class Box(NamedTuple):
    """A region's sides, in the `values` of its columns, and its correlation."""

    left: float
    right: float
    bottom: float
    top: float
    correlation: float


@dataclass(frozen=True)
class Scatter:
    """Which column of x and of y to draw, at which lag, and the boxes, strongest first."""

    x: int = 0
    y: int = 0
    lag: int = 0
    boxes: tuple[Box, ...] = ()


@dataclass(frozen=True)
class Histogram:
    """A null distribution in bins. A statistic above `limit` is shown by an arrow."""

    edges: Floats
    counts: Indices
    limit: float


def scatter_geometry(result: IndependenceResult | WitResult, max_regions: int) -> Scatter:
    """The columns and the lag of the strongest region, and the distinct regions that share them."""
    if isinstance(result, WitResult):
        if (at := result._strongest) is None:
            return Scatter()
        box = Box(at.x.low, at.x.high, at.y.low, at.y.high, at.correlation)
        return Scatter(boxes=(_with_margins(box, at.x.column, at.y.column),)[:max_regions])
    pairs = result._wavelet_pairs
    if pairs is None or not len(order := strongest_first(pairs, REGION_LEVEL)):
        return Scatter()
    i, j, k = np.unravel_index(order, pairs.correlations.shape)
    of_x, of_y = pairs.x.columns[i], pairs.y.columns[j]
    x, y = result._preview[0][of_x[0]], result._preview[1][of_y[0]]
    drawn = (of_x == of_x[0]) & (of_y == of_y[0]) & (k == k[0])
    i, j = i[drawn], j[drawn]
    sides = pairs.x.lowest[i], pairs.x.highest[i], pairs.y.lowest[j], pairs.y.highest[j]
    kept = _distinct(_Rows(x, *sides[:2]), _Rows(y, *sides[2:]), max_regions)
    regions = np.array([*sides, pairs.correlations[i, j, k[0]]]).T[kept].tolist()
    boxes = tuple(_with_margins(Box(*region), x, y) for region in regions)
    return Scatter(int(of_x[0]), int(of_y[0]), int(pairs.lags[k[0]]), boxes)


class _Rows:
    """The rows in the supports of some wavelets, as half-open ranges of the sorted column."""

    def __init__(self, column: Column, low: Floats, high: Floats) -> None:
        ordered = np.sort(to_host(column.values))
        self.start, self.stop = ordered.searchsorted(low), ordered.searchsorted(high, side="right")
        self.size = np.maximum(self.stop - self.start, 1)

    def overlaps(self, k: int) -> Floats:
        """The overlap coefficient |A ∩ B| / min(|A|, |B|) of each support with support k."""
        shared = np.minimum(self.stop, self.stop[k]) - np.maximum(self.start, self.start[k])
        coefficients: Floats = np.maximum(shared, 0) / np.minimum(self.size, self.size[k])
        return coefficients


def _distinct(across: _Rows, up: _Rows, most: int) -> list[int]:
    """Greedy non-maximum suppression: the places of the regions that no stronger box covers."""
    kept: list[int] = []
    free = np.ones(len(across.size), dtype=bool)
    while len(kept) < most and free[first := int(free.argmax())]:
        kept.append(first)
        free &= across.overlaps(first) * up.overlaps(first) < OVERLAP
        free[first] = False  # a support without rows does not cover even itself
    return kept


def _with_margins(box: Box, x: Column, y: Column) -> Box:
    dx, dy = (0.0 if column.kind == "numeric" else CATEGORY_MARGIN for column in (x, y))
    return Box(box.left - dx, box.right + dx, box.bottom - dy, box.top + dy, box.correlation)


def null_histogram(statistics: Floats) -> Histogram:
    low, high = float(statistics.min()), float(statistics.max())
    width = high - low if high - low > 1e-6 else 1.0  # a constant variable ties every resample
    # np.histogram would take longer over its own checks than this does.
    bins = np.minimum((statistics - low) * (NULL_BINS / width), NULL_BINS - 1).astype(np.int64)
    edges = low + np.arange(NULL_BINS + 1) * (width / NULL_BINS)
    return Histogram(edges, np.bincount(bins, minlength=NULL_BINS), low + NULL_REACH * width)
