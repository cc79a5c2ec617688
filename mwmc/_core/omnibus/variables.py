"""From a variable's columns to its feature map."""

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
from ..components import Transform
from ..execution import Execution
from ..groups import by_appearance, by_frequency
from ..nulls.permutation.orientation import Coordinates
from .columns import Tabulated, nominal_table, numeric_table
from .contrasts import FeatureMap, sum_of_squares
from .covariances import overall, within
from .vectors import as_vector, vector_feature_map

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
        """A numeric column counts once, and a nominal one once for each category."""
        return len(self.bins.counts) if self.nominal else 1


def in_canonical_order(columns: Sequence[Binned]) -> list[Binned]:
    """Ordered by content, so that the order in which they came changes no p-value."""
    if len(columns) == 1:
        return list(columns)
    head = slice(min(64, columns[0].bins.codes.shape[0]))
    return sorted(columns, key=lambda c: (to_host(c.bins.codes[head]).tolist(), c.bins.ranks.sum()))


def coordinates(columns: Sequence[Binned]) -> Coordinates:
    """The columns' bins and scaled values, from which `swapped` chooses the variable to permute."""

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
    """The finest level of a variable's wavelets."""
    level = 3 if columns[0].bins.codes.shape[0] >= ROWS_FOR_LEVEL_3 else 2
    while level and len(columns) * 2 ** (level + 1) > MOST_RANK_FEATURES:
        level -= 1
    return level


def seldom_tied(columns: Sequence[Binned]) -> bool:
    """Whether the columns have so many values that two permutations' statistics hardly ever tie.

    Rounding matters to a permutation test only in that it parts ties, so float32 will then do.
    """
    n = columns[0].bins.codes.shape[0]
    return n >= 100 and all(not c.nominal and 10 * c.bins.counts.max() <= n for c in columns)


def feature_map(
    columns: Sequence[Binned],
    other: Sequence[Binned],
    strata: Indices | None,
    rng: np.random.Generator,
    execution: Execution,
    single: bool = False,
) -> FeatureMap:
    """The feature map of a variable that is tested against the columns `other`.

    With `single`, the features of a single column are in float32.
    """
    level = wavelet_level(columns)
    tables = [_table(column, level, strata) for column in columns]
    codes = [column.bins.codes for column in columns]
    if len(columns) > 1:
        return vector_feature_map(codes, tables, sum(c.width for c in other), rng, execution)
    contrasts = as_vector(tables[0], columns[0].nominal) if len(other) > 1 else tables[0].contrasts
    table = tables[0].table.astype(np.float32) if single else tables[0].table
    return FeatureMap(tabulated(codes[0], table), contrasts)


def _table(column: Binned, level: int, strata: Indices | None) -> Tabulated:
    bins = column.bins
    covariance = None if strata is None else within(to_host(bins.codes), bins.counts, strata)
    if column.nominal:
        return nominal_table(bins, covariance or overall(bins.counts))
    return numeric_table(bins, level, covariance)


def ranked_within(column: Binned, strata: Indices) -> Binned:
    """The column as each value's quantile in its stratum, so that all strata have one scale."""
    if column.nominal:
        return column
    codes, sizes = column.bins.codes, np.bincount(strata)
    # Bins are too coarse for a stratum that fills few of them, so this starts from the values.
    ranks = mid_ranks(to_device(strata * float(len(strata)), codes) + mid_ranks(column.bins.values))
    starts = to_device((np.cumsum(sizes) - sizes - 0.5)[strata], codes)
    quantiles = (ranks - starts) / to_device(sizes[strata] * 1.0, codes)
    return Binned.of(quantiles, nominal=False, index=column.index)


def with_stratum_trends(plain: FeatureMap, strata: Indices) -> FeatureMap:
    """Add the line within each of the largest strata, for trends that cancel across them."""
    line, anchor = plain.contrasts[Transform.LINE].features, plain.features.anchor
    xp, sizes = namespace(anchor), np.bincount(strata)
    count = min(len(sizes), MOST_STRATUM_TRENDS // len(line))
    if count < 2:
        return plain
    places = by_frequency(sizes, by_appearance(strata, len(sizes))[1]).clip(max=count)
    scales = np.sqrt(len(strata) / -np.sort(-sizes)[:count])
    indicators = tabulated(
        to_device(places[strata], anchor), np.eye(count, count + 1) * scales[:, None]
    )

    def at(rows: IntArray) -> FloatArray:
        values = plain.features.at(rows)
        trends = values[line.start : line.stop, None, ...] * indicators.at(rows)
        return xp.concat([values, xp.reshape(trends, (-1, *rows.shape))])

    size = plain.features.size + len(line) * count
    added = sum_of_squares(range(plain.features.size, size))
    contrasts = {**plain.contrasts, Transform.LINE_BY_STRATUM: added}
    return FeatureMap(Features(size, at, anchor), contrasts)


def side_by_side(maps: Sequence[FeatureMap]) -> list[FeatureMap]:
    """The same maps, all on one set of features: those of each, laid end to end."""
    features, found, offset = joined([each.features for each in maps]), [], 0
    for each in maps:
        moved = {key: c.moved(offset) if offset else c for key, c in each.contrasts.items()}
        found.append(FeatureMap(features, moved))
        offset += each.features.size
    return found
