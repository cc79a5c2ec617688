"""CSV, TSV and their relatives."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, takewhile

import numpy as np
import polars as pl

from .._core.messages import Message, Option
from .._inputs.numbers import DecimalMark, proven_marks
from .body import Body, named_body
from .dialects import PREVIEW_SIZE, Dialect, find_dialect, rows_of
from .kinds import Row
from .layout import Layout, find_layout
from .request import Request, find_columns

# A table has too few words to tell code pages apart, so Windows-1252 is the only one tried.
ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", "utf_16_le", "utf_16_be"]
# Whole columns, with a line end after each cell. An integer of 18 digits always fits in 64 bits.
INTEGERS = re.compile(r"(-?[0-9]{1,18}\n)+")
DECIMALS = {mark: re.compile(rf"(-?[0-9]+([{mark}][0-9]+)?([eE][+-]?[0-9]+)?\n)+") for mark in ".,"}
ISO_DATES = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2}\n)+")


def read_delimited(content: bytes, request: Request) -> Body:
    content = _as_utf8(content, request.encoding)
    dialect, preview, _ = find_dialect(content, request)
    layout = find_layout(preview, request)
    width = len(layout.names)
    first_rows = [row for row in preview[layout.start :] if any(row)]
    # A point anywhere could group thousands, and Polars would take it for a decimal one.
    commas = request.decimal == "," or (request.decimal is None and dialect.separator != ",")
    mark: DecimalMark = "," if commas and b"." not in content else "."
    # In a short file there is time to type every column from the rows that prove to be data.
    typical = [row for row in first_rows if len(row) == width and len(content) > PREVIEW_SIZE]
    types = _plain_types(typical, mark, layout, request)
    columns = _by_polars(content, dialect, layout, types, mark, request)
    if columns is None:
        columns = _row_by_row(content, dialect, layout, request)
    rows = layout.start + 1 + np.arange(len(columns[0]))
    body = named_body(columns, layout.names, rows)
    marks = frozenset([mark] * (pl.Float64 in types))
    body = replace(body, separator=dialect.separator, marks=marks)
    if all(len(row) >= width for row in first_rows[: len(first_rows) // 2 + 1]):
        ending = reversed(content[-PREVIEW_SIZE:].splitlines()[1:])
        separator = dialect.separator.encode()
        short = list(takewhile(lambda line: line.count(separator) < width - 1, ending))
        if short and not any(
            line.count(b'"') % 2 for line in short
        ):  # or a field has several lines
            return replace(body, short_from=int(rows[-1]) + 1 - len(short))
    return body


def _as_utf8(content: bytes, encoding: str | None) -> bytes:
    advice = Message("name its encoding, as in ", Option("encoding", "cp1251"))
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff").encode()
        except UnicodeError as error:
            raise ValueError(
                Message(f"the file is not {encoding} text ({error}); ", advice)
            ) from None
    if content.isascii() and not _starts_with_nul(content, "ascii"):
        return content
    from charset_normalizer import from_bytes

    if not (found := from_bytes(content, cp_isolation=ENCODINGS, threshold=math.inf)):
        raise ValueError(
            Message("the file is in no format that mwmc reads; if it is text, ", advice)
        )
    # Its scores are made for prose, and would read some tables in UTF-8 as Windows-1252.
    best = min(
        found,
        key=lambda match: (
            _starts_with_nul(content, match.encoding),
            ENCODINGS.index(match.encoding),
        ),
    )
    return content if best.encoding == "utf_8" and not best.bom else str(best).encode()


def _starts_with_nul(content: bytes, encoding: str) -> bool:
    return "\0" in content[:4].decode(encoding, "ignore")[:2]


def _plain_types(
    rows: Sequence[Row], mark: DecimalMark, layout: Layout, request: Request
) -> list[pl.DataType]:
    """The types that Polars may parse, since the first rows leave no doubt of them."""

    def plain_type(cells: Sequence[str]) -> pl.DataType:
        present = [cell for cell in cells if cell not in ("", "NA")]
        text = "\n".join([*present, ""])
        if request.date_format:  # which may spell a whole number, as %Y%m%d does
            return pl.String()
        if INTEGERS.fullmatch(text):
            return pl.Int64()
        if ISO_DATES.fullmatch(text):
            return pl.Date()
        plain = request.decimal in (None, mark) and DECIMALS[mark].fullmatch(text)
        proved = plain and any(mark in proven_marks([cell]) for cell in present)
        return pl.Float64() if proved else pl.String()

    types = list(map(plain_type, zip(*rows, strict=True))) or [pl.String()] * len(layout.names)
    known = {name: j for j, name in enumerate(layout.names)}
    for name in find_columns("categorical", request.categorical, layout.names, strict=False):
        types[known[name]] = pl.String()  # 1.1 and 1.10 may be two codes
    return types


def _by_polars(
    content: bytes,
    dialect: Dialect,
    layout: Layout,
    types: Sequence[pl.DataType],
    mark: DecimalMark,
    request: Request,
) -> list[pl.Series] | None:
    """The columns, of these types where every cell fits; None if the rows are irregular."""
    odd = dialect.padded or dialect.escaped or not dialect.separator.isascii() or request.rows
    if odd or re.search(rb"\r[^\n]", content[:PREVIEW_SIZE]):
        return None
    above = islice(rows_of(content, dialect), layout.start)
    schema = {f"column_{j + 1}": dtype for j, dtype in enumerate(types)}

    def read(schema: dict[str, pl.DataType]) -> pl.DataFrame:
        return pl.read_csv(
            content,
            has_header=False,
            skip_lines=lines,
            separator=dialect.separator,
            schema=schema,
            null_values=["NA"],
            decimal_comma=mark == "," and dialect.separator != ",",
        )

    lines = sum(1 + "".join(row).count("\n") for row in above)
    with suppress(pl.exceptions.PolarsError):
        return read(schema).get_columns()
    with suppress(pl.exceptions.PolarsError):
        text = read(dict.fromkeys(schema, pl.String()))
        pointed = text.select(pl.all().str.replace(",", ".")) if mark == "," else text
        pairs = zip(text, pointed.cast(pl.Schema(schema), strict=False), strict=True)
        return [cast if cast.count() == cells.count() else cells for cells, cast in pairs]
    return None


def _row_by_row(
    content: bytes, dialect: Dialect, layout: Layout, request: Request
) -> list[pl.Series]:
    """Slower than Polars, but it takes short rows and odd quoting, and knows the row at fault."""
    width, rows = len(layout.names), list[Row]()
    for number, row in islice(enumerate(rows_of(content, dialect), 1), layout.start, None):
        row = row if request.selects(number) else []
        # Between runs of spaces, nothing shows which field a short row lacks.
        lost = dialect.separator == " " and any(row) and len(row) < width
        if lost or "".join(row[width:]).strip():
            raise ValueError(
                Message(
                    f"row {number} has {len(row)} fields where the header has {width}; put "
                    f"quotation marks around text that holds {dialect.separator!r}, or pass ",
                    Option("rows", f"{layout.start + 1}-{number - 1}" if rows else ...),
                    " if the table ends above it, or ",
                    Option("separator", ...),
                    " or ",
                    Option("skip_rows", ...),
                    " if it was misjudged",
                )
            )
        rows.append(row[:width] + [""] * (width - len(row)))
    return [pl.Series(column, dtype=pl.String) for column in zip(*rows, strict=True)]
