"""A table's columns: all of them by name, or those that the arguments refer to.

Frame libraries are imported only for frames and expressions.
"""

from collections import Counter
from collections.abc import Hashable, Mapping
from math import prod
from operator import length_hint
from typing import TYPE_CHECKING, cast

import numpy as np

from .._core.arrays import Array
from .names import column_places, is_expression, references
from .roles import Role
from .sparse import AnnotatedMatrix, is_annotated, is_sparse, is_sparse_vector, sparse_columns
from .variables import stays_on_device

if TYPE_CHECKING:
    import polars as pl

    from .frames import Frame


def named_columns(data: object) -> dict[str, object]:
    """The columns of a frame, a dict or a matrix, unread. A matrix's are named by number.

    Those of a sparse matrix stay sparse. Of an AnnData, these are the columns of `X`.
    """
    if is_annotated(data):
        return annotated_columns(data)[0]
    if isinstance(data, np.ndarray) and data.dtype.names:
        return {name: data[name] for name in data.dtype.names}
    if isinstance(data, list | tuple):
        data = np.array(data, dtype=object)
    if isinstance(data, np.ndarray) or stays_on_device(data) or is_sparse(data):
        if data.ndim != 2:
            raise ValueError(
                f"data has shape {data.shape}; give a matrix with a row for each observation and "
                "a column for each variable"
            )
        if is_sparse(data):
            return {str(j): column for j, column in enumerate(sparse_columns(data))}
        matrix = cast(Array, np.asarray(data) if isinstance(data, np.matrix) else data)
        return {str(j): matrix[:, j] for j in range(data.shape[1])}
    if not isinstance(data, Mapping):
        from .frames import as_frame, native_columns

        data = native_columns(as_frame(data, "a frame, a dict of columns or a matrix"))
    columns = {str(name): column for name, column in data.items()}
    if len(columns) < len(data):
        raise ValueError("data has columns whose names read the same; give each a name of its own")
    return columns


def annotated_columns(data: AnnotatedMatrix) -> tuple[dict[str, object], dict[str, object]]:
    """The columns of `X`, and those of `obs`. A name in both becomes var.NAME and obs.NAME."""
    if getattr(data, "isbacked", False):
        raise ValueError("data is backed by a file; load it with its method to_memory()")
    if data.X is None:
        raise ValueError("data has no X; set that to the layer that is to be tested")
    names, annotations = list(map(str, data.var_names)), named_columns(data.obs)
    if len(set(names)) < len(names):
        raise ValueError(
            f"two columns are named {Counter(names).most_common(1)[0][0]!r}; give each a name of "
            "its own, as the method var_names_make_unique() does"
        )
    both, columns = annotations.keys() & names, named_columns(data.X).values()
    return (
        {"var." * (name in both) + name: part for name, part in zip(names, columns, strict=True)},
        {"obs." * (name in both) + name: part for name, part in annotations.items()},
    )


def look_up(variables: Mapping[Role, object], data: object) -> dict[Role, object]:
    """The columns of `data` for each variable that refers to some. The others are left out."""
    table, known, n_rows = _described(data)
    wanted: dict[Role, list[int | pl.Expr]] = {}
    for role, variable in variables.items():
        if parts := references(variable, known, n_rows):
            found = iter(column_places(role, [p for p in parts if not is_expression(p)], known))
            wanted[role] = [part if is_expression(part) else next(found) for part in parts]
    if not wanted:
        return {}
    if any(is_expression(part) for parts in wanted.values() for part in parts):
        from .expressions import evaluate

        return {**evaluate(wanted, table, known)}
    places = cast(dict[Role, list[int]], wanted)
    if isinstance(table, Mapping):
        columns = cast(Mapping[Hashable, object], table)
    else:
        from .frames import native_columns

        # One collection for all variables: a lazy query need not repeat its row order.
        columns = native_columns(table, sorted(set().union(*places.values())))
    return {role: {known[j]: columns[known[j]] for j in own} for role, own in places.items()}


def _described(data: object) -> tuple["Frame | Mapping[str, object]", list[Hashable], int | None]:
    """The table, the names of its columns, and its number of rows unless it is lazy."""
    if is_annotated(data):
        variables, annotations = annotated_columns(data)
        data = variables | annotations
    if isinstance(data, Mapping):
        first = next(iter(data.values()), ())
        rows = prod(first.shape) if is_sparse_vector(first) else length_hint(first)
        return data, list(data), rows or None
    from .frames import as_frame

    frame = as_frame(data, "a frame or a dict of columns")
    return frame, list(frame.collect_schema().names()), length_hint(frame) or None
