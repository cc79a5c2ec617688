"""Where the dependence is: each pair of wavelets, with a p-value adjusted for all the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices, to_host
from ..bases.wavelets import wavelet_system
from ..statistics import by_level, mapped
from .columns import scaled_ranks
from .combination import TIE
from .lenses import Lens, group_scores
from .sides import Binned, wavelet_level


@dataclass(frozen=True)
class Supports:
    """For each wavelet: its column, its level, and the least and greatest value under it.

    A category counts as a wavelet of level 0 whose only value is its code.
    """

    columns: Indices
    levels: Indices
    lowest: Floats
    highest: Floats


@dataclass(frozen=True)
class Patches:
    """Arrays over (wavelets of x, wavelets of y, lags), and what those are.

    `maxima` holds each permutation's greatest score, the sample's first.
    """

    x: Supports
    y: Supports
    lags: Indices
    correlations: Floats
    scores: Floats
    maxima: Floats

    @cached_property
    def pvalues(self) -> Floats:
        """The share of permutations whose greatest score is at least the pair's."""
        smaller = np.searchsorted(np.sort(self.maxima), self.scores - TIE * (1 + abs(self.scores)))
        return (len(self.maxima) - smaller) / len(self.maxima)

    def by_level(self, lag: int) -> Floats:
        sizes = np.abs(self.correlations[:, :, lag - self.lags[0]])
        return by_level(sizes, self.x.levels, self.y.levels)

    def coefficient(self, lag: int) -> float:
        """Eq. 5 at the paper's level 2."""
        pairs = np.ix_(self.x.levels <= 2, self.y.levels <= 2)
        return float(np.abs(self.correlations[:, :, lag - self.lags[0]][pairs]).max())

    def transposed(self) -> "Patches":
        correlations, scores = (
            values.swapaxes(0, 1)[:, :, ::-1] for values in (self.correlations, self.scores)
        )
        return Patches(self.y, self.x, self.lags, correlations, scores, self.maxima)


def find_patches(
    tables: Floats,
    maxima: Floats,
    lenses: tuple[Lens, Lens],
    variables: tuple[Sequence[Binned], Sequence[Binned]],
    lags: Indices,
    lag_penalty: Floats,
    freedom: int,
) -> Patches:
    """From the sample's `tables` at each lag, and every permutation's `maxima` at each lag."""
    correlations = to_host(mapped(tables, lenses[0].weights, lenses[1].weights)) / freedom
    return Patches(
        _supports(variables[0]),
        _supports(variables[1]),
        lags,
        np.clip(correlations, -1, 1),
        to_host(group_scores(tables, *lenses, freedom)) / freedom - lag_penalty,
        np.max(maxima - lag_penalty[:, None], axis=0),
    )


def _supports(columns: Sequence[Binned]) -> Supports:
    system = wavelet_system("linear", wavelet_level(columns))
    parts = []
    for column in columns:
        bins = column.bins
        if column.nominal:
            levels, first = np.zeros(column.width, dtype=np.int64), np.arange(column.width)
            last = first
        else:
            ranks, levels = scaled_ranks(bins.counts), system.levels
            first = np.searchsorted(ranks, system.supports[:, 0])
            last = np.searchsorted(ranks, system.supports[:, 1], side="right") - 1
        ends = bins.lowest.take(first, mode="clip"), bins.highest[last]
        parts.append((np.full(len(levels), column.index), levels, *ends))
    return Supports(*map(np.concatenate, zip(*parts, strict=True)))
