"""Which test answers "are x and y independent given z?", and running it.

`independence_test`, `screen`, `discover` and the adapters all come here, so that one query has one
p-value. The choice depends on the design and on z alone, which keeps the permutation tests exact.
The exception is strata that turn out to hold series, whose rows no test could permute.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from math import exp, log10
from typing import Literal, TypeAlias

import numpy as np

from .._core.arrays import Floats, Indices, namespace, to_device, to_host
from .._core.execution import Execution
from .._core.groups import Groups, cells, filled_cells
from .._core.messages import Message, Option
from .._core.nulls.permutation.ranking import COMBINED_TIE
from .._core.nulls.pvalues import exceedances, pvalue, pvalue_interval
from .._core.omnibus.permuted import Exchange, Outcome, permutation_test
from .._core.omnibus.variables import Binned
from .._core.regression.confounders import Confounders, TooFewRowsError, prepare
from .._core.units.clusters import Clusters, cluster_evidence
from .._core.units.features import Lines
from .._core.units.jackknife import Evidence
from .._core.units.panels import have_memory, is_sorted, stretches
from .._core.units.series import Alignment, Series, series_evidence
from .._inputs.calendar import cycles
from .._inputs.columns import Column, as_arrays
from .deferred import Deferred

Method: TypeAlias = Literal["permutation", "stratified", "serial", "regression", "cluster"]

FEWEST_CLUSTERS = 10
# The rows of a series that must be left once it has been fitted to its past.
FEWEST_TIMES = 15


@dataclass(frozen=True)
class Stratified:
    """The test for rows that are independent `within` the strata, and what a panel needs."""

    within: Exchange | Confounders
    codes: Indices
    given: Sequence[Column]


# The permutation test, by the rows that it exchanges; the regression test, by its z; or a design.
Choice: TypeAlias = Exchange | Confounders | Stratified | Clusters | Series


@dataclass(frozen=True)
class Answer:
    """The fields of `IndependenceResult` that a test fills in, and a permutation test's outcome.

    `units` holds each row's cluster, and `alignment` the rows of series at their best lag.
    """

    method: Method
    statistic: float
    pvalue: float
    pvalue_interval: tuple[float, float]
    coefficient: float
    testable: bool
    allowance: float = 0.0
    robustness_value: float | None = None
    outcome: Outcome | None = None
    tail: Deferred[float] | None = None
    units: Indices | None = None
    alignment: Alignment | None = None
    lag_pvalues: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def tail_pvalue(self) -> float:
        """`pvalue`, or the `tail` that a formula gives where no resample reached the statistic."""
        return min(self.pvalue, self.tail()) if self.tail else self.pvalue


def choose(
    given: Sequence[Column],
    strata: Sequence[Column] = (),
    lags: int | None = None,
    cluster: Sequence[Column] = (),
    times: Indices | None = None,
) -> Choice:
    """Permute within the cells of z if it is discrete and they are filled, and else regress.

    The columns are complete. Constant confounders play no part. Series have `lags` and `times`.

    Raises
    ------
    TooFewRowsError
        If the rows or the clusters are too few.
    """
    given = [column for column in given if varies(column)]
    if lags is not None and times is not None:
        return _series(given, lags, times)
    if cluster:
        codes = cells([column.values for column in cluster])
        if (count := codes.max() + 1) < FEWEST_CLUSTERS:
            raise TooFewRowsError(
                Message(
                    f"too few clusters: {', '.join(c.name for c in cluster)} has {count}, "
                    f"and the test needs {FEWEST_CLUSTERS}. To compare rows within a few groups, "
                    "name them with ",
                    Option("strata", ...),
                )
            )
        return clusters_of(codes, given, strata, cluster[0])
    held = conditioning(given, strata)
    test = held if isinstance(held, Confounders) else Exchange(held)
    return Stratified(test, cells([c.values for c in strata]), given) if strata else test


def conditioning(
    given: Sequence[Column], strata: Sequence[Column] = ()
) -> Indices | Confounders | None:
    """How z is held fixed: as the codes of its cells, as a regression's columns, or not at all."""
    if given := [column for column in given if varies(column)]:
        discrete = [column.kind != "numeric" for column in given] + [True] * len(strata)
        filled = filled_cells([column.values for column in (*given, *strata)], discrete)
        return regression_on(given, strata) if filled is None else filled
    if not strata:
        return None
    codes = cells([column.values for column in strata])
    if codes.max() + 1 == len(codes):
        raise ValueError(
            "strata has a different value in every row, so nothing can be permuted; pass a "
            "continuous variable as given"
        )
    return codes


