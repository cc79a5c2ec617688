"""Running the test that `choice` has picked, for pairs of variables."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from math import exp, log10
from typing import Literal, TypeAlias

import numpy as np

from .._core.arrays import Floats, Indices, to_host
from .._core.execution import Execution
from .._core.nulls.permutation.ranking import COMBINED_TIE
from .._core.nulls.pvalues import exceedances, pvalue, pvalue_interval
from .._core.omnibus.permuted import Exchange, Outcome, permutation_test
from .._core.omnibus.variables import Binned
from .._core.units.clusters import Clusters, cluster_evidence
from .._core.units.features import Lines
from .._core.units.jackknife import Evidence
from .._core.units.panels import have_memory, is_sorted, stretches
from .._core.units.series import Alignment, Series, series_evidence
from .._inputs.columns import Column, as_arrays
from .choice import FEWEST_CLUSTERS, Choice, Stratified, as_factor, clusters_of, varies
from .deferred import Deferred

Method: TypeAlias = Literal["permutation", "stratified", "serial", "regression", "cluster"]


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
