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
from ..nulls.permutation.ranking import TIE
from .contrasts import Contrasts, penalised
from .variables import Binned, wavelet_level


@dataclass(frozen=True)
class Places:
    """Each wavelet's column and level. A category counts as a wavelet of level 0."""

    columns: Indices
    levels: Indices

    @classmethod
    def of(cls, columns: Sequence[Binned]) -> "Places":
        levels = wavelet_system("linear", wavelet_level(columns)).levels
        each = [np.zeros(c.width, dtype=np.int64) if c.nominal else levels for c in columns]
        return cls(
            np.repeat([c.index for c in columns], list(map(len, each))), np.concatenate(each)
        )


@dataclass(frozen=True)
class WaveletPairs:
    """Every wavelet of x with every wavelet of y.

    Attributes
    ----------
    x, y
        What the rows and the columns of `correlations` and `scores` stand for.
    correlations, scores
        Each pair's correlation, and its squared z-score less the penalties of its levels.
    maxima
        Each permutation's greatest score, the sample's first. None if the variables are too wide.
    """

    x: Places
    y: Places
    correlations: Floats
    scores: Floats
    maxima: Floats | None

    @cached_property
    def pvalues(self) -> Floats | None:
        """The share of permutations whose greatest score is at least the pair's."""
        if self.maxima is None:
            return None
        smaller = np.searchsorted(np.sort(self.maxima), self.scores - TIE * (1 + abs(self.scores)))
        return (len(self.maxima) - smaller) / len(self.maxima)

    def by_level(self) -> Floats:
        return maxima_by_level(np.abs(self.correlations), self.x.levels, self.y.levels)

    def coefficient(self) -> float:
        """Eq. 5 at the paper's level 2."""
        return float(
            np.abs(self.correlations[np.ix_(self.x.levels <= 2, self.y.levels <= 2)]).max()
        )

    def transposed(self) -> "WaveletPairs":
        return WaveletPairs(self.y, self.x, self.correlations.T, self.scores.T, self.maxima)


def wavelet_pairs(
    table: Floats,
    maxima: Floats | None,
    contrasts: tuple[Contrasts, Contrasts],
    variables: tuple[Sequence[Binned], Sequence[Binned]],
    freedom: int,
) -> WaveletPairs:
    """From the sample's `table` of sums of products, and every permutation's greatest score."""
    of_x, of_y = (each.coefficients for each in contrasts)
    sums = table if of_x is None else of_x @ table
    sums = (sums if of_y is None else sums @ of_y.T)[:, :, None]
    scores = to_host(penalised(sums * sums, *contrasts, freedom))[:, :, 0] / freedom
    return WaveletPairs(
        Places.of(variables[0]),
        Places.of(variables[1]),
        np.clip(sums[:, :, 0] / freedom, -1, 1),
        scores,
        # The sample counts for each of its own pairs, whatever the permutations' precision.
        None if maxima is None else np.append(scores.max(), maxima[1:]),
    )
