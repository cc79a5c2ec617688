"""Columns as ranks and bins, and blocks of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import (
    Array,
    BoolArray,
    FloatArray,
    Floats,
    IntArray,
    arange,
    as_floats,
    as_ints,
    gather,
    namespace,
    to_device,
    to_host,
)
from ..bases.ranks import mid_ranks
from ..groups import by_frequency

# Equal stretches of the ranks. They keep 99.9% of a line's variance, and 81% of eight full waves'.
BINS = 32
MISSING = -1


class Extent(NamedTuple):
    """A centre and a half-range that map a column's doubled ranks, or halved values, to [-1, 1]."""

    rank: float
    rank_reach: float
    value: float
    value_reach: float


class Kind(NamedTuple):
    """What the columns of one block have in common. `bins` is the power of 2 that theirs fit in."""

    nominal: bool
    complete: bool
    bins: int


@dataclass(frozen=True)
class Screened:
    """A column's `values`, their doubled mid-ranks (-1 if missing), and their bins or `MISSING`.

    A `nominal` column's bins are its categories, the commonest first. `counts` holds the size of
    each bin.
    """

    values: Array
    ranks: IntArray
    codes: IntArray
    counts: Floats
    nominal: bool
    extent: Extent

    @property
    def complete(self) -> bool:
        return bool(self.counts.sum() == self.codes.shape[0])

    @property
    def kind(self) -> Kind:
        return Kind(self.nominal, self.complete, len(self.counts))


def screened(values: Array, missing: BoolArray | None, nominal: bool) -> Screened:
    """Rank and bin a column. Two categories have an order, so they count as numbers."""
    xp, present = namespace(values), values.shape[0]
    if missing is None:
        ranks = mid_ranks(values)
    else:
        ranks = mid_ranks(xp.where(missing, np.inf, as_floats(values)))
        present = max(present - int(xp.count_nonzero(missing)), 1)
    seen = (values, ranks) if missing is None else (values[~missing], ranks[~missing])
    (extent,) = _extents(seen[0][None, :], seen[1][None, :])
    bins, room = (ranks + 0.5) * BINS / present, BINS
    if nominal:
        values = categories = as_ints(values)
        sizes = bin_sizes(categories if missing is None else categories[~missing], 1)
        nominal = bool(np.count_nonzero(sizes) > 2)
    if nominal:
        places = by_frequency(sizes)
        bins = gather(to_device(places * 1.0, values), xp.clip(categories, 0, len(places) - 1))
        room = max(BINS, 1 << int(np.count_nonzero(sizes) - 1).bit_length())
    if missing is not None:
        bins, ranks = xp.where(missing, float(MISSING), bins), xp.where(missing, -0.5, ranks)
    codes = xp.astype(bins, xp.int32)
    counts = bin_sizes(codes - MISSING, 1 + room)[1:]
    codes = xp.astype(codes, xp.int8) if room == BINS else codes
    return Screened(values, xp.astype(2 * ranks, xp.int64), codes, counts, nominal, extent)


def screened_together(columns: Sequence[Array]) -> list[Screened]:
    """`screened` for complete numeric columns of one dtype, in as many array operations as one."""
    xp = namespace(columns[0])
    values = xp.stack(columns)
    ranks, (count, n) = mid_ranks(values), values.shape
    codes = xp.astype((ranks + 0.5) * BINS / n, xp.int8)
    numbered = as_ints(codes) + BINS * arange(0, count, values)[:, None]
    counts = bin_sizes(xp.reshape(numbered, (-1,)), count * BINS).reshape(count, BINS)
    doubled = xp.astype(2 * ranks, xp.int64)
    return [
        Screened(columns[j], doubled[j, :], codes[j, :], counts[j], False, extent)
        for j, extent in enumerate(_extents(values, ranks))
    ]


def _extents(values: Array, ranks: FloatArray) -> list[Extent]:
    """Of each row. Values are halved against overflow, and centred near the median."""
    xp, (count, n) = namespace(values), values.shape
    if not n:
        return [Extent(0, 1, 0, 1)] * count
    central = xp.argmin(xp.abs(ranks - n / 2), axis=1)[:, None]
    middles = xp.take_along_axis(values, central, axis=1)[:, 0]
    ends = [end(each, axis=1) for each in (ranks, values) for end in (xp.min, xp.max)]
    found = to_host(xp.stack([as_floats(each) for each in (*ends, middles)], axis=1)).tolist()
    return [
        Extent(
            low + high,
            (high - low) or 1,
            mid / 2,
            max(most / 2 - mid / 2, mid / 2 - least / 2) or 1,
        )
        for low, high, least, most, mid in found
    ]


def shared_rows(x: Screened, y: Screened) -> BoolArray:
    """Where both columns are present."""
    return (x.ranks >= 0) & (y.ranks >= 0)


def bin_sizes(codes: IntArray, least: int) -> Floats:
    found, counts = namespace(codes).unique_counts(codes)
    return np.bincount(to_host(found), to_host(counts), least).astype(np.float64)


@dataclass(frozen=True)
class Block:
    """Columns of one kind: `codes` has shape (columns, rows), and `counts` (bins, columns)."""

    codes: IntArray
    counts: Floats
    nominal: bool
    complete: bool


def block_of(columns: Sequence[Screened]) -> Block:
    xp = namespace(columns[0].codes)
    codes = xp.stack([column.codes for column in columns])
    counts = np.stack([column.counts for column in columns], axis=1)
    if columns[0].nominal:
        counts = counts[: np.count_nonzero(counts.sum(axis=1))]
    return Block(codes, counts, columns[0].nominal, all(c.complete for c in columns))
