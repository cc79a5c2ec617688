"""Which test answers "are x and y independent given z?".

`independence_test`, `screen`, `discover` and the adapters all come here, so that one query has one
p-value. The choice depends on the design and on z alone, which keeps the permutation tests exact.
The exception is strata that turn out to hold series, whose rows no test could permute.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

from .._core.arrays import Indices, namespace, to_device
from .._core.groups import Groups, cells, filled_cells
from .._core.messages import Message, Option
from .._core.omnibus.permuted import Exchange
from .._core.regression.confounders import Confounders, TooFewRowsError, prepare
from .._core.units.clusters import Clusters
from .._core.units.series import Series
from .._inputs.calendar import cycles
from .._inputs.columns import Column, as_arrays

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
