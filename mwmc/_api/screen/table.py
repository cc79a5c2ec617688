"""A whole table as columns to screen."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import numpy as np

from ..._core.arrays import Array, ArrayT, BoolArray, as_floats, as_ints, gather, namespace, to_host
from ..._core.bases.ties import tied
from ..._core.messages import Message, message_of
from ..._inputs.backends import Backend, mover
from ..._inputs.columns import FEWEST_ROWS, Column
from ..._inputs.roles import Role
from ..._inputs.sample import NanPolicy, Sample, common_length, complete_rows, missing_rows
from ..._inputs.sparse import is_sparse_vector
from ..._inputs.spellings import NEARLY_ALL
from ..._inputs.tables import look_up
from ..._inputs.variables import read_named, read_variable
from ..independence.notes import repeats_note
from .lazy import Lazy
from .samples import Held

# A sparse column and its name.
_Unread: TypeAlias = tuple[str, object]

# Two such columns have a table of a million cells.
MOST_CATEGORIES = 1000
# In these roles, text is only ever a label.
_GROUPS = ("strata", "cluster")


class ColumnsLeftOutWarning(UserWarning):
    """Some columns of a table could not be screened. The message names them, and says why."""


@dataclass(frozen=True)
class ScreenedTable:
    """Columns on one device, without the rows in which a column that is `held` is incomplete.

    Attributes
    ----------
    columns
        Those to be screened, and then so many `targets`. A sparse one is made dense for each use.
    held
        What the pairs are tested given, by role.
    """

    columns: Lazy[Column]
    targets: int
    held: Held
    sparse: bool


def read_roles(
    columns: Mapping[str, object], roles: Mapping[Role, object]
) -> tuple[dict[Role, list[Column]], set[str]]:
    """The target, the confounders and so on, and the names of the columns that they take."""
    passed = {role: part for role, part in roles.items() if part is not None}
    for role, part in passed.items():
        if isinstance(part, list | tuple) and not part:
            raise ValueError(f"{role} has no columns; leave it out, or pass None")
    named = look_up(passed, columns)
    read = {
        role: read_variable(role, part, role in _GROUPS) for role, part in (passed | named).items()
    }
    # An array has no name but its role, so it is not the table's column of that name.
    names = {
        role: {column.name for column in found if role in named or column.name != role}
        for role, found in read.items()
    }
    for role, found in read.items():
        if role != "target" and (shared := sorted(names[role] & names.get("target", set()))):
            raise ValueError(f"{shared[0]} is both the target and {role}; drop it from one of them")
        for column in found:
            _require_values(column)
            if role not in _GROUPS:
                _require_few_categories(column)
    return read, set().union(*names.values())


def read_screened(
    sources: Mapping[str, object],
    roles: Mapping[Role, list[Column]],
    nan_policy: NanPolicy,
    backend: Backend | None,
) -> ScreenedTable:
    """Read the columns, leaving out with one warning those that cannot be screened."""
    kept, faults = _readable(sources)
    targets = roles.get("target", [])
    if len(kept) < (1 if targets else 2):
        raise ValueError(
            Message("data has too few columns that can be screened to make a pair", *faults)
        )
    first = _read(kept[0])
    if (n := common_length({"data": [first], **roles})) < FEWEST_ROWS:
        raise ValueError(f"data has {n} rows; at least {FEWEST_ROWS} are needed")
    every = [*kept, *(column for columns in roles.values() for column in columns)]
    move = mover(backend, [each.values for each in every if isinstance(each, Column)])
    # Only a gap in a column that is held drops a row, so row numbers take the place of the data.
    held = dict(roles)
    held.pop("target", None)
    sample = complete_rows(
        {"data": [Column("data", move(np.arange(n)))], **held}, nan_policy, backend
    )
    rows = as_ints(sample.variables["data"][0].values)

    def at_rows(array: ArrayT) -> ArrayT:
        return gather(move(array), rows) if sample.n_dropped else move(array)

    def placed(source: Column | _Unread) -> Column:
        column = _read(source)
        common_length({"data": [first, column]})
        if (missing := missing_rows(column)) is not None:
            if nan_policy == "raise":
                complete_rows({"data": [column]}, nan_policy, backend)
            missing = at_rows(missing)
            missing = missing if to_host(missing).any() else None
        return replace(column, values=_tied(at_rows(column.values), missing), missing=missing)

    def maker(source: Column | _Unread) -> Callable[[], Column]:
        column = placed(source)  # any error comes now
        return (lambda: column) if isinstance(source, Column) else partial(placed, source)

    table = ScreenedTable(
        Lazy(map(maker, [*kept, *targets])),
        len(targets),
        {role: sample.variables[role] for role in held},
        sparse=not all(isinstance(each, Column) for each in kept),
    )
    if faults:
        heading = f"{len(faults)} of the columns cannot be screened, and are left out:"
        warnings.warn(Message(heading, *faults), ColumnsLeftOutWarning, stacklevel=5)
    if not table.sparse and "cluster" not in held:
        complete = tuple(column for column in table.columns if column.missing is None)
        every_row = Sample({"x": complete[:-1], "y": complete[-1:]}, sample.n, 0)
        if len(complete) > 1 and (note := repeats_note(every_row)):
            warnings.warn(note, stacklevel=5)
    return table


def _readable(sources: Mapping[str, object]) -> tuple[list[Column | _Unread], list[Message]]:
    """The columns that can be screened, and why each of the others cannot."""
    kept, faults = list[Column | _Unread](), []
    for name, source in sources.items():
        try:
            read = read_named(name, source)
            for column in read:
                _require_few_categories(column)
        except (TypeError, ValueError) as error:
            faults.append(Message("\n- ", message_of(error)))
        else:
            kept += [(name, source)] if is_sparse_vector(source) else read
    return kept, faults


def _tied(values: Array, missing: BoolArray | None) -> Array:
    """As in `complete_rows`. Missing rows take a value that is present, and so play no part."""
    if missing is None:
        return tied(values)
    xp = namespace(values)
    if bool(xp.all(missing)) or not xp.isdtype(values.dtype, "real floating"):
        return values
    floats = as_floats(values)
    return tied(xp.where(missing, floats[~missing][0], floats))


def _read(source: Column | _Unread) -> Column:
    return source if isinstance(source, Column) else read_named(*source)[0]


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
