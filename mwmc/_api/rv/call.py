"""A p-value for Vilà and Riba's conditional RV coefficient."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._core.nulls.pvalues import exceedances, pvalue, pvalue_interval
from ..._core.rv.coordinates import Columns, side_by_side, space
from ..._core.rv.covariance import paired, rv
from ..._core.rv.flips import flipped_coefficients, rows_needed
from ..._core.rv.graph import Kernel
from ..._core.rv.search import Norm
from ..._inputs.backends import Backend
from ..._inputs.options import Seed, resamples, seed_from
from ..._inputs.roles import XY
from ..._inputs.running import running
from ..._inputs.sample import NanPolicy, read_sample
from ..._inputs.variables import Table, Variable
from ..results import Result, provenance, resampled_pvalue
from .options import columns_of, estimator, wavelet_level

# Each component is a regression, and each pair of them a column of 2048 terms: 270 MB.
MOST_TESTED_COMPONENTS = 128


@dataclass(frozen=True, eq=False, repr=False)
class ConditionalRvResult(Result):
    """The outcome of `conditional_rv_test`.

    Its `statistic` is the coefficient of the standardised residuals of x and y on z, perhaps
    after an allowance for the products of z's columns.

    Attributes
    ----------
    coefficient
        What `conditional_rv` gives. It keeps whatever confounding the pairs alone do not remove.
    pvalue_interval
        A 95% interval for the p-value that unlimited resamples would give.
    null_distribution
        The statistics of the `n_resamples` resamples.
    n_pairs, radius
        How many pairs were used, and the distance in z that they lie within.
    n_resamples, norm, kernel, standardize, level
        The options.
    """

    coefficient: float
    pvalue_interval: tuple[float, float]
    null_distribution: NDArray[np.float64]
    n_pairs: int
    radius: float
    n_resamples: int
    norm: Norm
    kernel: Kernel
    standardize: bool
    level: int | None

    def __repr__(self) -> str:
        unit = " standard deviations" if self.standardize else ""
        mapping = "" if self.level is None else f", of wavelets to level {self.level}"
        lines = {
            "pairs": f"{self.n_pairs:,} within {self.radius:.3g}{unit} "
            f"({self.norm} norm, {self.kernel} kernel)",
            "coefficient": f"{self.coefficient:.4f} on a scale of 0 to 1{mapping}",
            "statistic": f"{self.statistic:.4f} after regression "
            f"(resamples average {self.null_distribution.mean():.4f})",
            "p-value": resampled_pvalue(
                self.pvalue, self.pvalue_interval, self.n_resamples, "sign flips"
            ),
        }
        return self._report("Conditional RV test", lines)


def conditional_rv_test(
    x: Variable,
    y: Variable,
    *,
    given: Variable,
    n_pairs: int | None = None,
    radius: float | None = None,
    norm: Norm = "euclidean",
    kernel: Kernel = "uniform",
    standardize: bool = True,
    level: int | None = None,
    n_resamples: int = 999,
    data: Table | None = None,
    nan_policy: NanPolicy = "omit",
    rng: Seed = None,
    backend: Backend | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> ConditionalRvResult:
    """Test whether the covariance of x and y given z averages zero (Vilà and Riba, Eq. 2).

    x and y are regressed on z, Eq. 11 is taken on the residuals, and its terms are given random
    signs. The p-value is approximate. `independence_test` is the more powerful general test.

    Parameters
    ----------
    x, y, given
        Vectors, as in `u_covariance`.
    n_pairs, radius, norm, kernel, standardize
        Which pairs count, and how much, as in `u_covariance`.
    level
        From 0 to 5: test wavelets up to this level, and so dependence without correlation too.
    n_resamples
        Resamples to compare with. The smallest possible p-value is 1 / (1 + n_resamples).
    data, nan_policy, rng, backend, workers, progress
        As in `wit`.

    Raises
    ------
    ValueError
        If there are fewer than 20 rows, plus 8 for each of z's first 20 numeric columns, 4 for
        each further one and 2 for each category; or if the regression visibly misses an effect
        of z on both x and y. `conditional_rv` has neither limit.

    Examples
    --------
    >>> import mwmc
    >>> cars = mwmc.datasets.auto_mpg()
    >>> mwmc.conditional_rv_test("mpg", "modelyear", given="weight", data=cars, rng=0).pvalue
    0.001
    """
    if given is None:
        raise TypeError("given must hold the confounders; without any, use independence_test")
    chosen = estimator(True, None, n_pairs, radius, norm, kernel, standardize)
    level, n_resamples, seed = wavelet_level(level), resamples(n_resamples), seed_from(rng)
    sample = read_sample({"x": x, "y": y, "given": given}, data, nan_policy, backend)
    of_x, of_y = (columns_of(sample, role, level, MOST_TESTED_COMPONENTS) for role in XY)
    of_z = columns_of(sample, "given")
    _require_rows(sample.n, of_z)
    rows, width = side_by_side(of_x, of_y, level)
    with running(rows, sample.n, workers, progress) as execution:
        graph = chosen.graph(sample, execution)
        coefficient = rv(paired(rows, graph, execution.chunk), width)
        generator = np.random.default_rng(seed)
        null = flipped_coefficients(
            of_x, of_y, of_z, graph, level, n_resamples, generator, execution
        )
    count = exceedances(null.statistics, null.tolerance)
    return ConditionalRvResult(
        statistic=float(null.statistics[0]),
        pvalue=pvalue(count, n_resamples),
        **provenance(sample, seed),
        coefficient=coefficient,
        pvalue_interval=pvalue_interval(count, n_resamples),
        null_distribution=null.statistics[1:],
        n_pairs=graph.count,
        radius=graph.radius,
        n_resamples=n_resamples,
        norm=norm,
        kernel=kernel,
        standardize=chosen.standardize,
        level=level,
    )


def _require_rows(n: int, z: Columns) -> None:
    essential = space(z, standardize=True)
    numeric, categories = essential.numeric, sum(essential.levels)
    if n < (needed := rows_needed(numeric, categories)):
        raise ValueError(
            f"given has {numeric} numeric columns and {categories} categories, so a p-value needs "
            f"{needed:,} rows and there are {n:,}: with fewer, dependence cannot be told from "
            "curved effects of given. Condition on fewer columns (such as their principal "
            "components), or take the coefficient alone from conditional_rv"
        )
