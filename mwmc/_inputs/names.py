"""Arguments that stand for columns of a table: names, numbers and Polars expressions."""

import difflib
import sys
from collections.abc import Collection, Hashable, Sequence
from datetime import date
from itertools import count
from typing import TYPE_CHECKING, TypeGuard, cast

import numpy as np

from .columns import FEWEST_ROWS

if TYPE_CHECKING:
    import polars as pl

_MOST_LEVELS = 16


def is_expression(variable: object) -> TypeGuard["pl.Expr"]:
    polars = sys.modules.get("polars")  # without it there can be none
    return polars is not None and isinstance(variable, polars.Expr)


def is_reference(variable: object) -> bool:
    """Whether this is a column's name or a Polars expression."""
    return isinstance(variable, str) or is_expression(variable)


def references(variable: object, known: Sequence[Hashable], n_rows: int | None) -> list[object]:
    """The names, numbers and expressions that `variable` lists; none if it is itself data.

    A list is data if it has an entry for each row, unless each entry names a different column.
    """
    if isinstance(variable, int | np.integer) or is_reference(variable):
        return [variable]
    if _is_label(variable, known):
        return [variable]
    # An Index is a slice of pandas' column names.
    if not isinstance(variable, list | tuple) and not type(variable).__name__.endswith("Index"):
        return []
    items = cast(Collection[object], variable)
    if len(items) <= len(known) and all(np.isscalar(i) or _is_label(i, known) for i in items):
        names = set(map(str, items))
        if len(names) == len(items) and names <= set(map(str, known)):
            return list(items)
    if all(map(is_reference, items)):
        is_data = len(items) == n_rows and not any(map(is_expression, items))
        return [] if is_data else list(items)
    too_short = len(items) < FEWEST_ROWS and all(
        isinstance(i, str | int | np.integer) for i in items
    )
    return list(items) if too_short else []


def _is_label(variable: object, known: Sequence[Hashable]) -> bool:
    """Whether it is a name of pandas that is no text: a tuple of header levels, a float, a date."""
    short_tuple = isinstance(variable, tuple) and len(variable) <= _MOST_LEVELS
    return (short_tuple or isinstance(variable, float | date)) and str(variable) in map(str, known)


def column_places(subject: str, names: Sequence[object], known: Sequence[Hashable]) -> list[int]:
    """Where each name stands in `known`. A number also finds the column that is spelled like it."""
    places: dict[object, int] = dict(zip(known, count()))

    def place(name: object) -> int:
        if name in places:
            return places[name]
        spelled = list(map(str, known))
        if str(name) not in spelled:
            raise ValueError(f"{subject}: there is no column {name!r}; {_hint(name, known)}")
        return spelled.index(str(name))

    return list(map(place, names))


def _hint(name: object, known: Sequence[Hashable]) -> str:
    by_case = {str(column).lower(): column for column in known}
    if near := difflib.get_close_matches(str(name).lower(), by_case, n=1):
        return f"did you mean {by_case[near[0]]!r}?"
    return f"the columns are {', '.join(map(repr, known[:12]))}{', ...' * (len(known) > 12)}"
