"""Where the parts of a figure go, for matplotlib and for R alike.

R's results carry this geometry, so it is computed on every call from R: it imports neither
matplotlib nor Polars, and builds no object for a region that is not drawn.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._api.display import in_order
from .._api.independence.result import REGION_LEVEL, IndependenceResult
from .._api.regions import Regions, in_counts
from .._api.wit.result import WitResult
from .._core.arrays import Floats, Indices, as_floats, to_host
from .._core.effects.smoother import smoothed
from .._core.groups import MOST_DISCRETE_NUMBERS
from .._inputs.columns import Column, preview

# A region gets a box only if it overlaps each stronger box by less than this.
OVERLAP = 0.4
# Discrete values are jittered this share of a step each way; less beside a curve of shares.
JITTER, SHARE_JITTER = 0.25, 0.08
# Categories go up the side if their labels have more characters than this.
MOST_CHARACTERS_ACROSS = 48
NULL_BINS = 40
# The axis reaches this many widths of the histogram. A statistic further out would flatten it.
NULL_REACH = 1.25


class Box(NamedTuple):
    """A region's sides, in the `values` of its columns; if it has a surplus; and its legend."""

    left: float
    right: float
    bottom: float
    top: float
    surplus: bool
    label: str


@dataclass(frozen=True)
class Curve:
    """Fitted means, as a line if `joined` and otherwise as points."""

    x: Floats
    y: Floats
    joined: bool
    label: str


@dataclass(frozen=True)
class Side:
    """Which column of a variable to draw, its axis title after the name, and its points' jitter."""

    column: int = 0
    note: str = ""
    jitter: float = 0.0


@dataclass(frozen=True)
class Scatter:
    """The boxes are strongest first. If `flipped`, x goes up the side and y along the bottom."""

    x: Side
    y: Side
    boxes: tuple[Box, ...]
    curve: Curve | None = None
    flipped: bool = False


@dataclass(frozen=True)
class Histogram:
    """A null distribution in bins. A statistic above `limit` is shown by an arrow."""

    edges: Floats
    counts: Indices
    limit: float


def scatter_geometry(result: IndependenceResult, regions: Regions, max_regions: int) -> Scatter:
    """The columns of the strongest of the significant `regions`, and the distinct ones in them."""
    study, drawn = result._study, regions.pvalue <= REGION_LEVEL
    i, j = (int(side.columns[drawn][0]) if drawn.any() else 0 for side in (regions.x, regions.y))
    x, y = preview([study.shown[0][i], study.shown[1][j]])
    across = Side(i, ", adjusted" * study.adjusted_columns[0][i], _jitter(x))
    later = f", {abs(result.lag)} {'later' if result.lag > 0 else 'earlier'}" * bool(result.lag)
    up = Side(j, later + ", adjusted" * study.adjusted_columns[1][j], _jitter(y, as_share=True))
    drawn &= (regions.x.columns == i) & (regions.y.columns == j)
    sides = np.array([regions.x.low, regions.x.high, regions.y.low, regions.y.high])[:, drawn]
    counts = list(zip(regions.observed[drawn].tolist(), regions.expected[drawn], strict=True))
    boxes = []
    for k in _distinct(_Rows(x, *sides[:2]), _Rows(y, *sides[2:]), max_regions) if counts else ():
        ends = (*_widened(x, across, *sides[:2, k]), *_widened(y, up, *sides[2:, k]))
        boxes.append(Box(*ends, bool(counts[k][0] > counts[k][1]), in_counts(*counts[k])))
    flipped = not y.labels and sum(map(len, x.labels)) > MOST_CHARACTERS_ACROSS
    return Scatter(across, up, tuple(boxes), _curve(result, i, j, (across, up)), flipped)


def wit_geometry(result: WitResult, max_regions: int) -> Scatter:
    """The supports of the strongest pair of wavelets."""
    (x,), (y,) = result._preview
    across, up = Side(jitter=_jitter(x)), Side(jitter=_jitter(y))
    if (at := result._strongest) is None or not max_regions:
        return Scatter(across, up, ())
    ends = (*_widened(x, across, at.x.low, at.x.high), *_widened(y, up, at.y.low, at.y.high))
    label = f"the strongest pair of wavelets: coefficient {result.statistic:.2g}"
    return Scatter(across, up, (Box(*ends, True, label),))


def _jitter(column: Column, as_share: bool = False) -> float:
    """0 unless the column is discrete."""
    steps = np.diff(np.unique(to_host(as_floats(column.values))))
    if not column.labels and not 0 < len(steps) < MOST_DISCRETE_NUMBERS:
        return 0.0
    step = 1.0 if column.labels else float(steps.min())
    return step * (SHARE_JITTER if as_share and len(steps) == 1 else JITTER)


def _widened(column: Column, side: Side, low: float, high: float) -> tuple[float, float]:
    """A box's ends, so that it takes in jittered points and shows around a single value."""
    margin = (
        1.5 * side.jitter or float(low == high) * np.ptp(to_host(as_floats(column.values))) / 80
    )
    return float(low - margin), float(high + margin)


def _curve(result: IndependenceResult, i: int, j: int, sides: tuple[Side, Side]) -> Curve | None:
    """y's mean along x or, if y has no order, x's mean in each of its categories."""
    study = result._study
    pair = [study.x[i], study.y[j]]
    reverse = pair[1].kind == "nominal" and len(pair[1].labels) > 2
    response, along = pair[not reverse], study.shown[reverse][(i, j)[reverse]]
    if response.kind == "nominal" and len(response.labels) > 2:
        return None
    labels = in_order(response).labels
    name = (
        f"share of {response.name} = {labels[1]}" if len(labels) == 2 else f"mean {response.name}"
    )
    if sides[reverse].jitter:
        places, means = study.group_means(response, along)
    else:
        u, v = (to_host(as_floats(c.values)) for c in preview([along, study.adjusted(response)]))
        if u.min() == u.max():
            return None
        places, means = smoothed(u, v)
        means = means.clip(v.min(), v.max())
    across, up = (means, places) if reverse else (places, means)
    return Curve(across, up, not sides[reverse].jitter, "adjusted " * study.conditioned + name)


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


def null_histogram(statistics: Floats) -> Histogram:
    low, high = float(statistics.min()), float(statistics.max())
    width = high - low if high - low > 1e-6 else 1.0  # a constant variable ties every resample
    # np.histogram would take longer over its own checks than this does.
    bins = np.minimum((statistics - low) * (NULL_BINS / width), NULL_BINS - 1).astype(np.int64)
    edges = low + np.arange(NULL_BINS + 1) * (width / NULL_BINS)
    return Histogram(edges, np.bincount(bins, minlength=NULL_BINS), low + NULL_REACH * width)
