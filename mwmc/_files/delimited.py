"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import polars as pl

from .._core.messages import Message, Option
from .._inputs.numbers import MARKS, NUMBER, DecimalMark, proven_marks
from .._inputs.spellings import is_missing
from .body import Body, name_columns
from .encodings import as_utf8
from .layout import PREVIEW_ROWS, Layout, find_layout
from .request import Request, find_columns

SEPARATORS = ",;\t| "
# The separator is detected from at most these lines and bytes, since CleverCSV is slow on more.
DIALECT_LINES, DIALECT_BYTES = 60, 200_000
# CleverCSV's time grows with the square of a word's length, and gene sequences are long.
LONG_WORD = re.compile(r"\w{50,}")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
INTEGER = re.compile(r"[+-]?\d+")
# An integer of this many digits always fits in 64 bits.
INT64_DIGITS = 18


@dataclass(frozen=True)
class Dialect:
    """With `padded`, spaces after a separator belong to no field."""

    separator: str
    escape: str | None
    padded: bool = False


def read_delimited(content: bytes, request: Request) -> Body:
    content = as_utf8(content, request.encoding)
    dialect = _dialect(content, request)
    preview_size = PREVIEW_ROWS + (request.skip_rows or 0)
    numbered = list(islice(_rows(content, dialect), preview_size))
    preview = [[cell.strip() for cell in row] for _, row in numbered]
    layout = find_layout(preview, request)
    rows = [row for row in preview[layout.start :] if len(row) == len(layout.names)]
    heads = [[row[j] for row in rows] for j in range(len(layout.names))]
    columns = None
    if not dialect.padded and not dialect.escape and dialect.separator.isascii():
        lines_above = numbered[layout.start][0] - 1
        columns = _by_polars(content, dialect.separator, lines_above, heads, layout, request)
    cells = name_columns(columns or _row_by_row(content, dialect, layout), layout)
    return replace(cells, separator=dialect.separator, marks=_marks_of_first_rows(heads))


def _marks_of_first_rows(heads: Sequence[Sequence[str]]) -> frozenset[DecimalMark]:
    def proves(cells: Sequence[str], mark: DecimalMark) -> bool:
        return _apparent_type([c for c in cells if not is_missing(c)], mark, Request()).is_float()

    return frozenset(mark for mark in MARKS if any(proves(cells, mark) for cells in heads))


def _dialect(content: bytes, request: Request) -> Dialect:
    import clevercsv

    start = LONG_WORD.sub("x", content[:DIALECT_BYTES].decode(errors="ignore")).replace("\0", "")
    lines = start.splitlines()[request.skip_rows :]
    lines = [line for line in lines if line.strip()][:DIALECT_LINES]
    separators = [request.separator] if request.separator else list(SEPARATORS)
    try:
        found = clevercsv.Detector().detect("\n".join(lines), delimiters=separators)
    except clevercsv.Error as error:
        raise ValueError(f"the file is not a table of text ({error})") from None
    if found is None and not request.separator:
        raise ValueError(
            Message("the separator is not clear; name it, as in ", Option("separator", ";"))
        )
    # With one column there is no separator, and any that does not occur will do.
    separator = request.separator or (found and found.delimiter) or "\t"
    escape = "\\" if found and found.escapechar == "\\" and '\\"' in "".join(lines) else None
    if separator == " ":
        # Between single spaces, an empty field is a gap. Columns that are lined up have none.
        rows = list(csv.reader(lines, delimiter=" "))
        rows = rows[(len(rows) - 1) // 2 : -1] or rows
        aligned = len(set(map(len, rows))) > 1 or all("" in row for row in rows)
        return Dialect(separator, escape, aligned)
    spaced = re.compile(re.escape(separator) + ' +"')
    return Dialect(separator, escape, any(map(spaced.search, lines)))


def _rows(content: bytes, dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    reader = csv.reader(
        io.TextIOWrapper(io.BytesIO(content), encoding="utf-8"),
        delimiter=dialect.separator,
        escapechar=dialect.escape,
        skipinitialspace=dialect.padded or dialect.separator != " ",
        strict=not dialect.padded,
    )
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"line {line} has a quotation mark without its pair ({error}); correct it"
        ) from None


def _by_polars(
    content: bytes,
    separator: str,
    lines: int,
    heads: Sequence[Sequence[str]],
    layout: Layout,
    request: Request,
) -> list[pl.Series] | None:
    """The columns, of the types that the first rows suggest; None if the rows are irregular."""
    if re.search(rb"\r[^\n]", content[:DIALECT_BYTES]):
        return None
    # A point anywhere could group thousands, and Polars would take it for a decimal one.
    commas = request.decimal == "," or (request.decimal is None and separator != ",")
    mark: DecimalMark = "," if commas and b"." not in content else "."
    types = [_apparent_type(cells, mark, request) for cells in heads]
    for name in find_columns("categorical", request.categorical, layout.names):
        types[layout.names.index(name)] = pl.String()  # 1.1 and 1.10 may be two codes
    for schema in (types, [pl.String()] * len(types)):
        with suppress(pl.exceptions.PolarsError):
            return pl.read_csv(
                content,
                has_header=False,
                skip_lines=lines,
                separator=separator,
                schema={f"column_{j + 1}": dtype for j, dtype in enumerate(schema)},
                null_values=["NA"],
                decimal_comma=mark == "," and separator != ",",
            ).get_columns()
    return None


def _apparent_type(cells: Sequence[str], mark: DecimalMark, request: Request) -> pl.DataType:
    """The type for Polars to parse, from a column's first cells: text unless they are certain."""
    present = [cell for cell in cells if cell not in ("", "NA")]
    if not present:
        return pl.String()
    if all(map(INTEGER.fullmatch, present)):
        # Longer ones are typed later, from text, since a float would round them.
        return pl.Int64() if max(map(len, present)) <= INT64_DIGITS else pl.String()
    if request.date_format is None and all(map(ISO_DATE.fullmatch, present)):
        return pl.Date()
    if not all(NUMBER.fullmatch(cell.replace(mark, ".")) for cell in present):
        return pl.String()
    if request.decimal:
        return pl.Float64() if request.decimal == mark else pl.String()
    one_mark = mark == "." or not any("." in cell for cell in present)
    certain = one_mark and any(mark in proven_marks([cell]) for cell in present)
    return pl.Float64() if certain else pl.String()


def _row_by_row(content: bytes, dialect: Dialect, layout: Layout) -> list[pl.Series]:
    """Slower than Polars, but it takes short rows and odd quoting, and knows the line at fault."""
    width, rows = len(layout.names), []
    for line, row in islice(_rows(content, dialect), layout.start, None):
        # Between runs of spaces, nothing shows which field a short row lacks.
        lost = dialect.separator == " " and any(row) and len(row) < width
        if lost or "".join(row[width:]).strip():
            raise ValueError(
                Message(
                    f"line {line} has {len(row)} fields where the header has {width}; put "
                    f"quotation marks around text that holds {dialect.separator!r}, or pass ",
                    Option("separator", ...),
                    " or ",
                    Option("skip_rows", ...),
                    " if the table was misjudged",
                )
            )
        rows.append(row[:width] + [""] * (width - len(row)))
    return [pl.Series(column, dtype=pl.String) for column in zip(*rows, strict=True)]
