"""The test to use."""

import numpy as np

from ..._core.execution import Execution
from ..._inputs.backends import Backend
from ..._inputs.columns import preview
from ..._inputs.options import DEFAULT_RESAMPLES, Seed, seed_from
from ..._inputs.roles import XY, Role
from ..._inputs.running import running
from ..._inputs.sample import NanPolicy, Sample, read_sample
from ..._inputs.variables import Table, Variable
from ..choice import answers, choose
from ..results import provenance
from ..study import Study
from .options import (
    check_serial,
    checked_resamples,
    lag_reach,
    require_few_components,
)
from .result import IndependenceResult


def independence_test(
    x: Variable,
    y: Variable,
    *,
    given: Variable | None = None,
    strata: Variable | None = None,
    serial: bool = False,
    max_lag: int | None = None,
    n_resamples: int = DEFAULT_RESAMPLES,
    data: Table | None = None,
    nan_policy: NanPolicy = "omit",
    rng: Seed = None,
    backend: Backend | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> IndependenceResult:
    """Test whether x and y are independent, and find where they are not.

    Without `given` or `serial`, the p-value is exact. There is nothing to tune.

    Parameters
    ----------
    x, y
        One or several columns each, of numbers, booleans, dates or categories: arrays, lists,
        series or frames or, with `data`, names or Polars expressions.
    given
        Confounders, of the same kinds. If they are discrete and their cells are filled, the test
        is exact within the cells. Otherwise x and y are regressed on them, and the p-value comes
        from a formula. A date brings its weekday and season.
    strata
        Groups, such as batches, sites or subjects. Rows are permuted only within them, so
        differences between groups do not count as dependence.
    serial
        The rows are consecutive times of stationary series, which may be autocorrelated.
    max_lag
        With `serial`, also look for dependence between rows up to this far apart, either way.
        By default 10, or n // 40 if that is less.
    n_resamples
        Permutations to compare with. The smallest possible p-value is 1 / (1 + n_resamples).
        A series of n rows has at most n - 1. The regression test needs none, and ignores it.
    data, nan_policy, rng, backend, workers, progress
        As in `wit`.

    References
    ----------
    .. [1] Y. Ren, H. Zhang, Y. Xia, J. Guan and S. Zhou, "Multi-Level Wavelet Mapping Correlation
       for Statistical Dependence Measurement: Methodology and Performance".
    .. [2] R. D. Shah and J. Peters (2020), "The hardness of conditional independence testing and
       the generalised covariance measure", Ann. Statist. 48(3), 1514-1538.
    .. [3] C. Cinelli and C. Hazlett (2020), "Making sense of sensitivity: extending omitted
       variable bias", J. R. Stat. Soc. B 82(1), 39-67.

    Examples
    --------
    >>> import mwmc
    >>> cars = mwmc.datasets.auto_mpg()
    >>> mwmc.independence_test("acceleration", "mpg", data=cars, rng=0).pvalue
    0.001
    """
    n_resamples, seed = checked_resamples(n_resamples), seed_from(rng)
    if isinstance(given, list | tuple) and not given:  # as in a loop over subsets
        given = None
    check_serial(serial, max_lag, given is not None or strata is not None)
    roles: dict[Role, object] = {"x": x, "y": y, "given": given, "strata": strata}
    roles = {role: part for role, part in roles.items() if role in XY or part is not None}
    sample = read_sample(roles, data, nan_policy, backend, groups=["strata"])
    lags = lag_reach(max_lag, sample.n) if serial else None
    size = max(sample.n * len(sample.names("x") + sample.names("y")) // 2, n_resamples)
    with running(sample.variables["x"][0].values, size, workers, progress) as execution:
        return examine(sample, lags, n_resamples, seed, execution)


def examine(
    sample: Sample, lags: int | None, n_resamples: int, seed: int, execution: Execution
) -> IndependenceResult:
    """`independence_test` on a sample that has been read. `lags` is None unless it is serial."""
    require_few_components(sample)
    x, y = sample.variables["x"], sample.variables["y"]
    given, strata = sample.variables.get("given", ()), sample.variables.get("strata", ())
    choice = choose(given, strata, lags)
    (answer,) = answers(choice, [x, y], [(0, 1)], n_resamples, seed, execution)
    outcome = answer.outcome
    null = outcome.statistics[1:] if outcome else np.empty(0)
    return IndependenceResult(
        statistic=answer.statistic,
        pvalue=answer.pvalue,
        **provenance(sample, seed),
        coefficient=answer.coefficient,
        pvalue_interval=answer.pvalue_interval,
        null_distribution=null,
        method=answer.method,
        allowance=answer.allowance,
        lag=outcome.lag if outcome else 0,
        strata=sample.names("strata"),
        n_resamples=len(null),
        max_lag=lags or 0,
        testable=answer.testable,
        robustness_value=answer.robustness_value,
        _wavelet_pairs=outcome.wavelet_pairs if outcome else None,
        _tail=answer.tail,
        _study=Study.of(x, y, given, strata),
        _preview=(preview(x, consecutive=bool(lags)), preview(y, consecutive=bool(lags))),
    )
