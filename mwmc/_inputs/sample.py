"""Several variables as one sample: equal lengths, complete rows, one device."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from typing import Literal, TypeAlias, get_args

from .._core.arrays import BoolArray, namespace, to_device, to_host
from .._core.bases.ties import tied
from .._core.groups import by_appearance
from .._core.messages import Message, Phrase
from .backends import Backend, mover
from .columns import FEWEST_ROWS, Column
from .options import one_of
from .roles import Role
from .tables import look_up
from .variables import read_variable

NanPolicy: TypeAlias = Literal["omit", "raise"]

MOST_ROWS = 2**31 - 1  # a row number and a rank share one int64


@dataclass(frozen=True)
class Sample:
    """Columns by role, without missing values. A nominal column's codes follow first appearance.

    If rows were dropped, `kept` marks the others, and `gaps` counts each column's missing values.
    """

    variables: Mapping[Role, tuple[Column, ...]]
    n: int
    n_dropped: int
    kept: BoolArray | None = None
    gaps: Mapping[str, int] = field(default_factory=dict)

    def names(self, role: Role) -> tuple[str, ...]:
        return tuple(column.name for column in self.variables.get(role, ()))


def check_reading(nan_policy: NanPolicy, backend: Backend | None) -> None:
    one_of("nan_policy", nan_policy, get_args(NanPolicy))
    one_of("backend", backend, (None, *get_args(Backend)))


def read_sample(
    variables: Mapping[Role, object],
    data: object,
    nan_policy: NanPolicy,
    backend: Backend | None,
    groups: Collection[Role] = (),
) -> Sample:
    """Read the variables by role. In the roles listed in `groups`, text is only ever a label."""
    check_reading(nan_policy, backend)
    if data is not None:
        variables = {**variables, **look_up(variables, data)}
    read = {role: read_variable(role, part, role in groups) for role, part in variables.items()}
    return complete_rows(read, nan_policy, backend)


def complete_rows(
    read: Mapping[Role, list[Column]],
    nan_policy: NanPolicy,
    backend: Backend | None,
    subject: str | None = None,
) -> Sample:
    """Drop or refuse the incomplete rows. If too few remain, the error is about `subject`."""
    total = common_length(read)
    move = mover(backend, [column.values for columns in read.values() for column in columns])
    gaps = {
        (role, j): move(mask)
        for role, columns in read.items()
        for j, column in enumerate(columns)
        if (mask := missing_rows(column)) is not None
    }
    if gaps and nan_policy == "raise":
        (role, j), mask = next(iter(gaps.items()))
        raise ValueError(
            f"{read[role][j].name} is missing in row {_first(mask)} (counted from 0); fill it in, "
            'or drop such rows with nan_policy="omit"'
        )
    keep = ~reduce(or_, gaps.values()) if gaps else None
    n = total if keep is None else int(namespace(keep).count_nonzero(keep))
    counts = {
        read[role][j].name: int(namespace(m).count_nonzero(m)) for (role, j), m in gaps.items()
    }
    if n < FEWEST_ROWS:
        names = subject or ", ".join(read)
        dropped = f" once {total - n} with missing values are dropped" if n < total else ""
        raise ValueError(
            Message(
                f"{names} have {n} complete rows{dropped}; at least {FEWEST_ROWS} are needed",
                f" ({missing_in(counts)})"
                if n < total
                else Phrase(" (names of columns need their table, as data=)"),
            )
        )

    def complete(column: Column) -> Column:
        values = move(column.values) if keep is None else move(column.values)[keep]
        values = tied(values)
        if values is column.values and column.missing is None:
            return column
        kept = replace(column, values=values, missing=None)
        return _recoded(kept) if column.kind == "nominal" and keep is not None else kept

    columns = {role: tuple(map(complete, columns)) for role, columns in read.items()}
    return Sample(columns, n, total - n, keep, counts)


def missing_in(gaps: Mapping[str, int]) -> str:
    """The few columns that miss most rows, in words."""
    (name, count), *others = sorted(gaps.items(), key=lambda gap: -gap[1])[:3]
    return ", ".join([f"{name} is missing in {count:,}", *(f"{a} in {k:,}" for a, k in others)])


def common_length(read: Mapping[Role, list[Column]]) -> int:
    for role, columns in read.items():
        if not columns:
            raise ValueError(f"{role} has no columns")
    first, *others = (column for columns in read.values() for column in columns)
    total = int(first.values.shape[0])
    for other in others:
        if other.values.shape[0] != total:
            raise ValueError(
                f"{first.name} has {total} rows but {other.name} has {other.values.shape[0]}; "
                "each row must be one observation of every variable"
            )
    if total > MOST_ROWS:
        raise ValueError(f"{first.name} has {total:,} rows; the limit is {MOST_ROWS:,}")
    return total


def missing_rows(column: Column) -> BoolArray | None:
    """A mask of the rows that are null or NaN; None if there are none. Infinity is refused."""
    xp, values, missing = namespace(column.values), column.values, column.missing
    # NaN and infinity both show in the extremes, which take no memory to find.
    if values.shape[0] and not all(math.isfinite(float(end(values))) for end in (xp.min, xp.max)):
        infinite = xp.isinf(values) if missing is None else xp.isinf(values) & ~missing
        if bool(xp.any(infinite)):
            raise ValueError(
                Message(
                    f"{column.name} is infinite in row {_first(infinite)} (counted from 0); "
                    "replace it by a finite value, or by ",
                    Phrase("NaN", "NA"),
                    " to drop the row",
                )
            )
        missing = xp.isnan(values) if missing is None else xp.isnan(values) | missing
    return missing if missing is not None and bool(xp.any(missing)) else None


def _first(mask: BoolArray) -> int:
    return int(namespace(mask).nonzero(mask)[0][0])


def _recoded(column: Column) -> Column:
    """Number the categories that remain as if the dropped rows had never been there."""
    codes = to_host(column.values)
    present, places = by_appearance(codes, len(column.labels))
    labels = tuple(column.labels[code] for code in present)
    return replace(column, values=to_device(places[codes], column.values), labels=labels)


def single_column(sample: Sample, role: Role, function: str) -> Column:
    """The role's only column, which must be numeric, ordered, or of at most two categories."""
    first, *others = sample.variables[role]
    if others:
        raise ValueError(
            f"{role} has {1 + len(others)} columns, but {function} takes one; "
            "independence_test takes vectors"
        )
    if first.kind == "nominal" and len(first.labels) > 2:
        raise ValueError(
            f"{first.name} holds categories without an order, such as {first.labels[0]!r}, but "
            f"{function} needs numbers or ordered categories; independence_test takes any"
        )
    return first
