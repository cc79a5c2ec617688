"""What `independence_test` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..._core.messages import Message
from ..._core.omnibus.maximum import WaveletPairs
from ..._inputs.columns import Column
from ..._inputs.options import real_number
from ..choice import Method
from ..deferred import Deferred
from ..regions import Region, find_regions, regions_frame
from ..results import Result, listed, resampled_pvalue
from ..study import Study

if TYPE_CHECKING:
    import polars as pl

REGION_LEVEL = 0.05
# An allowance of this many standard errors hides effects that would otherwise be plain.
LARGE_ALLOWANCE = 3.0


@dataclass(frozen=True, eq=False, repr=False)
class IndependenceResult(Result):
    """The outcome of `independence_test`.

    Its `statistic` is minus the logarithm of a weighted harmonic mean of several statistics'
    p-values or, for the regression test, minus the decimal logarithm of the p-value.

    Attributes
    ----------
    coefficient
        The effect size, in [0, 1]. For two numeric columns it is
        `mwmc.coefficient(x, y, scaling="rank")`; for vectors and categories, the largest such
        correlation of any column or category. With `strata` or `given`, it is net of them.
    pvalue_interval
        A 95% interval for the p-value that all permutations would give.
    null_distribution
        The statistics of the `n_resamples` permuted samples; empty for the regression test.
    method
        How the p-value was found: "permutation", "stratified", "regression", "cluster" or
        "serial".
    allowance
        The bias, in standard errors, that the regression test allowed for because the effect of
        the confounders may be fitted badly. Above 3, a large p-value says little. Otherwise 0.
    lag
        With `serial`, the lag with most evidence. Positive means that y follows x.
    lag_pvalues
        With `serial`, the p-value of each lag from -`max_lag` to `max_lag`, not adjusted for the
        others. Otherwise empty.
    strata, cluster, n_resamples, max_lag
        The options, as they applied.
    n_clusters
        The clusters that the test took as independent, or 0 if it took rows.
    notes
        What the rows show of the design, such as repeats. `caution` includes them.
    testable
        False if `given` or `strata` determine x or y, so that nothing is left to compare. The
        p-value is then 1, and is no evidence of independence.
    robustness_value
        How fragile a finding of the regression test is: the share of the residual variance of both
        x and y that a missed function of the confounders would have to explain to erase it, beyond
        the `allowance`. None for the permutation tests, which miss no such function.
    """

    coefficient: float
    pvalue_interval: tuple[float, float]
    null_distribution: NDArray[np.float64]
    method: Method
    allowance: float
    lag: int
    lag_pvalues: NDArray[np.float64]
    strata: tuple[str, ...]
    cluster: tuple[str, ...]
    n_clusters: int
    notes: tuple[str, ...]
    n_resamples: int
    max_lag: int
    testable: bool
    robustness_value: float | None
    _wavelet_pairs: WaveletPairs | None
    _tail: Deferred[float] | None
    _study: Study
    _preview: tuple[tuple[Column, ...], tuple[Column, ...]]

    @property
    def tail_pvalue(self) -> float:
        """`pvalue` or, if no permutation reached the statistic, a cautious estimate below it.

        Use it at levels below 1 / (1 + n_resamples), as after a correction for many tests.
        """
        return min(self.pvalue, self._tail()) if self._tail else self.pvalue

    @property
    def regions(self) -> "pl.DataFrame":
        """`regions_at(0.05)`. Under independence it is empty at least 95% of the time."""
        return self.regions_at(REGION_LEVEL)

    def regions_at(self, alpha: float) -> "pl.DataFrame":
        """The pairs of wavelets with an adjusted p-value of at most `alpha`, strongest first.

        The columns are `x`, `y` (names), `x_range`, `y_range` (in words), `x_low`, `x_high`,
        `y_low`, `y_high` (in the data's units; null for categories), `x_level`, `y_level`, `lag`,
        `correlation` and `pvalue`. The regression test finds no regions.
        """
        regions = self._regions(real_number("alpha", alpha, 0, 1, closed=True))
        return regions_frame(regions, *self._preview)

    @property
    def level_coefficients(self) -> NDArray[np.float64]:
        """Entry (i, j) is the largest correlation of level i of x with level j of y, at `lag`."""
        return self._wavelet_pairs.by_level(self.lag) if self._wavelet_pairs else np.empty((0, 0))

    def _regions(self, alpha: float = REGION_LEVEL, most: int | None = None) -> list[Region]:
        return (
            find_regions(self._wavelet_pairs, *self._preview, alpha, most)
            if self._wavelet_pairs
            else []
        )

    @property
    def caution(self) -> str | None:
        """Why the p-value may mislead here, if it may."""
        said = [text for text in (self._weakness(), *self.notes) if text]
        return Message(*[part for text in said for part in ("; ", text)][1:]) if said else None

    def _weakness(self) -> str | None:
        known = self.given + self.strata + ("the past",) * (self.method == "serial")
        if not self.testable:
            return (
                f"no test is possible: {listed(self.x)} and {listed(self.y)} do not both vary once "
                f"{listed(known or self.cluster)} is known. That is no evidence of independence"
            )
        if self.allowance > LARGE_ALLOWANCE and self.pvalue > REGION_LEVEL:
            return "the confounders' effect is hard to fit, so the test has little power"
        return None

    def _direction(self) -> str:
        first, second = map(listed, (self.y, self.x) if self.lag < 0 else (self.x, self.y))
        if not self.lag:
            return f"0 has most evidence: {first} and {second} move together"
        return f"{self.lag} has most evidence: {second} follows {first} by {abs(self.lag)}"

    def _clustered(self) -> str:
        within = f", within {listed(self.strata)}" * bool(self.strata)
        units = f"clusters of {listed(self.cluster)}" if self.cluster else "series"
        return f"jackknife over {self.n_clusters:,} {units}{within}"

    def __repr__(self) -> str:
        methods = {
            "permutation": "permutation, exact",
            "stratified": f"permutation within {listed(self.given + self.strata)}, exact",
            "serial": f"each series given its own past, at lags up to {self.max_lag}",
            "cluster": self._clustered(),
            "regression": f"regression on {listed(self.given + self.strata)}",
        }
        resampled = resampled_pvalue(self.pvalue, self.pvalue_interval, self.n_resamples)
        lines = {
            "method": methods[self.method],
            "p-value": resampled if self.n_resamples else f"{self.pvalue:.3g}",
            "coefficient": f"{self.coefficient:.4f} on a scale of 0 to 1",
        }
        if caution := self.caution:
            lines["caution"] = caution
        if self.robustness_value is not None and self.pvalue <= REGION_LEVEL:
            lines["robustness"] = (
                f"a missed confounder would have to explain {self.robustness_value:.0%} of both "
                "residuals to erase it"
            )
        if self.max_lag and self.pvalue <= REGION_LEVEL:
            lines["lag"] = self._direction()
        for region in self._regions(most=1):
            lines["strongest at"] = (
                f"{region.x.words}, {region.y.words} "
                f"(correlation {region.correlation:.2f}, adjusted p {region.pvalue:.2g})"
            )
        return self._report("Independence test", lines)
