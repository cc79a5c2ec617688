"""From a variable's columns to its side of the test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import (
    Array,
    FloatArray,
    Indices,
    IntArray,
    as_floats,
    gather,
    namespace,
    to_device,
    to_host,
)
from ..bases.feature_maps import Features, joined, tabulated
from ..bases.ranks import Bins, mid_ranks, rank_bins
from ..bases.scaling import to_interval
from ..execution import Execution
from ..groups import by_appearance, by_frequency
from ..nulls.permutation.orientation import Coordinates
from .columns import TAILS, Tabulated, nominal_table, numeric_table
from .lenses import Lens, Side, pooled
from .spread import overall, within
from .vectors import score_features, vector_side

# Level 3 cuts the plane into 256 cells, which takes about this many rows to fill.
ROWS_FOR_LEVEL_3 = 2000
# A variable's level is lowered until it has no more rank features than this.
MOST_RANK_FEATURES = 32
# The largest strata each get a trend of their own, up to this many features.
MOST_STRATUM_TRENDS = 32


@dataclass(frozen=True)
class Binned:
    """A column, and its place among the variable's columns as the caller gave them."""

    bins: Bins
    nominal: bool
    index: int

    @classmethod
    def of(cls, values: Array, nominal: bool, index: int = 0) -> "Binned":
        return cls(rank_bins(values, merge=not nominal), nominal, index)

    @property
    def width(self) -> int:
        return len(self.bins.counts) if self.nominal else 1


def in_canonical_order(columns: Sequence[Binned]) -> list[Binned]:
    """Ordered by content, so that the order in which they came changes no p-value."""
    if len(columns) == 1:
        return list(columns)
    head = slice(min(64, columns[0].bins.codes.shape[0]))
    return sorted(columns, key=lambda c: (to_host(c.bins.codes[head]).tolist(), c.bins.ranks.sum()))


def coordinates(columns: Sequence[Binned]) -> Coordinates:
    def of_column(column: Binned) -> Coordinates:
        bins = column.bins

        def codes(rows: slice) -> FloatArray:
            return as_floats(bins.codes[rows]) + column.nominal / 2

        def values(rows: slice) -> FloatArray:
            scaled = to_host(to_interval(bins.lowest, bins.lowest[0], bins.highest[-1]))
            return gather(to_device(scaled, bins.codes), bins.codes[rows])

        return codes, values

    return [coordinate for column in columns for coordinate in of_column(column)]


def wavelet_level(columns: Sequence[Binned]) -> int:
    level = 3 if columns[0].bins.codes.shape[0] >= ROWS_FOR_LEVEL_3 else 2
    while level and len(columns) * 2 ** (level + 1) > MOST_RANK_FEATURES:
        level -= 1
    return level


def build_side(
    columns: Sequence[Binned],
    other: Sequence[Binned],
    strata: Indices | None,
    rng: np.random.Generator,
    execution: Execution,
) -> Side:
    level = wavelet_level(columns)
    tables = [_table(column, level, strata) for column in columns]
    codes = [column.bins.codes for column in columns]
    if len(columns) > 1:
        return vector_side(codes, tables, sum(c.width for c in other), rng, execution)
    lenses = dict(tables[0].lenses)
    if len(other) > 1:  # one column's counterparts to a vector's lenses
        score, bend = (
            score_features(tables[0]),
            lenses["line"] if columns[0].nominal else Lens(TAILS[1:]),
        )
        lenses |= {"score": Lens(score), "contrasts": pooled(score), "line": pooled(score)}
        lenses |= {
            "trend": pooled(score),
            "size": bend,
            "squares": bend,
            "kernel": lenses["texture"],
        }
    return Side(tabulated(codes[0], tables[0].table), lenses)


def _table(column: Binned, level: int, strata: Indices | None) -> Tabulated:
    bins = column.bins
    spread = None if strata is None else within(to_host(bins.codes), bins.counts, strata)
    if column.nominal:
        return nominal_table(bins, spread or overall(bins.counts))
    return numeric_table(bins, level, spread)


def ranked_within(column: Binned, strata: Indices) -> Binned:
    """The column as each value's quantile in its stratum, which lines the strata up."""
    if column.nominal:
        return column
    codes, sizes = column.bins.codes, np.bincount(strata)
    # Bins are too coarse for a stratum that fills few of them, so this starts from the values.
    ranks = mid_ranks(to_device(strata * float(len(strata)), codes) + mid_ranks(column.bins.values))
    starts = to_device((np.cumsum(sizes) - sizes - 0.5)[strata], codes)
    quantiles = (ranks - starts) / to_device(sizes[strata] * 1.0, codes)
    return Binned.of(quantiles, nominal=False, index=column.index)


def with_stratum_trends(side: Side, strata: Indices) -> Side:
    """Add the line within each of the largest strata, for trends that cancel across them."""
    line, anchor = side.lenses["line"].features, side.features.anchor
    xp, sizes = namespace(anchor), np.bincount(strata)
    count = min(len(sizes), MOST_STRATUM_TRENDS // len(line))
    if count < 2:
        return side
    places = by_frequency(sizes, by_appearance(strata, len(sizes))[1]).clip(max=count)
    scales = np.sqrt(len(strata) / -np.sort(-sizes)[:count])
    indicators = tabulated(
        to_device(places[strata], anchor), np.eye(count, count + 1) * scales[:, None]
    )

    def at(rows: IntArray) -> FloatArray:
        values = side.features.at(rows)
        trends = values[line.start : line.stop, None, ...] * indicators.at(rows)
        return xp.concat([values, xp.reshape(trends, (-1, *rows.shape))])

    size = side.features.size + len(line) * count
    lens = pooled(range(side.features.size, size))
    return Side(Features(size, at, anchor), {**side.lenses, "line by stratum": lens})


def side_by_side(sides: Sequence[Side]) -> tuple[Features, list[dict[str, Lens]]]:
    """The features of several sides as one map, and each side's lenses on it."""
    lenses, offset = [], 0
    for side in sides:
        lenses.append(
            {k: lens.moved(offset) if offset else lens for k, lens in side.lenses.items()}
        )
        offset += side.features.size
    return joined([side.features for side in sides]), lenses
