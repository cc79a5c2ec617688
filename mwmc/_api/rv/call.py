"""A p-value for Vilà and Riba's conditional RV coefficient."""

import numpy as np

from ..._core.nulls.pvalues import exceedances, pvalue, pvalue_interval
from ..._core.rv.coordinates import side_by_side
from ..._core.rv.covariance import paired, rv
from ..._core.rv.graph import Kernel
from ..._core.rv.search import Norm
from ..._core.rv.significance import bootstrapped_coefficients
from ..._inputs.backends import Backend
from ..._inputs.devices import on_their_device
from ..._inputs.options import DEFAULT_RESAMPLES, Seed, resamples, seed_from
from ..._inputs.roles import XY
from ..._inputs.running import running
from ..._inputs.sample import NanPolicy, read_sample
from ..._inputs.variables import Table, Variable
from ..results import provenance
from .options import MOST_TESTED_COMPONENTS, columns_of, estimator, require_rows, wavelet_level
from .result import ConditionalRvResult


@on_their_device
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
    n_resamples: int = DEFAULT_RESAMPLES,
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

    References
    ----------
    Vilà and Riba (2022). A test for conditional correlation between random vectors based on
    weighted U-statistics. ICASSP.

    Liu (1988). Bootstrap procedures under some non-i.i.d. models. Annals of Statistics 16.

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
    require_rows(sample.n, of_z)
    rows, width = side_by_side(of_x, of_y, level)
    with running(rows, sample.n, workers, progress) as execution, execution.sharing_blas():
        graph = chosen.graph(sample, execution)
        coefficient = rv(paired(rows, graph, execution.chunk), width)
        generator = np.random.default_rng(seed)
        null = bootstrapped_coefficients(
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
