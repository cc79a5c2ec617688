"""From sums of products over independent units to a p-value.

References
----------
Bennett (1962), Probability inequalities for the sum of independent random variables, JASA 57.
Box (1954), Some theorems on quadratic forms applied in the study of analysis of variance
problems, I, Ann. Math. Statist. 25.
MacKinnon, Nielsen and Webb (2023), Fast and reliable jackknife and bootstrap methods for
cluster-robust inference, J. Appl. Econometrics 38.
Pillai (1955), Some new test criteria in multivariate analysis, Ann. Math. Statist. 26.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import betaincc, fdtrc

from ..arrays import Floats
from ..combination import simes
from ..linalg import LEAST_VARIANCE

# The working model only guards the jackknife, which may undercut its p-value by this factor.
_LEEWAY = 2.0
_TINY = LEAST_VARIANCE**2


@dataclass(frozen=True)
class Sums:
    """Of p whitened predictors u and q responses v, in G units. The first axis runs over lags.

    Attributes
    ----------
    products, squares
        Each unit's Σ uv, of shape (lags, G, p, q), and its Σ u², of shape (lags, G, p).
    response_squares
        Σ v² over all rows and responses.
    ranks
        The dimensions of u and of v, of shape (2, lags).
    variance, freedom
        The total variance of the products' sums if u and v are independent and follow the working
        model; and its degrees of freedom.
    skewness
        For each product, its sum's third cumulant over its variance: (Σ u³ / Σ u²) (Σ v³ / Σ v²).
    leverages, units
        The share of each unit's variance that the adjustment took, and the effective number of
        units, which is below G if a few of them hold most of the information.
    """

    products: Floats
    squares: Floats
    response_squares: Floats
    ranks: Floats
    variance: Floats
    freedom: Floats
    skewness: Floats
    leverages: Floats
    units: Floats

    def pvalues(self) -> Floats:
        """For each lag, the jackknife's p-value, which the working model's bounds below."""
        floor = np.maximum(self._working() / _LEEWAY, sys.float_info.min)
        return np.maximum(self._jackknife(), floor)

    def _jackknife(self) -> Floats:
        """An F test of the slopes Σ uv / Σ u², with their variance from leaving out each unit.

        It allows any dependence within units, but is too sure where rare values never coincide.
        """
        lags, count = self.products.shape[:2]
        totals = self.squares.sum(axis=1, keepdims=True)[..., None]
        sums, squares = self.products.sum(axis=1, keepdims=True), self.squares[..., None]
        kept = np.maximum(1 - self.leverages, 1 / count)
        # How far each slope moves without the unit, times Σ u². Without any u left, it falls to 0.
        others = totals - squares / kept[:, None, None]
        alone = others <= LEAST_VARIANCE
        moves = (self.products * totals - sums * squares) / np.where(alone, 1, others)
        moves = np.where(alone, sums, moves).reshape(lags, count, -1)
        moves *= np.sqrt((1 - 1 / count) / kept)[:, None]
        covariance = moves.mT @ moves if moves.shape[2] < count else moves @ moves.mT
        trace = np.trace(covariance, axis1=1, axis2=2) + _TINY
        degrees = (
            np.maximum(((covariance / trace[:, None, None]) ** 2).sum(axis=(1, 2)), _TINY) ** -1
        )
        degrees = np.minimum(degrees, moves.shape[2])
        freedom = np.maximum(self.units * (1 - self.leverages.mean()) - 1, 1)
        found: Floats = fdtrc(degrees, degrees * freedom, (sums**2).sum(axis=(1, 2, 3)) / trace)
        return found

    def _working(self) -> Floats:
        """Pillai's trace under the working model. For one slope it is Student's t test.

        Where rare values coincide, a sum is a scaled Poisson count, whose deviance takes the place
        of its square (Bennett 1962).
        """
        degrees, largest = self.ranks.prod(axis=0), self.ranks.min(axis=0) * self.freedom
        sums = self.products.sum(axis=1)
        excess = sums * self.skewness * (degrees / (self.variance + _TINY))[:, None, None]
        t = np.maximum(excess, 1e-4)
        squares = (sums**2 * 2 * ((1 + t) * np.log1p(t) - t) / t**2).sum(axis=(1, 2))
        share = np.minimum(squares * degrees / (self.variance * largest + _TINY), 1)
        usable = (largest > degrees) & (self.variance > LEAST_VARIANCE)
        return np.where(usable, betaincc(degrees / 2, np.abs(largest - degrees) / 2, share), 1)

    def correlations(self) -> Floats:
        """The largest absolute correlation of a predictor with a response, for each lag."""
        scales = (
            self.squares.sum(axis=1)[..., None]
            * (self.response_squares / np.maximum(self.ranks[1], 1))[:, None, None]
        )
        found: Floats = (np.abs(self.products.sum(axis=1)) / np.sqrt(scales + LEAST_VARIANCE)).max(
            axis=(1, 2)
        )
        return np.minimum(found, 1)


class Tested(NamedTuple):
    """One component at one lag. Positive lags pair x with a later y."""

    lag: int
    weight: float
    pvalue: float
    correlation: float


@dataclass(frozen=True)
class Evidence:
    """The evidence against independence. `IndependenceResult` describes the fields."""

    pvalue: float = 1.0
    coefficient: float = 0.0
    testable: bool = True
    lag: int = 0
    lag_pvalues: Floats = field(default_factory=lambda: np.empty(0))

    @classmethod
    def of(
        cls, tested: Sequence[Tested], reach: int | None = None, pooled: Sequence[Tested] = ()
    ) -> "Evidence":
        """Join the components by the weighted Simes rule, at each lag and in all.

        The `pooled` ones are of all lags of one sign. If one of them leads, it sets the direction.
        """
        if not tested:
            return cls(testable=False, lag_pvalues=np.ones(0 if reach is None else 2 * reach + 1))
        lags, weights, pvalues, correlations = np.array([*tested, *pooled]).T
        every, leader = np.arange(-(reach or 0), (reach or 0) + 1), (pvalues / weights).argmin()
        own = (lags == every[:, None]) & (np.arange(len(lags)) < len(tested))
        by_lag = np.array([simes(pvalues[at], weights[at]) for at in own])
        strongest = (own * correlations).max(axis=1)
        opposed = (np.sign(every) != lags[leader]) & (leader >= len(tested))
        best = np.lexsort([-strongest, by_lag, opposed])[0]
        return cls(
            pvalue=float(simes(pvalues, weights)),
            coefficient=float(strongest[best]),
            lag=int(every[best]),
            lag_pvalues=by_lag[: 0 if reach is None else None],
        )


def tested(sums: Sums, lags: Sequence[int], weights: Floats) -> list[Tested]:
    """A component at each of the lags at which it has anything to compare."""
    rows = np.column_stack([weights, sums.pvalues(), sums.correlations()]).tolist()
    return [
        Tested(lag, *row)
        for lag, row, variance in zip(lags, rows, sums.variance, strict=True)
        if variance > LEAST_VARIANCE
    ]
