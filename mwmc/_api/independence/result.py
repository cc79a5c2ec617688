"""What `independence_test` returns."""

from dataclasses import dataclass, replace
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..._core.effects.intervals import Estimate
from ..._core.messages import Message
from ..._core.omnibus.maximum import WaveletPairs
from ..._inputs.options import real_number
from ..answers import Method
from ..deferred import Deferred
from ..effects import Effects
from ..regions import Regions, in_counts, regions_frame
from ..results import Result, listed
from ..study import Study
from .sentences import mainly, sizes_in_words

if TYPE_CHECKING:
    import polars as pl

REGION_LEVEL = 0.05
WIDTH = 100
# An allowance of this many standard errors hides effects that would otherwise be plain.
LARGE_ALLOWANCE = 3.0


@dataclass(frozen=True, eq=False, repr=False)
class IndependenceResult(Result):
    """The outcome of `independence_test`.

    Its `statistic` is minus the logarithm of a weighted harmonic mean of several statistics'
    p-values or, for a test by formula, minus the decimal logarithm of the p-value.

    It holds a copy of its rows, from which it computes the effect sizes and regions on first use.

    Attributes
    ----------
    coefficient
        Ren et al.'s statistic, in [0, 1]. It is a maximum, and so is well above 0 by chance: report
        `strength` instead. For two numeric columns it is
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

    @property
    def tail_pvalue(self) -> float:
        """`pvalue` or, if no permutation reached the statistic, a cautious estimate below it.

        Use it at levels below 1 / (1 + n_resamples), as after a correction for many tests.
        """
        return min(self.pvalue, self._tail()) if self._tail else self.pvalue

    @property
    def strength(self) -> Estimate:
        """How strong the dependence is, from 0 to 1, net of `given` and `strata`.

        It estimates the greatest correlation of any function of x with any of y: |r| for normal
        data, at least the correlation ratio for groups, and 1 for a noiseless curve.
        """
        return self._effects.strength

    @property
    def trend(self) -> Estimate | None:
        """Spearman's correlation, net of `given` and `strata`.

        It is None unless x and y are single columns with an order, which both vary.
        """
        return self._effects.trend

    @property
    def slope(self) -> Estimate | None:
        """The least-squares change in y for one unit of x, net of `given` and `strata`.

        Times count in days, and ordered categories in steps. Of two categories, the second counts
        as 1: in their declared order, or else alphabetically. It is None for vectors, and for more
        categories without an order.
        """
        return self._effects.slope

    @property
    def components(self) -> "pl.DataFrame":
        """Each `component` of the dependence with its `share` of the evidence, the greatest first.

        They are a "trend" or a "curve" in y's mean, a "varying trend" that differs with the
        confounders, and changes in y's "spread" and in its "shape".
        """
        import polars as pl

        schema = {"component": pl.String, "share": pl.Float64}
        return pl.DataFrame(list(self._components.items()), schema, orient="row")

    @property
    def sentence(self) -> str:
        """The finding at the 5% level, in words that could go into a paper."""
        return self._sentence(self._significant)

    def _sentence(self, significant: bool) -> str:
        claim = f"{listed(self.x)} and {listed(self.y)} are dependent"
        claim += f" given {self._known}" * bool(self._known)
        if not self.testable:
            return f"These data cannot show whether {claim}."
        strength = sizes_in_words(self._effects, ", 95% CI ")["strength"]
        rows = f"{self.n:,}" + f" in {self.n_clusters:,} clusters" * (self.method == "cluster")
        claim += f" ({self._p}; strength {strength}; n = {rows})"
        if not significant:
            return f"There is no evidence that {claim}."
        if self.lag:
            claim += f", most of all when {self._follows}"
        # The slope is of y on x, which would read backwards where y comes first.
        effects = replace(self._effects, slope=None) if self.lag < 0 else self._effects
        return f"{claim}{mainly(self._study, effects, self._known)}."

    @property
    def regions(self) -> "pl.DataFrame":
        """`regions_at(0.05)`. Under independence it is empty at least 95% of the time."""
        return self.regions_at(REGION_LEVEL)

    def regions_at(self, alpha: float) -> "pl.DataFrame":
        """Rectangles with more or fewer rows than independence predicts, strongest first.

        Each is the core of a pair of wavelets with an adjusted p-value of at most `alpha`. With
        `given` or `strata`, measurements are taken less their effect.

        The columns are `x`, `y` (names), `x_range`, `y_range` (in words), `x_low`, `x_high`,
        `y_low`, `y_high` (in the data's units; null for categories), `x_level`, `y_level`, `lag`,
        `correlation` (of the two wavelets, without a sign), `pvalue`, and the rows `observed` and
        `expected`.
        """
        regions = self._regions(real_number("alpha", alpha, 0, 1, closed=True))
        return regions_frame(regions, self._study.shown, self._study.adjusted_columns, self.lag)

    @property
    def level_coefficients(self) -> NDArray[np.float64]:
        """Of a permutation test: at (i, j), the largest correlation of x's level i with y's j."""
        return self._wavelet_pairs.by_level() if self._wavelet_pairs else np.empty((0, 0))

    def _regions(self, alpha: float, most: int | None = None) -> Regions:
        if not self.testable:
            return Regions.none()
        exact = self._wavelet_pairs if self.method == "permutation" else None
        return self._study.regions(exact, self.pvalue, alpha, most)

    @property
    def _significant(self) -> bool:
        return self.pvalue <= REGION_LEVEL or self.tail_pvalue <= REGION_LEVEL

    @property
    def _effects(self) -> Effects:
        return self._study.effects.beside(float(not self._significant), self.testable)

    @property
    def _components(self) -> dict[str, float]:
        return self._study.components if self.testable else {}

    @property
    def _known(self) -> str:
        """What the test is given, in words."""
        unnamed = {"given": "the confounders", "strata": "the strata"}  # arrays take their role
        each = (unnamed.get(name.partition("[")[0], name) for name in self.given + self.strata)
        names = (*dict.fromkeys(each), *["the past"] * (self.method == "serial"))
        return listed(names) if names else ""

    @property
    def _follows(self) -> str:
        first, second = map(listed, (self.y, self.x) if self.lag < 0 else (self.x, self.y))
        return f"{second} follows {first} by {abs(self.lag)}"

    def _row(self) -> dict[str, object]:
        kind = next(iter(self._components), None)
        return super()._row() | {
            "tail_pvalue": self.tail_pvalue,
            **self._effects.row(),
            "component": kind,
        }

    @property
    def caution(self) -> str | None:
        """Why the p-value may mislead here, if it may."""
        said = [text for text in (self._weakness(), *self.notes) if text]
        return Message(*[part for text in said for part in ("; ", text)][1:]) if said else None

    def _weakness(self) -> str | None:
        if not self.testable:
            known = self._known or listed(self.cluster)
            return (
                f"no test is possible: {listed(self.x)} and {listed(self.y)} do not both vary once "
                f"{known} is known. That is no evidence of independence"
            )
        if self.allowance > LARGE_ALLOWANCE and self.pvalue > REGION_LEVEL:
            return "the confounders' effect is hard to fit, so the test has little power"
        return None

    def _clustered(self) -> str:
        within = f", within {listed(self.strata)}" * bool(self.strata)
        units = f"clusters of {listed(self.cluster)}" if self.cluster else "series"
        return f"jackknife over {self.n_clusters:,} {units}{within}"

    def __repr__(self) -> str:
        return self._printed(self._significant)

    def _printed(self, significant: bool) -> str:
        exact = ", exact" * (not self.n_clusters)
        methods = {
            "permutation": "permutation, exact",
            "stratified": f"permutation within {self._known}{exact}",
            "serial": f"each series given its own past, at lags up to {self.max_lag}",
            "cluster": self._clustered(),
            "regression": f"regression on {self._known}",
        }
        p = self._resampled_p(self.pvalue_interval) if self.n_resamples else self._p
        if self.tail_pvalue < self.pvalue:
            p += f"; about {self.tail_pvalue:.1g} by formula"
        lines = {"method": methods[self.method], "p-value": p}
        if self.testable:
            lines |= sizes_in_words(self._effects)
        if self._significant and len(shares := self._components) > 1:
            main = (f"{kind} {share:.0%}" for kind, share in shares.items() if share >= 0.05)
            lines["evidence"] = ", ".join(main)
        if caution := self.caution:
            lines["caution"] = caution
        if self.robustness_value is not None and self.pvalue <= REGION_LEVEL:
            lines["robustness"] = (
                f"a missed confounder would have to explain {self.robustness_value:.0%} of both "
                "residuals to erase it"
            )
        if self.max_lag and self._significant:
            words = self._follows if self.lag else "the two move together"
            lines["lag"] = f"{self.lag} has most evidence: {words}"
        study, region = self._study, self._regions(REGION_LEVEL, most=1)
        if len(region.pvalue):
            sides = zip((region.x, region.y), study.shown, study.adjusted_columns, strict=True)
            place = ", ".join(side.words(columns, flags)[0] for side, columns, flags in sides)
            counts = in_counts(int(region.observed[0]), float(region.expected[0]))
            lines["strongest at"] = f"{place}: {counts}"
        sentence = self._sentence(significant)
        opening = fill(sentence, WIDTH, break_long_words=False, break_on_hyphens=False)
        return Message(opening, "\n\n", self._report("Independence test", lines))
