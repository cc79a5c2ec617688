"""Infer the types of the text columns: numbers, dates, booleans or labels."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress

import polars as pl

from .._core.messages import Message, Option
from .._inputs.spellings import NEARLY_ALL
from .body import Body
from .dates import date_columns, read_dates
from .kinds import Kind, is_gap, kind_of
from .labels import read_labels, read_text
from .numbers import Convention, rank_limits, settle_marks, under_each_mark
from .request import Request, as_list
from .stacks import CELL, COLUMN, VALUE, Remarks, Stack, by_column

# A column is parsed as numbers or dates only if many of this many evenly spaced cells look so.
SAMPLED_ROWS = 500
# Text is names or prose if it has more distinct values than this, and than this share of its cells.
FEW_LABELS, DISTINCT_SHARE = 10, 0.1


@dataclass
class Typing:
    """What became of the text columns, by name.

    `columns` holds the best reading of each, with nulls for any `strays`: the places of cells that
    are not of the column's type. `doubts` are errors, if the column is wanted.
    """

    columns: dict[str, pl.Series] = field(default_factory=dict)
    strays: dict[str, list[int]] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)

    def accept(
        self, cells: pl.DataFrame, columns: Sequence[pl.Series], notes: Remarks, doubts: Remarks
    ) -> None:
        """Take the columns in which nearly all cells have a value."""
        unread = cells.with_row_index("place").filter(VALUE.is_null(), CELL.is_not_null())
        places = by_column(unread.filter(~is_gap(CELL)), at=pl.col("place") % len(columns[0]))
        strays: dict[int, list[int]] = dict(places.iter_rows())
        for j, column in enumerate(columns):
            name, count = column.name, column.count()
            if count >= NEARLY_ALL * (count + len(strays.get(j, ()))):
                self.columns[name] = column
                self.strays |= {name: strays[j]} if j in strays else {}
                self.notes |= {name: notes[name]} if name in notes else {}
                self.doubts |= {name: doubts[name]} if name in doubts else {}


def type_columns(body: Body, categorical: Collection[str], request: Request) -> Typing:
    typing, missing = Typing(), as_list(request.missing)
    text = {column.name: column for column in body.frame if column.dtype == pl.String}

    def untyped(names: Iterable[str]) -> Stack | None:
        left = [text[name] for name in names if name in text and name not in typing.columns]
        return Stack.of(left, missing) if left else None

    def add(columns: Iterable[pl.Series]) -> None:
        typing.columns |= {column.name: column for column in columns}

    if not text:
        return typing
    like_dates, like_numbers, like_names = _likely(pl.DataFrame([*text.values()]), missing)
    if stack := untyped(categorical):
        add(stack.split(stack.cells["cell"]))
    if stack := untyped(text if request.date_format else like_dates):
        cells, doubts = read_dates(stack, request)
        typing.accept(cells, date_columns(stack, cells), {}, doubts)
    if stack := untyped(like_numbers):
        convention = Convention(request.decimal, body.separator, body.marks)
        cells, doubts = settle_marks(stack, under_each_mark(stack), convention)
        cells, notes = rank_limits(stack, cells)
        typing.accept(cells, _narrowed(stack, cells), notes, doubts)
    if stack := untyped(like_names):
        add(read_text(stack))
    if stack := untyped(text):
        columns, notes = read_labels(stack)
        add(columns)
        typing.notes |= notes
    return typing


def _likely(text: pl.DataFrame, missing: Sequence[str]) -> list[list[str]]:
    """The columns that may hold dates, those that may hold numbers, and those of names or prose."""
    sample = text[:: text.height // SAMPLED_ROWS + 1] if text.height > SAMPLED_ROWS else text
    stack, kind, count = Stack.of(sample.get_columns(), missing), pl.col("kind"), pl.col("len")
    distinct = stack.cells.group_by(COLUMN, CELL).len().with_columns(kind=kind_of(CELL))
    words, dates = ((count * (kind == of.value)).sum() for of in (Kind.WORD, Kind.DATE))
    numbers = (count * kind.is_in([Kind.NUMBER.value, Kind.AMOUNT.value])).sum()
    # A sample of a sparse column may be empty, and then says nothing against any type.
    found = by_column(
        distinct,
        dates=dates >= words + numbers,
        numbers=numbers >= words + dates,
        names=(pl.len() > FEW_LABELS) & (pl.len() > DISTINCT_SHARE * count.sum()),
    )
    return [list(compress(stack.names, likely)) for likely in found.drop("column")]


def _narrowed(stack: Stack, cells: pl.DataFrame) -> list[pl.Series]:
    """Columns that are written as integers stay exact, however long they are."""
    whole = pl.when(VALUE.is_not_null()).then(CELL.cast(pl.Int128, strict=False))
    cells = cells.with_columns(whole=whole)
    found = by_column(
        cells,
        exact=pl.col("whole").count() == VALUE.count(),
        short=pl.col("whole").cast(pl.Int64, strict=False).count() == VALUE.count(),
        empty=VALUE.count() == 0,
    )
    columns = zip(stack.split(cells["value"]), stack.split(cells["whole"]), strict=True)
    return [
        floats if empty or not exact else integers.cast(pl.Int64) if short else integers
        for (floats, integers), (_, exact, short, empty) in zip(columns, found.rows(), strict=True)
    ]


def stray_message(body: Body, column: pl.Series, places: list[int]) -> Message | None:
    """None for identifiers such as 207a among whole numbers, which are simply labels."""
    lettered = body.frame[column.name].gather(places).str.contains(r"^[0-9]+[a-zA-Z]$")
    if column.dtype.is_integer() and lettered.all() and len(places) > 1:
        return None
    dates, more = column.dtype.is_temporal(), len(places) - 1
    return Message(
        f"{column.name!r} is nearly all {'dates' if dates else 'numbers'}, but row "
        f"{body.rows[places[0]]} holds {body.frame[column.name][places[0]].strip()!r}"
        f"{f' (and {more:,} more)' * (more > 0)}; correct it, or pass ",
        Option("missing", ...),
        Message(", ", Option("date_format", ...)) if dates else "",
        " or ",
        Option("categorical", ...),
    )
