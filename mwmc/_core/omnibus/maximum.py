"""Where the dependence is: each pair of wavelets, with a p-value adjusted for all the others.

The adjustment is the single-step maximum statistic of Westfall and Young (1993), Resampling-based
multiple testing: a pair's score is compared with each permutation's greatest score.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices, to_host
from ..bases.wavelets import maxima_by_level, wavelet_system
from ..cross_products import transformed
from ..nulls.permutation.ranking import TIE
from .columns import scaled_ranks
from .contrasts import Contrasts, set_scores
from .variables import Binned, wavelet_level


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
class WaveletPairs:
    """Every wavelet of x with every wavelet of y, at every lag.

    Attributes
    ----------
    x, y, lags
        What the three axes of `correlations` and `scores` run over.
    correlations, scores
        Each pair's correlation, and its squared z-score less the penalties of its levels and lag.
    maxima
        Each permutation's greatest score, the sample's first.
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
        return maxima_by_level(sizes, self.x.levels, self.y.levels)

    def coefficient(self, lag: int) -> float:
        """Eq. 5 at the paper's level 2."""
        pairs = np.ix_(self.x.levels <= 2, self.y.levels <= 2)
        return float(np.abs(self.correlations[:, :, lag - self.lags[0]][pairs]).max())

    def transposed(self) -> "WaveletPairs":
        """With x and y swapped, which reverses the lags."""
        correlations, scores = (
            values.swapaxes(0, 1)[:, :, ::-1] for values in (self.correlations, self.scores)
        )
        return WaveletPairs(self.y, self.x, self.lags, correlations, scores, self.maxima)


def wavelet_pairs(
    tables: Floats,
    maxima: Floats,
    contrasts: tuple[Contrasts, Contrasts],
    variables: tuple[Sequence[Binned], Sequence[Binned]],
    lags: Indices,
    lag_penalty: Floats,
    freedom: int,
) -> WaveletPairs:
    """From the sample's `tables` at each lag, and every permutation's `maxima` at each lag."""
    correlations = (
        to_host(transformed(tables, contrasts[0].coefficients, contrasts[1].coefficients)) / freedom
    )
    return WaveletPairs(
        _supports(variables[0]),
        _supports(variables[1]),
        lags,
        np.clip(correlations, -1, 1),
        to_host(set_scores(tables, *contrasts, freedom)) / freedom - lag_penalty,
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
