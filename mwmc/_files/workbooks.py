"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import TypeAlias

import numpy as np
import polars as pl

from .._core.messages import Message, Option
from .._inputs.columns import LARGEST_EXACT_INTEGER
from .._inputs.numbers import MAYBE_THOUSANDS
from .body import Body, named_body
from .layout import PREVIEW_ROWS, find_layout
from .request import Request

Sheet: TypeAlias = Sequence[Sequence[object]]

OPEN_DOCUMENT = b"application/vnd.oasis.opendocument"


def read_workbook(content: bytes, request: Request) -> Body:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    merges = OPEN_DOCUMENT not in content[:100]  # calamine reads none there
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=merges)
            for name in (visible if request.sheet is None else [_named(book.sheet_names, request)])
        }
    except CalamineError as error:
        raise ValueError(f"the file is not a readable workbook ({error}); save it again") from None
    size = PREVIEW_ROWS + (request.skip_rows or 0)
    previews = {name: s.to_python(skip_empty_area=False, nrows=size) for name, s in sheets.items()}
    name = _sheet_with_the_table(previews)
    numbered = enumerate(previews[name], 1)
    preview = [list(map(_text, row)) if request.may_read(i) else [] for i, row in numbered]
    layout = find_layout(preview, request)
    rows = sheets[name].to_python(skip_empty_area=False)
    # A cell merged over several rows, such as a group's name, holds for each of them.
    for (top, left), (bottom, _) in sheets[name].merged_cell_ranges if merges else []:
        if top >= layout.start and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    numbers = [i for i in range(layout.start + 1, len(rows) + 1) if request.selects(i)]
    columns = zip(*(rows[i - 1] for i in numbers), strict=True)
    return named_body(list(map(_column, columns)), layout.names, np.array(numbers))


def _named(names: list[str], request: Request) -> str:
    choices = {str(i + 1): name for i, name in enumerate(names)}
    if isinstance(request.sheet, str):
        choices |= {name.casefold(): name for name in names}
    if (name := choices.get(str(request.sheet).casefold())) is None:
        listed = ", ".join(map(repr, names))
        raise ValueError(f"there is no sheet {request.sheet!r}; the sheets are {listed}")
    return name


def _sheet_with_the_table(previews: Mapping[str, Sheet]) -> str:
    """Sheets of notes have fewer than two rows with a number beside another cell."""

    def is_record(row: Sequence[object]) -> bool:
        filled = [cell for cell in row if cell != ""]
        return len(filled) > 1 and not all(isinstance(cell, str) for cell in filled)

    tables = [name for name, rows in previews.items() if sum(map(is_record, rows)) > 1]
    first, *others = tables or [name for name, rows in previews.items() if rows] or previews
    if others:
        raise ValueError(
            Message(
                f"the sheets {', '.join(map(repr, [first, *others]))} could each hold the table; "
                "choose one, as in ",
                Option("sheet", first),
            )
        )
    return first


def _column(cells: Sequence[object]) -> pl.Series:
    types = {type(cell) for cell in cells if cell != ""}
    if types not in ({float}, {timedelta}):
        return pl.Series(list(map(_text, cells)), dtype=pl.String)
    column = pl.Series([None if cell == "" else cell for cell in cells])
    if (
        types == {float}
        and (column % 1 == 0).all()
        and (column.abs() <= LARGEST_EXACT_INTEGER).all()
    ):
        return column.cast(pl.Int64)
    return column


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell).strip()
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps a stored 1.234 from being read later as thousands.
    return f"{text}0" if MAYBE_THOUSANDS.fullmatch(text) else text
