"""Series and frames of Polars, pandas and Arrow, and variables named in them."""

import difflib
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import get_pandas, get_polars, get_pyarrow

from .columns import Column
from .objects import nominal_column, object_column, ordered_column
from .roles import Role
from .variables import read_values, spread


def read_series_or_frame(name: str, variable: object, as_labels: bool) -> list[Column] | None:
    """None if `variable` is neither."""
    if is_reference(variable):
        raise TypeError(
            f"{name} names a column or is an expression; pass the table that holds it as data="
        )
    wrapped = wrap(variable)
    if isinstance(wrapped, nw.LazyFrame):
        wrapped = wrapped.collect()
    if isinstance(wrapped, nw.Series):
        label = name if wrapped.name in (None, "") else str(wrapped.name)
        return [_read_series(label, wrapped, as_labels)]
    if isinstance(wrapped, nw.DataFrame):
        names = wrapped.columns
        return [_read_series(str(name), wrapped.get_column(name), as_labels) for name in names]
    return None


def wrap(native: Any) -> object:
    pandas, arrow = get_pandas(), get_pyarrow()
    if pandas and isinstance(native, pandas.Index | pandas.api.extensions.ExtensionArray):
        native = pandas.Series(native)
    if arrow and isinstance(native, arrow.Array):
        native = arrow.chunked_array([native])
    if pandas and isinstance(native, pandas.DataFrame) and native.columns.has_duplicates:
        repeated = native.columns[native.columns.duplicated()][0]
        raise ValueError(f"two columns are named {repeated!r}; give each a name of its own")
    return nw.from_native(native, allow_series=True, pass_through=True)


def _read_series(name: str, series: nw.Series[Any], as_labels: bool) -> Column:
    dtype = series.dtype
    if dtype in (nw.Categorical, nw.Enum):
        if nw.is_ordered_categorical(series):
            return ordered_column(name, series.to_list(), series.cat.get_categories().to_list())
        return nominal_column(name, series.to_list())
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    in_numpy = dtype.is_numeric() or dtype in (nw.Boolean, nw.Date, nw.Datetime, nw.Duration)
    if not in_numpy or dtype in (nw.Decimal, nw.Int128, nw.UInt128):
        return (nominal_column if as_labels else object_column)(name, series.to_list())
    if not series.null_count():
        return read_values(name, series.to_numpy())
    # Converting with the nulls in place would round large integers through float64.
    present = read_values(name, series.drop_nulls().to_numpy())
    return spread(present, np.asarray(series.is_null().to_numpy(), dtype=bool))


def is_reference(variable: object) -> bool:
    """Whether this is a column's name or a Polars expression."""
    return isinstance(variable, str) or _is_expression(variable)


def _is_expression(variable: object) -> bool:
    polars = get_polars()
    return polars is not None and isinstance(variable, polars.Expr)


def look_up(variables: Mapping[Role, object], data: object) -> dict[Role, object]:
    """Replace each name, expression or list of them by those columns of `data`."""
    table = data if isinstance(data, Mapping) else wrap(data)
    if not isinstance(table, Mapping | nw.DataFrame | nw.LazyFrame):
        raise TypeError(f"data must be a frame or a dict of columns, not {type(data).__name__}")
    known = list(table) if isinstance(table, Mapping) else table.collect_schema().names()
    wanted: dict[Role, list[Any]] = {}
    for role, variable in variables.items():
        if parts := _references(variable, known):
            wanted[role] = parts
            require_columns(role, [part for part in parts if not _is_expression(part)], known)
    references = [part for parts in wanted.values() for part in parts]
    if any(map(_is_expression, references)):
        return {**variables, **_evaluate(wanted, table, known)}
    if isinstance(table, nw.LazyFrame):
        # One collection for all variables: a lazy query need not repeat its row order.
        table = table.select(nw.nth(*sorted(set(map(known.index, references))))).collect()

    def column(name: Any) -> object:
        return table[name] if isinstance(table, Mapping) else table.get_column(name).to_native()

    return {**variables, **{role: {n: column(n) for n in names} for role, names in wanted.items()}}


def _references(variable: Any, known: list[Any]) -> list[Any]:
    """The names and expressions that `variable` lists; none if it is data."""
    if isinstance(variable, int) or is_reference(variable):
        return [variable]
    if isinstance(variable, list | tuple) and all(map(is_reference, variable)):
        return list(variable)
    # A slice of pandas' columns, or a list of their numbers.
    listing = isinstance(variable, list | tuple) or type(variable).__name__.endswith("Index")
    if listing and len(variable) <= len(known) and all(np.isscalar(v) for v in variable):
        return list(variable) if len(set(variable) & set(known)) == len(variable) else []
    return []


def require_columns(role: str, names: Sequence[Hashable], known: Sequence[Hashable]) -> None:
    for name in names:
        if name not in known:
            by_case = {str(column).lower(): column for column in known}
            near = difflib.get_close_matches(str(name).lower(), by_case, n=1)
            listed = ", ".join(map(repr, known[:12])) + (", ..." if len(known) > 12 else "")
            hint = f"did you mean {by_case[near[0]]!r}?" if near else f"the columns are {listed}"
            raise ValueError(f"{role}: there is no column {name!r}; {hint}")


def _evaluate(wanted: Mapping[Role, list[Any]], table: Any, known: list[Any]) -> dict[Role, object]:
    import polars as pl

    if isinstance(table, nw.DataFrame) and not table.implementation.is_polars():
        # Other columns stay behind: Polars needs pyarrow to take over pandas' text.
        parts = [part for parts in wanted.values() for part in parts]
        if not any(p.meta.has_multiple_outputs() for p in parts if _is_expression(p)):
            used = {n for p in parts for n in (p.meta.root_names() if _is_expression(p) else [p])}
            known = [name for name in known if name in used]
            table = table.select(known)
    source = table if isinstance(table, Mapping) else table.to_native()
    query = source if isinstance(source, pl.LazyFrame) else pl.DataFrame(source).lazy()
    # By position, since Polars would read a name such as "^a.*$" as a pattern.
    structs = [
        pl.struct(p if _is_expression(p) else pl.nth(known.index(p)) for p in parts).alias(role)
        for role, parts in wanted.items()
    ]
    try:
        found = query.select(structs)
        return {
            role: series.struct.unnest()
            for role, series in zip(wanted, found.collect(), strict=True)
        }
    except pl.exceptions.PolarsError as error:
        raise ValueError(f"an expression failed on data: {str(error).splitlines()[0]}") from error
