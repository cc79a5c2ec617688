"""Ren et al.'s coefficient and wavelet independence test."""

import numpy as np

from ..._core.bases.scaling import Scaled, Scaling, scale
from ..._core.bases.wavelets import Wavelet, maxima_by_level
from ..._core.execution import Execution
from ..._core.nulls.pvalues import exceedances, pvalue, pvalue_interval
from ..._core.wit import permuted_coefficients, wavelet_correlations
from ..._inputs.backends import Backend
from ..._inputs.columns import Column, preview
from ..._inputs.devices import on_their_device
from ..._inputs.options import DEFAULT_RESAMPLES, Seed, resamples, seed_from
from ..._inputs.roles import XY, Role
from ..._inputs.running import running
from ..._inputs.sample import NanPolicy, read_sample, single_column
from ..._inputs.variables import Table, Variable
from ..regions import Extent
from ..results import provenance
from .options import Regression, check_regression, wavelet_mapping
from .residuals import residuals
from .result import Strongest, WitResult


@on_their_device
def coefficient(
    x: Variable,
    y: Variable,
    *,
    level: int = 2,
    kappa: float = 0.0,
    wavelet: Wavelet = "linear",
    scaling: Scaling = "range",
    data: Table | None = None,
    nan_policy: NanPolicy = "omit",
    backend: Backend | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> float:
    """The multi-level wavelet mapping correlation of x and y (Ren et al., Eq. 5).

    It is the largest absolute correlation of a wavelet of x with a wavelet of y, and lies in
    [0, 1]. The parameters are those of `wit`.

    References
    ----------
    Ren, Zhang, Xia, Guan and Zhou (2023). Multi-level wavelet mapping correlation for statistical
    dependence measurement: methodology and performance. AAAI.

    Examples
    --------
    >>> import mwmc
    >>> round(mwmc.coefficient([-2, -1, 0, 1, 2], [4, 1, 0, 1, 4]), 6)  # Pearson's is 0
    1.0
    """
    mapping = wavelet_mapping(level, kappa, wavelet, scaling)
    sample = read_sample({"x": x, "y": y}, data, nan_policy, backend)
    columns = [single_column(sample, role, "coefficient") for role in XY]
    with (
        running(columns[0].values, sample.n, workers, progress) as execution,
        execution.sharing_blas(),
    ):
        of_x, of_y = _scaled(columns, scaling, execution)
        return float(np.abs(wavelet_correlations(of_x, of_y, mapping, execution)).max())


@on_their_device
def wit(
    x: Variable,
    y: Variable,
    *,
    given: Variable | None = None,
    regression: Regression | None = None,
    level: int = 2,
    kappa: float = 0.0,
    wavelet: Wavelet = "linear",
    scaling: Scaling = "range",
    n_resamples: int = DEFAULT_RESAMPLES,
    data: Table | None = None,
    nan_policy: NanPolicy = "omit",
    rng: Seed = None,
    backend: Backend | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> WitResult:
    """Test whether x and y are independent by permuting `coefficient` (Ren et al., Algorithm 1).

    Parameters
    ----------
    x, y
        One column each, of numbers, booleans, dates, durations or ordered categories: an array,
        a list or a series or, with `data`, a column's name or a Polars expression.
    given, regression
        Confounders, and how to remove them: "linear", "spline" (additive) or a scikit-learn-style
        regressor, which is cross-fitted. The test is then of the residuals, and is right only if
        the regression is, and the noise is additive. `independence_test` assumes less.
    level
        The finest level of wavelets, from 0 to 8. The paper's tables correspond to 1.
    kappa
        Added to each variance. With 0, wavelets that are constant on the sample are left out.
    wavelet
        The B-spline family: "linear" (the paper's), "haar" or "cubic".
    scaling
        How each variable is put on [-1, 1]: by its "range" (the paper's) or by "rank", which
        outliers do not disturb.
    n_resamples
        Permutations to compare with. The smallest possible p-value is 1 / (1 + n_resamples).
    data
        A Polars (eager or lazy), pandas or Arrow table, or a dict of columns.
    nan_policy
        "omit" drops and counts the rows with a missing value; "raise" refuses them.
    rng
        A seed or a NumPy generator.
    backend
        "numpy" or "cupy". By default, the work is done where the data are.
    workers
        Threads for large inputs: by default one a core, up to 8. The result does not depend on it.
    progress
        Show a progress bar on standard error.

    References
    ----------
    Ren, Zhang, Xia, Guan and Zhou (2023). Multi-level wavelet mapping correlation for statistical
    dependence measurement: methodology and performance. AAAI.

    Examples
    --------
    >>> import mwmc
    >>> mwmc.wit("raf", "mek", data=mwmc.datasets.sachs(), scaling="rank", rng=0).pvalue
    0.001
    """
    mapping = wavelet_mapping(level, kappa, wavelet, scaling)
    n_resamples, seed = resamples(n_resamples), seed_from(rng)
    check_regression(regression, given is not None)
    roles: dict[Role, object] = {"x": x, "y": y}
    if given is not None:
        roles["given"] = given
    sample = read_sample(roles, data, nan_policy, backend)
    columns = [single_column(sample, role, "wit") for role in XY]
    if regression is not None:
        columns = [residuals(c, sample.variables["given"], regression, seed) for c in columns]
    with (
        running(columns[0].values, max(sample.n, n_resamples), workers, progress) as execution,
        execution.sharing_blas(),
    ):
        of_x, of_y = _scaled(columns, scaling, execution)
        generator = np.random.default_rng(seed)
        null = permuted_coefficients(of_x, of_y, mapping, n_resamples, generator, execution)
    system, sizes = mapping.system, np.abs(null.correlations)
    count = exceedances(null.coefficients, null.tolerance)
    p, shown = pvalue(count, n_resamples), preview(columns)

    def extent(column: Column, scaled: Scaled, index: int) -> Extent:
        ends = scaled.values_between(*system.supports[index])
        return Extent(column, int(system.levels[index]), *ends)

    # Among equals, the coarsest pair: rounding does not choose.
    i, j = np.argwhere(sizes >= sizes.max() - null.tolerance)[0]
    strongest = None
    if sizes.any():
        extents = extent(shown[0], of_x, i), extent(shown[1], of_y, j)
        strongest = Strongest(*extents, float(null.correlations[i, j]))
    return WitResult(
        statistic=float(sizes.max()),
        pvalue=p,
        **provenance(sample, seed),
        pvalue_interval=pvalue_interval(count, n_resamples),
        null_distribution=null.coefficients[1:],
        level_coefficients=maxima_by_level(sizes, system.levels, system.levels),
        n_resamples=n_resamples,
        level=mapping.level,
        kappa=mapping.kappa,
        wavelet=wavelet,
        scaling=scaling,
        regression=regression if isinstance(regression, str | None) else type(regression).__name__,
        _preview=(shown[:1], shown[1:]),
        _strongest=strongest,
        _shifts=(int(system.shifts[i]), int(system.shifts[j])),
    )


def _scaled(columns: list[Column], scaling: Scaling, execution: Execution) -> list[Scaled]:
    runner = execution.for_sorting(columns[0].values) if scaling == "rank" else execution.inline()
    return list(runner.map(lambda column: scale(column.values, scaling), columns))
