"""From a table and what is known of it to numbered nodes."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from ..._core.arrays import Array, to_host
from ..._core.graphs import Knowledge, Pair
from ..._core.groups import cells
from ..._inputs.backends import Backend
from ..._inputs.columns import Column
from ..._inputs.sample import NanPolicy, Sample, complete_rows, missing_rows
from ..._inputs.variables import HasColumns, read_variable

Arrows: TypeAlias = Iterable[Sequence[str]] | HasColumns
Tiers: TypeAlias = Iterable[str | Iterable[str]]

# The tests without conditioning alone take half an hour at this many.
MOST_NODES = 1000
# Columns with this many rows a value are copies if they group the rows alike, in whatever order.
ROWS_A_GROUP = 5


def read_nodes(table: Mapping[str, object]) -> list[Column]:
    if not 2 <= len(table) <= MOST_NODES:
        raise ValueError(
            f"data has {len(table):,} columns, and discover takes from 2 to {MOST_NODES:,}; "
            "give a table with a column for each variable and a row for each observation"
        )
    columns = []
    for name, source in table.items():
        column, *others = read_variable(name, source)
        if others:
            raise ValueError(f"{name} has several columns, but a node is one; name each of them")
        columns.append(replace(column, name=name))
    return columns


def complete_nodes(columns: list[Column], nan_policy: NanPolicy, backend: Backend | None) -> Sample:
    """One sparse column can cost all the rows, so the error for too few rows names it."""
    gaps = {c.name: to_host(mask).sum() for c in columns if (mask := missing_rows(c)) is not None}
    worst = f", of which {max(gaps, key=gaps.__getitem__)} has most gaps," if gaps else ""
    return complete_rows({"data": columns}, nan_policy, backend, f"the columns of data{worst}")


def by_content(columns: Sequence[Column]) -> tuple[list[Column], list[int]]:
    """The columns in an order that their values decide, and the first copy of each in it."""
    keys = {column.name: (_information(column), _digest(column.values)) for column in columns}
    ordered = sorted(columns, key=lambda column: (keys[column.name], column.name))
    first: dict[bytes, int] = {}
    return ordered, [first.setdefault(keys[c.name][0], j) for j, c in enumerate(ordered)]


def _information(column: Column) -> bytes:
    """The same for columns of which one is a monotone function or a relabelling of the other."""
    distinct, ranks = np.unique(to_host(column.values), return_inverse=True)
    if len(distinct) == 1:  # a constant holds no information, and so is no one's copy
        return column.name.encode()
    if column.kind == "nominal" or len(distinct) * ROWS_A_GROUP <= len(ranks):
        return _digest(cells([ranks]))
    return min(_digest(ranks), _digest(len(distinct) - 1 - ranks))


def _digest(values: Array) -> bytes:
    return hashlib.sha256(to_host(values).tobytes()).digest()


def read_knowledge(
    names: Sequence[str], required: Arrows | None, forbidden: Arrows | None, tiers: Tiers | None
) -> Knowledge:
    arrows = _arrows("required", required, names), _arrows("forbidden", forbidden, names)
    return Knowledge.of(names, *arrows, _tiers(tiers, names))


def _arrows(role: str, arrows: Arrows | None, names: Sequence[str]) -> list[Pair]:
    if arrows is None:
        return []
    found = []
    for arrow in _listed(role, _rows(arrows) if hasattr(arrows, "columns") else arrows):
        listed = [] if isinstance(arrow, str | Set) else _listed(role, arrow)
        ends = _numbers(role, listed, names) if len(listed) == 2 else []
        if len(set(ends)) != 2:
            raise ValueError(
                f'{role} must hold pairs of two different columns, as in [("cause", "effect")], '
                f"not {arrow!r}"
            )
        found.append((ends[0], ends[1]))
    return found


def _rows(frame: Any) -> object:
    import narwhals.stable.v2 as nw

    return nw.from_native(frame).lazy().collect().rows()


def _tiers(tiers: Tiers | None, names: Sequence[str]) -> dict[int, int]:
    if isinstance(tiers, Set):
        raise TypeError("tiers is a set, which has no order; give a list, earliest first")
    found: dict[int, int] = {}
    for tier, members in enumerate([] if tiers is None else _listed("tiers", tiers)):
        listed = [members] if isinstance(members, str | int) else _listed("tiers", members)
        for node in _numbers("tiers", listed, names):
            if found.setdefault(node, tier) != tier:
                raise ValueError(f"tiers has {names[node]!r} in two tiers; keep it in one")
    return found


def _listed(role: str, items: object) -> list[object]:
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        raise TypeError(f"{role} must be a list of lists of column names, but has {items!r}")
    return list(items)


def _numbers(role: str, wanted: Sequence[object], names: Sequence[str]) -> list[int]:
    from ..._inputs.frames import require_columns  # arrays need no frame library

    texts = [str(name) for name in wanted]
    require_columns(role, texts, names)
    return [names.index(text) for text in texts]
