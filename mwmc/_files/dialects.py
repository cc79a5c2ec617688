"""The separator of a text file, and its rows."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import median_high
from typing import NamedTuple

from .._core.messages import Message, Option
from .kinds import Kind, Row, Sample, kinds_of, usual_kinds
from .layout import PREVIEW_ROWS, header_place
from .request import Request

# Of two that fit equally well, the earlier is the less likely to stand inside a value.
SEPARATORS = "\t;|,"
# Wide files have a shorter preview: at least this many rows, and then up to this many characters.
FEWEST_ROWS, PREVIEW_SIZE = 30, 100_000
# A separator for one column, which no text holds.
NO_SEPARATOR = "\x1f"
LONGEST_FIELD = 2**31 - 1


@dataclass(frozen=True)
class Dialect:
    """If `padded`, blanks after a separator belong to no field. If `escaped`, \\" is a quote."""

    separator: str
    padded: bool = False
    escaped: bool = False


class Split(NamedTuple):
    """The first rows under one dialect, stripped, and empty where the caller left them out."""

    dialect: Dialect
    preview: list[Row]
    error: ValueError | None = None  # which ended the preview

    def widths(self) -> list[int]:
        return [len(row) for row in self.preview if any(row) or len(row) > 1] or [1]

    def agreement(self) -> float:
        """The share of rows that have the usual number of fields, if that is more than one."""
        widths = self.widths()
        usual = median_high(widths[len(widths) // 2 : -1] or widths)
        return (usual > 1) * widths.count(usual) / len(widths)


def rows_of(content: bytes, dialect: Dialect) -> Iterator[list[str]]:
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8")
    if dialect.padded and dialect.separator == " ":
        lines = (line.replace("\t", " ").rstrip() + "\n" for line in lines)
    reader = csv.reader(
        lines,
        delimiter=dialect.separator,
        escapechar="\\" if dialect.escaped else None,
        skipinitialspace=dialect.padded,
        strict=not dialect.padded,
    )
    # The limit is the whole process's, and guards only against memory that the file already takes.
    line, limit = 1, csv.field_size_limit(LONGEST_FIELD)
    try:
        for row in reader:
            yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"line {line} has a quotation mark without its pair ({error}); correct it"
        ) from None
    finally:
        csv.field_size_limit(limit)


def find_dialect(content: bytes, request: Request) -> Split:
    """The separator that cuts most rows into equally many fields, and the header too."""
    start = content[:PREVIEW_SIZE].decode(errors="ignore")

    def best_of(separators: str) -> Split | None:
        splits = (_split(content, start, s, request) for s in separators if s in start)
        fitting = [split for split in splits if split.agreement()]
        best = max(fitting, key=lambda split: (not split.error, split.agreement()), default=None)
        return best if best and (best.error or _is_table(best, start)) else None

    # A space separates only where nothing else does.
    found = None if request.separator else best_of(SEPARATORS) or best_of(" ")
    found = found or _split(content, start, request.separator or NO_SEPARATOR, request)
    if found.error:
        raise found.error
    return found


def _split(content: bytes, start: str, separator: str, request: Request) -> Split:
    def split(padded: bool, escaped: bool) -> Split:
        dialect, preview, size = Dialect(separator, padded, escaped), list[Row](), 0
        skipped = request.skip_rows or 0
        try:
            for i, row in enumerate(islice(rows_of(content, dialect), skipped + PREVIEW_ROWS)):
                preview.append(list(map(str.strip, row)) if request.may_read(i + 1) else [])
                if (size := size + sum(map(len, row))) > PREVIEW_SIZE and i > skipped + FEWEST_ROWS:
                    break
        except ValueError as error:
            return Split(dialect, preview, error)
        return Split(dialect, preview)

    def unescaped_if_possible(padded: bool) -> Split:
        """R's write.table escapes quotation marks, and other programs double them."""
        doubled = split(padded, escaped=False)
        return split(padded, escaped=True) if doubled.error and '\\"' in start else doubled

    if separator != " ":
        return unescaped_if_possible(re.search(f'{re.escape(separator)} +"', start) is not None)
    # Between single spaces, an empty field is a gap. Columns that are lined up have none.
    single = unescaped_if_possible(padded=False)
    rows = [row for row in single.preview if row]
    rows = rows[(len(rows) - 1) // 2 : -1] or rows
    aligned = len(set(map(len, rows))) != 1 or all("" in row for row in rows) or "\t" in start
    return split(padded=True, escaped=single.dialect.escaped) if aligned else single


def _is_table(split: Split, start: str) -> bool:
    """Whether the fields are columns, and not the parts of one column's values."""
    separator, widths = split.dialect.separator, split.widths()
    if separator != " " and widths[0] > 1:
        return True
    numbers = [i for i, row in enumerate(split.preview) if any(row)]
    rows = [split.preview[i] for i in numbers]
    top, proved = header_place(rows, numbers)
    if start.startswith('"') and f'"{separator}' in start:
        return True
    below = rows[top + 1 :]
    whole = set(kinds_of([[separator.join(row)] for row in rows[1:]]).flat) - {Kind.GAP}
    regular = len({len(row) for row in rows[top:-1]}) <= 1
    set_apart = regular and len(below) > 1 and numbers[top] > numbers[0] + top  # by an empty row
    if separator == " ":
        valued = int((usual_kinds(kinds_of(below)) > Kind.WORD).sum()) if below else 0
        headed = (valued > 0 and (widths[0] > 1 or set_apart)) or (valued > 1 and proved)
        return headed and (regular or proved) and not whole <= {Kind.DATE, Kind.AMOUNT}
    if proved or set_apart:
        return True
    if whole <= {Kind.NUMBER, Kind.DATE} or not regular or min(widths[top:-1], default=2) == 1:
        return False
    if Sample.of(rows[top:]).contrast(0).labels > 1:
        return True
    raise ValueError(
        Message(
            f"row {numbers[0] + 1} has one field, and the rows below hold {separator!r}; pass ",
            Option("skip_rows", numbers[top]),
            " if it is a title, or ",
            Option("separator", "," if separator != "," else ";"),
            " if it names the only column",
        )
    )
