"""How much of a function of z two regressions may both have missed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ..arrays import Array, Floats
from ..linalg import mean_squares
from ..regression.design import Design
from ..regression.mean import Mean

# What a fit misses for each curved term that it has, in units of the noise that a term absorbs.
# Picked terms come with others that just failed to be picked. Measured on hard nulls.
_PER_PICKED, _PER_IMPOSED = 0.7, 0.3
# A fit this much better than a linear one starts to be limited by its terms, not by noise.
_SHARP = 12.0
# Up to this many terms that fit so well are the formula itself, not an approximation.
_FORMULA = 4
_JITTER = 1.0
# Resemblance counts at this many standard errors: in one variable, or in both for one grouping.
_ALONE, _TOGETHER = 4.0, 2.0
# Neighbours are not identical, so their correlation shows only part of the misfit.
_UNDERSTATEMENT = 2.0


def hidden_share(mean: Mean, design: Design) -> float:
    """The share of the residuals' variance that is likely to follow z unseen.

    Noise hides a little of any curve, so the more terms a fit needed, the more it has missed.
    Where there is hardly any noise, what is left may all be error of approximation, or the
    jitter of normal scores, whose variance is of order 1 / n.
    """
    n, picked = mean.residuals.shape[0], mean.model.picked
    imposed = len(mean.model.terms) - picked - len(design.always)
    share = (_PER_PICKED * picked + _PER_IMPOSED * imposed) / n
    if picked + imposed > _FORMULA:
        share *= 1 + (mean.sharpness / _SHARP) ** 4
    if mean.scored:
        share += (_JITTER / (n * float(mean_squares(mean.residuals)))) ** 2
    return float(share)


@dataclass(frozen=True)
class Misfit:
    """The signs that residuals still follow z.

    Attributes
    ----------
    hidden
        The share of their variance that is likely to follow z unseen.
    correlations, scores
        For each grouping of rows that are close in z, the residuals' correlation within groups,
        and that in standard errors.
    """

    hidden: float
    correlations: Floats
    scores: Floats

    @classmethod
    def none(cls) -> "Misfit":
        return cls(0.0, np.zeros(1), np.zeros(1))

    @classmethod
    def worst(cls, each: Sequence["Misfit"]) -> "Misfit":
        # The largest of several scores is lowered by about what chance adds to it.
        chance = np.sqrt(np.log(len(each)))
        return cls(
            max(one.hidden for one in each),
            reduce(np.maximum, (one.correlations for one in each)),
            reduce(np.maximum, (one.scores for one in each)) - chance,
        )

    def shared(self, other: "Misfit") -> float:
        """The correlation of two variables' residuals if both fits missed the same function."""
        together = np.minimum(self.scores, other.scores) > _TOGETHER
        a, b = self._missed(together), other._missed(together)
        # Residuals that are mostly a function of z would find whatever the other fit missed.
        return float(max((a * b) ** 0.5, max(a, b) ** 3))

    def _missed(self, together: Array) -> float:
        """The share of the residuals' variance that is a function of z."""
        gross = np.max(self.correlations * (together | (self.scores > _ALONE)))
        return float(min(1, max(_UNDERSTATEMENT * gross, self.hidden)))
