"""Polars expressions, evaluated on any table."""

from collections.abc import Hashable, Mapping, Sequence

import narwhals.stable.v2 as nw
import polars as pl

from .frames import Frame
from .roles import Role
from .sparse import dense, is_sparse


def evaluate(
    wanted: Mapping[Role, Sequence[int | pl.Expr]],
    table: Frame | Mapping[str, object],
    known: Sequence[Hashable],
) -> dict[Role, pl.DataFrame]:
    """Each role's columns, from expressions and from places in `known`, in one query."""
    places = list(range(len(known)))
    every = [part for parts in wanted.values() for part in parts]
    if isinstance(table, nw.DataFrame) and not table.implementation.is_polars():
        # Unused columns stay behind, since Polars needs pyarrow to convert pandas' text.
        places = _used(every, known)
        table = table.select(nw.nth(*places)) if places else table.select()
    elif isinstance(table, Mapping) and any(map(is_sparse, table.values())):
        places, items = _used(every, known) or [0], list(table.items())
        used = (items[place] for place in places)
        table = {name: dense(column) if is_sparse(column) else column for name, column in used}
    source = table if isinstance(table, Mapping) else table.to_native()
    query = source if isinstance(source, pl.LazyFrame) else pl.DataFrame(source).lazy()
    structs = [
        pl.struct(pl.nth(places.index(p)) if isinstance(p, int) else p for p in parts).alias(role)
        for role, parts in wanted.items()
    ]
    try:
        found = query.select(structs).collect()
    except pl.exceptions.PolarsError as error:
        raise ValueError(f"an expression failed on data: {str(error).splitlines()[0]}") from error
    return {role: found[role].struct.unnest() for role in wanted}


def _used(parts: Sequence[int | pl.Expr], known: Sequence[Hashable]) -> list[int]:
    expressions = [part for part in parts if isinstance(part, pl.Expr)]
    if any(expression.meta.has_multiple_outputs() for expression in expressions):
        return list(range(len(known)))
    roots = {name for expression in expressions for name in expression.meta.root_names()}
    named = {part for part in parts if isinstance(part, int)}
    return [place for place, name in enumerate(known) if place in named or name in roots]