def _crossed(strata: Sequence[Column]) -> list[Column]:
    if not strata:
        return []
    return [as_factor(cells([column.values for column in strata]), strata[0])]


def as_factor(codes: Indices, like: Column) -> Column:
    labels = tuple(map(str, range(codes.max() + 1)))
    return Column("strata", to_device(codes, like.values), kind="nominal", labels=labels)


def clusters_of(
    codes: Indices, given: Sequence[Column], strata: Sequence[Column], like: Column
) -> Clusters:
    """Factors whose every category lies in one cluster are swept out, however many they have."""
    nested, others = list[Column](), list[Column]()
    for column in filter(varies, [*given, *_crossed(strata)]):
        inside = column.kind == "nominal" and (
            cells([column.values, codes]).max() == cells([column.values]).max()
        )
        (nested if inside else others).append(column)
    return Clusters(
        Groups.of([to_device(codes, like.values)]),
        regression_on(others) if others else None,
        Groups.of([column.values for column in nested]) if nested else None,
    )


def _series(given: Sequence[Column], lags: int, times: Indices) -> Series:
    series = Series(times, lags, regression_on(given) if given else None)
    if (count := len(series.fitted_rows)) < FEWEST_TIMES:
        raise TooFewRowsError(
            f"too few rows for a time series: {count} complete rows follow a complete row, and "
            f"the test needs {FEWEST_TIMES}"
        )
    return series


def regression_on(given: Sequence[Column], strata: Sequence[Column] = ()) -> Confounders:
    """z for the regression test. A date brings its weekday and season, if there are the rows."""
    z = [*given, *_crossed(strata)]
    if calendar := [cycle for column in given for cycle in cycles(column)]:
        with suppress(TooFewRowsError):
            return prepare(*as_arrays([*z, *calendar]))
    return prepare(*as_arrays(z))


def varies(column: Column) -> bool:
    return bool(namespace(column.values).any(column.values != column.values[0]))


def answers(
    choice: Choice,
    variables: Sequence[Sequence[Column]],
    pairs: Sequence[tuple[int, int]],
    n_resamples: int,
    seed: int,
    execution: Execution,
) -> Iterator[Answer]:
    """For each pair of places in `variables`. Only a permutation test takes resamples or a seed."""
    if isinstance(choice, Exchange):
        step = execution.portion(1 / max(len(pairs), 1))
        for x, y in pairs:
            yield _permuted(variables[x], variables[y], choice, n_resamples, seed, step)
        return
    if isinstance(choice, Stratified):
        yield from _stratified(choice, variables, pairs, n_resamples, seed, execution)
        return
    if isinstance(choice, Clusters):
        for evidence in cluster_evidence(_lines(variables, pairs), pairs, choice, execution):
            yield replace(_by_formula("cluster", evidence), units=choice.codes)
        return
    if isinstance(choice, Series):
        lines, step = _lines(variables, pairs), execution.portion(1 / max(len(pairs), 1))
        for x, y in pairs:
            evidence, alignment = series_evidence(lines[x], lines[y], choice, step)
            yield replace(_by_formula("serial", evidence), alignment=alignment)
        return
    from .._core.conditional.pairs import pair_evidence

    needed = {j: as_arrays(variables[j]) for j in sorted({j for pair in pairs for j in pair})}
    for found in pair_evidence(needed, pairs, choice, execution):
        p = found.pvalue
        yield Answer("regression", abs(log10(p)), pvalue_interval=(p, p), **asdict(found))


def _lines(
    variables: Sequence[Sequence[Column]], pairs: Sequence[tuple[int, int]]
) -> dict[int, Lines]:
    return {j: Lines.of(*as_arrays(variables[j])) for j in {j for pair in pairs for j in pair}}


def _by_formula(method: Method, found: Evidence) -> Answer:
    p = found.pvalue
    return Answer(
        method,
        abs(log10(p)),
        p,
        (p, p),
        found.coefficient,
        found.testable,
        lag_pvalues=found.lag_pvalues,
    )


