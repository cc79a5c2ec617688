"""The test to use."""

import warnings
from dataclasses import replace

import numpy as np

from ..._core.arrays import Indices, namespace, to_device, to_host
from ..._core.execution import Execution
from ..._core.units.series import Alignment
from ..._inputs.backends import Backend
from ..._inputs.columns import Column
from ..._inputs.devices import on_their_device
from ..._inputs.options import DEFAULT_RESAMPLES, Seed, seed_from
from ..._inputs.roles import XY, Role
from ..._inputs.running import running
from ..._inputs.sample import NanPolicy, Sample, read_sample
from ..._inputs.variables import Table, Variable
from ..answers import answers
from ..choice import choose
from ..results import provenance
from ..study import Study
from .notes import dropped_note, panel_note, repeats_note, require_variation
from .options import (
    check_serial,
    checked_resamples,
    lag_reach,
    require_few_components,
)
from .result import IndependenceResult


@on_their_device
def independence_test(
    x: Variable,
    y: Variable,
    *,
    given: Variable | None = None,
    strata: Variable | None = None,
    cluster: Variable | None = None,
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

    Without `given`, `cluster` or `serial`, the p-value is exact. There is nothing to tune.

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
        differences between groups do not count as dependence. If consecutive rows of a group are
        alike in both x and y, as in a panel, the groups are also taken as clusters.
    cluster
        Subjects, families or schools, at least 10. Rows may depend on each other in any way within
        one. x and y may vary within them, between them or both.
    serial
        The rows are consecutive, equally spaced times. Each series is tested against the other's
        past and present, given its own past, its trend and seasons, and the past of `given`.
    max_lag
        With `serial`, look for dependence between rows up to this far apart, either way.
        By default 10, or n // 20 if that is less.
    n_resamples
        Permutations to compare with. The smallest possible p-value is 1 / (1 + n_resamples).
        The tests whose p-value comes from a formula ignore it.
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
    check_serial(serial, max_lag, strata is not None or cluster is not None)
    roles: dict[Role, object] = {
        "x": x,
        "y": y,
        "given": given,
        "strata": strata,
        "cluster": cluster,
    }
    roles = {role: part for role, part in roles.items() if role in XY or part is not None}
    sample = read_sample(roles, data, nan_policy, backend, groups=["strata", "cluster"])
    lags = lag_reach(max_lag, sample.n) if serial else None
    size = max(sample.n * len(sample.names("x") + sample.names("y")) // 2, n_resamples)
    with (
        running(sample.variables["x"][0].values, size, workers, progress) as execution,
        execution.sharing_blas(),
    ):
        result = examine(sample, lags, n_resamples, seed, execution)
    if strata is not None and not result.testable:
        require_variation(sample, sample.variables["strata"])
    if repeats := None if serial or result.n_clusters else repeats_note(sample):
        warnings.warn(repeats, stacklevel=3)
    panel = panel_note(sample, result.n_clusters) if result.n_clusters and cluster is None else None
    return replace(result, notes=tuple(filter(None, (repeats, panel, dropped_note(sample)))))


def examine(
    sample: Sample, lags: int | None, n_resamples: int, seed: int, execution: Execution
) -> IndependenceResult:
    """`independence_test` on a sample that has been read. `lags` is None unless it is serial."""
    require_few_components(sample)
    x, y = sample.variables["x"], sample.variables["y"]
    given, strata = sample.variables.get("given", ()), sample.variables.get("strata", ())
    times = None if lags is None else _times(sample)
    choice = choose(given, strata, lags, sample.variables.get("cluster", ()), times)
    (answer,) = answers(choice, [x, y], [(0, 1)], n_resamples, seed, execution)
    outcome, aligned = answer.outcome, answer.alignment
    study = _aligned(sample, aligned) if aligned else Study.of(x, y, given, strata, answer.units)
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
        lag=aligned.lag if aligned else 0,
        lag_pvalues=answer.lag_pvalues,
        strata=sample.names("strata"),
        cluster=sample.names("cluster"),
        n_clusters=0 if answer.units is None else int(answer.units.max()) + 1,
        notes=(),
        n_resamples=len(null),
        max_lag=lags or 0,
        testable=answer.testable,
        robustness_value=answer.robustness_value,
        _wavelet_pairs=outcome.wavelet_pairs if outcome else None,
        _tail=answer.tail,
        _study=study,
    )


def _times(sample: Sample) -> Indices:
    """Each complete row's place among all rows, so that lags reach across the gaps."""
    return np.arange(sample.n) if sample.kept is None else np.flatnonzero(to_host(sample.kept))


def _aligned(sample: Sample, alignment: Alignment) -> Study:
    """The rows that the best lag pairs, given what the past predicts of them."""

    def at(role: Role, rows: Indices) -> list[Column]:
        columns = sample.variables[role]
        xp, places = namespace(columns[0].values), to_device(rows, columns[0].values)
        return [replace(column, values=xp.take(column.values, places)) for column in columns]

    past = [Column("the past", row) for row in namespace(alignment.fits).unstack(alignment.fits)]
    study = Study.of(at("x", alignment.x), at("y", alignment.y), past, units=alignment.units)
    return replace(study, spent=alignment.spent)
