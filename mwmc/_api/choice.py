"""Which test answers "are x and y independent given z?", and running it.

`independence_test`, `screen`, `discover` and the adapters all come here, so that one query has one
p-value. The choice depends on z alone, which keeps the permutation tests exact.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from math import exp, log10
from typing import Literal, TypeAlias

import numpy as np

from .._core.arrays import Indices, namespace, to_device, to_host
from .._core.execution import Execution
from .._core.groups import cells, filled_cells
from .._core.nulls.permutation.ranking import COMBINED_TIE
from .._core.nulls.pvalues import exceedances, pvalue, pvalue_interval
from .._core.omnibus.permuted import Exchange, Outcome, permutation_test
from .._core.omnibus.variables import Binned
from .._core.regression.confounders import Confounders, TooFewRowsError, prepare
from .._inputs.calendar import cycles
from .._inputs.columns import Column, as_arrays
from .deferred import Deferred

Method: TypeAlias = Literal["permutation", "stratified", "serial", "regression"]
# The permutation test, by the rows that it exchanges; or the regression test, by its z.
Choice: TypeAlias = Exchange | Confounders


@dataclass(frozen=True)
class Answer:
    """The fields of `IndependenceResult` that a test fills in, and a permutation test's outcome."""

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

    @property
    def tail_pvalue(self) -> float:
        """`pvalue`, or the `tail` that a formula gives where no resample reached the statistic."""
        return min(self.pvalue, self.tail()) if self.tail else self.pvalue


def choose(
    given: Sequence[Column], strata: Sequence[Column] = (), lags: int | None = None
) -> Choice:
    """Permute within the cells of z if it is discrete and they are filled, and else regress.

    The columns are complete. Constant confounders play no part.
    """
    given = [column for column in given if varies(column)]
    if given:
        discrete = [column.kind != "numeric" for column in given] + [True] * len(strata)
        filled = filled_cells([column.values for column in (*given, *strata)], discrete)
        return regression_on(given, strata) if filled is None else Exchange(filled)
    if not strata:
        return Exchange(lags=lags)
    codes = cells([column.values for column in strata])
    if codes.max() + 1 == len(codes):
        raise ValueError(
            "strata has a different value in every row, so nothing can be permuted; pass a "
            "continuous variable as given"
        )
    return Exchange(codes)


def regression_on(given: Sequence[Column], strata: Sequence[Column] = ()) -> Confounders:
    """z for the regression test. A date brings its weekday and season, if there are the rows."""
    z = list(given)
    if strata:
        codes = cells([column.values for column in strata])
        labels = tuple(map(str, range(codes.max() + 1)))
        z.append(Column("strata", to_device(codes, z[0].values), kind="nominal", labels=labels))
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
    """For each pair of places in `variables`. The regression test takes no resamples or seed."""
    if isinstance(choice, Exchange):
        step = execution.portion(1 / max(len(pairs), 1))
        for x, y in pairs:
            yield _permuted(variables[x], variables[y], choice, n_resamples, seed, step)
        return
    from .._core.conditional.pairs import pair_evidence

    needed = {j: as_arrays(variables[j]) for j in sorted({j for pair in pairs for j in pair})}
    for found in pair_evidence(needed, pairs, choice, execution):
        p = found.pvalue
        yield Answer("regression", abs(log10(p)), pvalue_interval=(p, p), **asdict(found))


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
    log_tail, floored = outcome.log_tail, not count and exchange.lags is None
    unstratified: Method = "permutation" if exchange.lags is None else "serial"
    return Answer(
        method=unstratified if strata is None else "stratified",
        statistic=float(outcome.statistics[0]),
        pvalue=pvalue(count, draws),
        pvalue_interval=pvalue_interval(count, draws),
        coefficient=outcome.wavelet_pairs.coefficient(outcome.lag),
        testable=strata is None or _vary_together(x, y, strata),
        outcome=outcome,
        tail=Deferred(lambda: max(exp(log_tail()), sys.float_info.min)) if floored else None,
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
