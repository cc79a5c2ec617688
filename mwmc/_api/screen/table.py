"""A whole table as columns to screen."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..._core.arrays import ArrayT, as_ints, gather, to_host
from ..._core.messages import Message, message_of
from ..._inputs.backends import Backend, mover
from ..._inputs.columns import FEWEST_ROWS, Column
from ..._inputs.roles import Role
from ..._inputs.sample import NanPolicy, common_length, complete_rows, missing_rows
from ..._inputs.spellings import NEARLY_ALL
from ..._inputs.tables import look_up
from ..._inputs.variables import read_named, read_variable

# Over 32 categories share bins, and with more than this many the test has little power.
MOST_CATEGORIES = 1000


class ColumnsLeftOutWarning(UserWarning):
    """Some columns of a table could not be screened. The message names them, and says why."""


@dataclass(frozen=True)
class ScreenedTable:
    """Columns on one device, without the rows in which `given` is incomplete."""

    columns: list[Column]
    targets: list[Column]
    given: list[Column]


def read_roles(
    columns: Mapping[str, object], roles: Mapping[Role, object]
) -> tuple[dict[Role, list[Column]], set[str]]:
    """The target and the confounders, and the names of the table's columns that they take."""
    passed = {role: part for role, part in roles.items() if part is not None}
    for role, part in passed.items():
        if isinstance(part, list | tuple) and not part:
            raise ValueError(f"{role} has no columns; leave it out, or pass None")
    named = look_up(passed, columns)
    read = {role: read_variable(role, part) for role, part in (passed | named).items()}
    taken: set[str] = set()
    for role, found in read.items():
        # An array has no name but its role, so it is not the table's column of that name.
        names = {column.name for column in found if role in named or column.name != role}
        if shared := sorted(taken & names):
            raise ValueError(f"{shared[0]} is both the target and given; drop it from one of them")
        taken |= names
        for column in found:
            _require_values(column)
            _require_few_categories(column)
    return read, taken


def read_screened(
    columns: Mapping[str, object],
    roles: Mapping[Role, list[Column]],
    nan_policy: NanPolicy,
    backend: Backend | None,
) -> ScreenedTable:
    """Read `columns`, leaving out with one warning those that cannot be screened."""
    kept, faults = [], []
    for name, source in columns.items():
        try:
            read = read_named(name, source)
            for column in read:
                _require_few_categories(column)
        except (TypeError, ValueError) as error:
            faults.append(Message("\n- ", message_of(error)))
        else:
            kept += read
    if len(kept) < (1 if "target" in roles else 2):
        raise ValueError(
            Message("data has too few columns that can be screened to make a pair", *faults)
        )
    every: dict[Role, list[Column]] = {"data": kept, **roles}
    if (rows := common_length(every)) < FEWEST_ROWS:
        raise ValueError(f"data has {rows} rows; at least {FEWEST_ROWS} are needed")
    if nan_policy == "raise":
        complete_rows(every, nan_policy, backend)
    table = _on_device(every, backend)
    if faults:
        heading = f"{len(faults)} of the columns cannot be screened, and are left out:"
        warnings.warn(Message(heading, *faults), ColumnsLeftOutWarning, stacklevel=3)
    return table


def _on_device(roles: Mapping[Role, list[Column]], backend: Backend | None) -> ScreenedTable:
    first = roles["data"][0].values
    move = mover(backend, [column.values for columns in roles.values() for column in columns])
    # Only a gap in `given` drops a row, so row numbers take the place of the data.
    numbered: dict[Role, list[Column]] = {"data": [Column("data", move(np.arange(first.shape[0])))]}
    if "given" in roles:
        numbered["given"] = roles["given"]
    sample = complete_rows(numbered, "omit", backend)
    rows = as_ints(sample.variables["data"][0].values)

    def kept(array: ArrayT) -> ArrayT:
        return gather(move(array), rows) if sample.n_dropped else move(array)

    def placed(column: Column) -> Column:
        missing = missing_rows(column)
        missing = None if missing is None else kept(missing)
        return replace(column, values=kept(column.values), missing=missing)

    columns, targets = list(map(placed, roles["data"])), list(map(placed, roles.get("target", [])))
    return ScreenedTable(columns, targets, list(sample.variables.get("given", ())))


def _require_values(column: Column) -> None:
    missing = missing_rows(column)
    present = column.values.shape[0] - (
        0 if missing is None else np.count_nonzero(to_host(missing))
    )
    if present < FEWEST_ROWS:
        raise ValueError(f"{column.name} has {present} values; at least {FEWEST_ROWS} are needed")


def _require_few_categories(column: Column) -> None:
    if column.kind != "nominal":
        return
    count = len(column.labels)
    present = column.values.shape[0] - (0 if column.missing is None else np.sum(column.missing))
    if count > MOST_CATEGORIES:
        raise ValueError(
            f"{column.name} has {count:,} categories, and the limit is {MOST_CATEGORIES:,}; merge "
            "rare ones"
        )
    if count > FEWEST_ROWS and count >= NEARLY_ALL * present:
        raise ValueError(
            f"{column.name} has a category of its own in nearly every row, such as "
            f"{column.labels[0]!r}; merge them, or convert them to numbers"
        )