def _stratified(
    choice: Stratified,
    variables: Sequence[Sequence[Column]],
    pairs: Sequence[tuple[int, int]],
    n_resamples: int,
    seed: int,
    execution: Execution,
) -> Iterator[Answer]:
    """Where both variables have a memory, the strata are taken as clusters.

    Long strata are cut into stretches, each with a mean of its own. That conditions on the rows'
    order, which misleads if the table was merely sorted, so then a finding needs both tests.
    """
    codes, lines = choice.codes, _lines(variables, pairs)
    z = linear_terms(choice.given, len(codes))
    panels = [(x, y) for x, y in pairs if have_memory(lines[x], lines[y], codes, z)]
    # The means of stretches would take away a variable by which the rows are sorted.
    in_order = {(x, y) for x, y in panels if is_sorted(lines[x], lines[y], codes)}

    def clustered(units: Indices, some: list[tuple[int, int]]) -> dict[tuple[int, int], Answer]:
        if not some or units.max() + 1 < FEWEST_CLUSTERS:
            return {}
        like = variables[some[0][0]][0]
        clusters = clusters_of(units, choice.given, [as_factor(units, like)], like)
        return dict(zip(some, answers(clusters, variables, some, 0, 0, Execution()), strict=True))

    units = stretches(codes) if panels else codes
    whole = clustered(codes, [p for p in panels if p in in_order or units.max() == codes.max()])
    cut = clustered(units, [p for p in panels if p not in in_order and p not in whole])
    others = [pair for pair in pairs if pair not in whole]
    usual = answers(choice.within, variables, others, n_resamples, seed, execution)
    for pair in pairs:
        answer = whole.get(pair) or next(usual)
        yield _weaker(cut[pair], answer) if pair in cut else answer


def linear_terms(given: Sequence[Column], n: int) -> Floats:
    """What a variable's memory within strata is adjusted for."""
    numbers = [column for column in given if column.kind != "nominal"]
    return to_host(Lines.of(*as_arrays(numbers)).rows) if numbers else np.empty((0, n))


def _weaker(clustered: Answer, usual: Answer) -> Answer:
    """The answer with the larger p-value, also below the floor of a permutation test."""
    if clustered.pvalue > usual.pvalue:
        return clustered
    tail = Deferred(lambda: max(clustered.pvalue, usual.tail_pvalue))
    return replace(usual, tail=tail, units=clustered.units)


def _permuted(
    x: Sequence[Column],
    y: Sequence[Column],
    exchange: Exchange,
    n_resamples: int,
    seed: int,
    execution: Execution,
) -> Answer:
    def binned(placed: tuple[int, Column]) -> Binned:
        index, column = placed
        return Binned.of(column.values, column.kind == "nominal", index)

    both = list(execution.for_sorting(x[0].values).map(binned, [*enumerate(x), *enumerate(y)]))
    rng, strata = np.random.default_rng(seed), exchange.strata
    outcome = permutation_test(
        both[: len(x)], both[len(x) :], exchange, n_resamples, rng, execution
    )
    count, draws = exceedances(outcome.statistics, COMBINED_TIE), len(outcome.statistics) - 1
    log_tail = outcome.log_tail
    tail = Deferred(lambda: max(exp(log_tail()), sys.float_info.min), x[0].values)
    return Answer(
        method="permutation" if strata is None else "stratified",
        statistic=float(outcome.statistics[0]),
        pvalue=pvalue(count, draws),
        pvalue_interval=pvalue_interval(count, draws),
        coefficient=outcome.wavelet_pairs.coefficient(),
        testable=strata is None or _vary_together(x, y, strata),
        outcome=outcome,
        tail=None if count else tail,
    )


def _vary_together(x: Sequence[Column], y: Sequence[Column], strata: Indices) -> bool:
    """Whether x and y both vary within some stratum, so that permuting there can show anything.

    It is also True if one of them is constant throughout, since a constant is truly independent.
    """
    member = np.empty(strata.max() + 1, dtype=np.int64)
    member[strata] = np.arange(len(strata))
    mixed = np.zeros((2, len(member)), dtype=bool)
    for flags, columns in zip(mixed, (x, y), strict=True):
        for values in (to_host(column.values) for column in columns):
            flags[strata[values != values[member][strata]]] = True
    return bool(mixed.all(axis=0).any()) or not (any(map(varies, x)) and any(map(varies, y)))
