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
    extent = (
        _extent(values, ranks) if missing is None else _extent(values[~missing], ranks[~missing])
    )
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


def _extent(values: Array, ranks: FloatArray) -> Extent:
    """Values are halved against overflow, and centred near the median against cancellation."""
    if not values.shape[0]:
        return Extent(0, 1, 0, 1)
    xp = namespace(values)
    low, high = float(xp.min(ranks)), float(xp.max(ranks))
    middle = float(values[xp.argmin(xp.abs(ranks - values.shape[0] / 2))]) / 2
    reach = max(float(xp.max(values)) / 2 - middle, middle - float(xp.min(values)) / 2)
    return Extent(low + high, (high - low) or 1, middle, reach or 1)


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
