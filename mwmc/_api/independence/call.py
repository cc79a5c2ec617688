"""The test to use."""

from collections.abc import Sequence

import numpy as np

from ..._core.arrays import Indices, to_device
from ..._core.execution import Execution
from ..._core.groups import cells, filled_cells
from ..._core.messages import Message, Option
from ..._core.nulls.permutation.ranking import COMBINED_TIE
from ..._core.nulls.pvalues import exceedances, pvalue, pvalue_interval
from ..._core.omnibus.permuted import Exchange, Outcome, permutation_test
from ..._core.omnibus.variables import Binned
from ..._inputs.backends import Backend
from ..._inputs.columns import Column, as_arrays, preview
from ..._inputs.options import Seed, flag, seed_from, whole_number
from ..._inputs.roles import XY, Role
from ..._inputs.running import running
from ..._inputs.sample import NanPolicy, Sample, read_sample
from ..._inputs.variables import Table, Variable
from ..results import provenance
from .result import LARGE_ALLOWANCE, IndependenceResult, Method

DEFAULT_RESAMPLES = 999
# Every statistic of every permutation is held until they are ranked: about 4 GB at this many.
MOST_RESAMPLES = 10**7
# A numeric column counts once, and a categorical one once for each category.
MOST_COMPONENTS = 1000
MOST_COMPONENT_PAIRS = 250_000
MOST_LAGS = 500
# By default, lags reach this far, or a fortieth of the series if that is less.
DEFAULT_LAGS = 10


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
        from a formula; if that fits badly and their values repeat, the exact test takes over.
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
        A series of n rows has at most n - 1, and the regression test takes none.
    data, nan_policy, rng, backend, workers, progress
        As in `wit`.

    Examples
    --------
    >>> import mwmc
    >>> cars = mwmc.datasets.auto_mpg()
    >>> mwmc.independence_test("acceleration", "mpg", data=cars, rng=0).pvalue
    0.001
    """
    n_resamples, seed = whole_number("n_resamples", n_resamples, 1, MOST_RESAMPLES), seed_from(rng)
    if isinstance(given, list | tuple) and not given:  # as in a loop over subsets
        given = None
    if flag("serial", serial) and (given is not None or strata is not None):
        raise ValueError(
            Message(
                Option("serial", True),
                " does not combine with given or strata: no test here holds its level on "
                "conditioned series. Test each group's series, or residuals from a time series "
                "model",
            )
        )
    if max_lag is not None and not serial:
        raise ValueError(Message(Option("max_lag"), " needs ", Option("serial", True)))
    roles: dict[Role, object] = {"x": x, "y": y, "given": given, "strata": strata}
    roles = {role: part for role, part in roles.items() if role in XY or part is not None}
    sample = read_sample(roles, data, nan_policy, backend, groups=["strata"])
    lags = _lags(max_lag, sample.n) if serial else None
    size = max(sample.n * len(sample.names("x") + sample.names("y")) // 2, n_resamples)
    with running(sample.variables["x"][0].values, size, workers, progress) as execution:
        return examine(sample, lags, n_resamples, seed, execution)


def examine(
    sample: Sample,
    lags: int | None,
    n_resamples: int,
    seed: int,
    execution: Execution,
    strata: Indices | None = None,
) -> IndependenceResult:
    """`independence_test` on a sample that has been read.

    `lags` is None unless it is serial, and `strata` unless the cells are already chosen.
    """
    _require_few_components(sample)
    x, y = sample.variables["x"], sample.variables["y"]
    given, groups = sample.variables.get("given", ()), sample.variables.get("strata", ())
    strata = exact_strata(given, groups) if strata is None else strata
    outcome: Outcome | None = None
    method: Method
    if given and strata is None:
        _require_default(n_resamples)
        statistic, p, coefficient, allowance = _by_regression(sample)
        if (ties := rescuing_ties(allowance, (*given, *groups))) is not None:
            return examine(sample, lags, n_resamples, seed, execution, ties)
        method, n_resamples, interval, null = "regression", 0, (p, p), np.empty(0)
    else:
        method = "stratified" if strata is not None else "permutation" if lags is None else "serial"
        of_x, of_y = _binned(x, y, execution)
        generator, exchange = np.random.default_rng(seed), Exchange(strata, lags)
        outcome = permutation_test(of_x, of_y, exchange, n_resamples, generator, execution)
        statistic, null = float(outcome.statistics[0]), outcome.statistics[1:]
        count, n_resamples = exceedances(outcome.statistics, COMBINED_TIE), len(null)
        p, interval = pvalue(count, n_resamples), pvalue_interval(count, n_resamples)
        coefficient, allowance = outcome.wavelet_pairs.coefficient(outcome.lag), 0.0
    return IndependenceResult(
        statistic=statistic,
        pvalue=p,
        **provenance(sample, seed),
        coefficient=coefficient,
        pvalue_interval=interval,
        null_distribution=null,
        method=method,
        allowance=allowance,
        lag=outcome.lag if outcome else 0,
        strata=sample.names("strata"),
        n_resamples=n_resamples,
        max_lag=lags or 0,
        _wavelet_pairs=outcome.wavelet_pairs if outcome else None,
        _preview=(preview(x, consecutive=bool(lags)), preview(y, consecutive=bool(lags))),
    )


def exact_strata(given: Sequence[Column], groups: Sequence[Column]) -> Indices | None:
    """The cells to permute within; None if there are none, or `given` needs a regression."""
    if given:
        discrete = [c.kind != "numeric" for c in given] + [True] * len(groups)
        return filled_cells([c.values for c in (*given, *groups)], discrete)
    if not groups:
        return None
    strata = cells([column.values for column in groups])
    if strata.max() + 1 == len(strata):
        raise ValueError(
            "strata has a different value in every row, so nothing can be permuted; pass a "
            "continuous variable as given"
        )
    return strata


def rescuing_ties(allowance: float, given: Sequence[Column]) -> Indices | None:
    """Cells of equal confounders, if they are filled and the regression has lost its power.

    Permuting within them changes no fit, so choosing them this way keeps the test exact.
    """
    if allowance <= LARGE_ALLOWANCE:
        return None
    return filled_cells([column.values for column in given], [True] * len(given))


def _binned(
    x: Sequence[Column], y: Sequence[Column], execution: Execution
) -> tuple[list[Binned], list[Binned]]:
    def binned(placed: tuple[int, Column]) -> Binned:
        index, column = placed
        return Binned.of(column.values, column.kind == "nominal", index)

    found = list(execution.for_sorting(x[0].values).map(binned, [*enumerate(x), *enumerate(y)]))
    return found[: len(x)], found[len(x) :]


def _by_regression(sample: Sample) -> tuple[float, float, float, float]:
    from ..._core import conditional

    z = list(sample.variables["given"])
    if groups := sample.variables.get("strata"):
        codes = cells([column.values for column in groups])
        labels = tuple(map(str, range(codes.max() + 1)))
        z.append(Column("strata", to_device(codes, z[0].values), kind="nominal", labels=labels))
    confounders = conditional.prepare(*as_arrays(z))
    fits = [conditional.fit(*as_arrays(sample.variables[role]), confounders) for role in XY]
    evidence = conditional.compare(fits[0], fits[1], confounders)
    return evidence.statistic, evidence.pvalue, evidence.coefficient, evidence.allowance


def _require_default(n_resamples: int) -> None:
    if n_resamples != DEFAULT_RESAMPLES:
        raise ValueError(
            Message(
                Option("n_resamples"),
                " does not apply: given is not discrete with filled cells, so the p-value comes "
                "from a formula, which resolves it far below 0.001. Leave it out",
            )
        )


def _lags(max_lag: int | None, n: int) -> int:
    if max_lag is None:
        return min(DEFAULT_LAGS, n // 40)
    return whole_number("max_lag", max_lag, 0, min(MOST_LAGS, n // 4))


def _require_few_components(sample: Sample) -> None:
    counts = {}
    for role in XY:
        columns = sample.variables[role]
        counts[role] = sum(len(c.labels) if c.kind == "nominal" else 1 for c in columns)
        if counts[role] > MOST_COMPONENTS:
            name = columns[0].name if len(columns) == 1 else role
            raise ValueError(
                f"{name} has {counts[role]:,} columns and categories, and the limit is "
                f"{MOST_COMPONENTS:,}; merge rare categories, or take principal components"
            )
    if counts["x"] * counts["y"] > MOST_COMPONENT_PAIRS:
        raise ValueError(
            f"x has {counts['x']} columns and categories and y has {counts['y']}, and their "
            f"product is limited to {MOST_COMPONENT_PAIRS:,}; merge rare categories, or take "
            "principal components"
        )
