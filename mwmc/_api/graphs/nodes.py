"""From a table's columns to the numbered nodes of a search."""

import hashlib
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..._core.arrays import Array, namespace, to_host
from ..._core.groups import cells
from ..._inputs.backends import Backend
from ..._inputs.columns import Column
from ..._inputs.roles import Role
from ..._inputs.sample import NanPolicy, Sample, complete_rows, missing_rows
from ..independence.notes import dropped_note, repeats_note, require_variation
from ..tables import single_columns

# A search takes about an hour at this many.
MOST_NODES = 1000
# With this many rows for each value, a column is taken for group labels, whose order is arbitrary.
ROWS_A_GROUP = 5


def read_nodes(table: Mapping[str, object]) -> list[Column]:
    if not 2 <= len(table) <= MOST_NODES:
        raise ValueError(
            f"data has {len(table):,} columns, and discover takes from 2 to {MOST_NODES:,}; "
            "give a table with a column for each variable and a row for each observation"
        )
    return single_columns(table)


def complete_nodes(
    columns: list[Column],
    design: Mapping[Role, list[Column]],
    nan_policy: NanPolicy,
    backend: Backend | None,
) -> Sample:
    """One sparse column can cost all the rows, so the error for too few rows names it."""
    gaps = {c.name: to_host(mask).sum() for c in columns if (mask := missing_rows(c)) is not None}
    worst = f", of which {max(gaps, key=gaps.__getitem__)} has most gaps," if gaps else ""
    roles: dict[Role, list[Column]] = {"data": columns, **design}
    return complete_rows(roles, nan_policy, backend, f"the columns of data{worst}")


def copied(sample: Sample) -> Sample:
    """For tests that run on first use, by which time the caller may have changed the arrays."""
    variables = {
        role: tuple(replace(c, values=namespace(c.values).concat([c.values])) for c in own)
        for role, own in sample.variables.items()
    }
    return replace(sample, variables=variables)


def check_design(sample: Sample, role: Role) -> None:
    """Refuse a column of this role that no stratum can test, and warn of lost or repeated rows."""
    if strata := sample.variables.get("strata"):
        for column in sample.variables[role]:
            alone: dict[Role, tuple[Column, ...]] = {
                "x": (column,),
                "y": (column,),
                "strata": strata,
            }
            require_variation(replace(sample, variables=alone), strata)
    first, *others = (*sample.variables.get("target", ()), *sample.variables["data"])
    both = replace(sample, variables={"x": (first,), "y": tuple(others)})
    repeats = None if "cluster" in sample.variables else repeats_note(both)
    for note in filter(None, (dropped_note(sample), repeats)):
        warnings.warn(note, stacklevel=4)


def numbered_nodes(columns: Sequence[Column]) -> tuple[list[Column], list[int]]:
    """The columns sorted by a hash of their values, and for each the number of its first copy.

    The search then depends on neither the order nor the names of the columns.
    """
    keys = {column.name: (_copy_key(column), _digest(column.values)) for column in columns}
    ordered = sorted(columns, key=lambda column: (keys[column.name], column.name))
    first: dict[bytes, int] = {}
    return ordered, [first.setdefault(keys[c.name][0], j) for j, c in enumerate(ordered)]


def _copy_key(column: Column) -> bytes:
    """The same for columns of which one is a monotone function or a relabelling of the other."""
    distinct, ranks = np.unique(to_host(column.values), return_inverse=True)
    if len(distinct) == 1:  # constants are not copies of each other
        return column.name.encode()
    if column.kind == "nominal" or len(distinct) * ROWS_A_GROUP <= len(ranks):
        return _digest(cells([ranks]))
    return min(_digest(ranks), _digest(len(distinct) - 1 - ranks))


def _digest(values: Array) -> bytes:
    return hashlib.sha256(to_host(values).tobytes()).digest()
