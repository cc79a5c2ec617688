"""What the caller asked of a file."""

import codecs
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from .._core.messages import Message, Option
from .._inputs.names import column_places
from .._inputs.numbers import DecimalMark
from .._inputs.options import flag, must_be, one_of, whole_number

ROWS = re.compile(r"(\d+(-\d*)?(, ?(?=\d)|$))+")


@dataclass(frozen=True)
class Request:
    """The options of `read_table`, and columns to `exclude`."""

    columns: str | Sequence[str] | None = None
    exclude: Sequence[str] = ()
    categorical: str | Sequence[str] = ()
    missing: str | Sequence[str] = ()
    separator: str | None = None
    decimal: DecimalMark | None = None
    date_format: str | None = None
    latest_year: int | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    rows: str | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        one_of("decimal", self.decimal, (None, ".", ","))
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise ValueError(must_be("separator", f"one character, not {self.separator!r}"))
        if self.date_format is not None and "%" not in self.date_format:
            raise ValueError(must_be("date_format", f'like "%d/%m/%Y", not {self.date_format!r}'))
        if self.header is not None:
            flag("header", self.header)
        if self.skip_rows is not None:
            whole_number("skip_rows", self.skip_rows, 0)
        if self.latest_year is not None:
            whole_number("latest_year", self.latest_year, 1100, 9999)
        if self.rows is not None and not ROWS.fullmatch(str(self.rows)):
            raise ValueError(must_be("rows", f'like "2-31" or "2-9,11-", not {self.rows!r}'))
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(
                must_be("encoding", f'a name such as "cp1251", not {self.encoding!r}')
            ) from None

    @cached_property
    def _spans(self) -> list[tuple[int, float]]:
        parts = (part.partition("-") for part in str(self.rows or "1-").split(","))
        return sorted((int(a), float(b or (math.inf if dash else a))) for a, dash, b in parts)

    def selects(self, row: int) -> bool:
        """Whether this row, counted from 1, may hold data."""
        return any(first <= row <= last for first, last in self._spans)

    def may_read(self, row: int) -> bool:
        """Whether this row may hold data or the header."""
        return row > (self.skip_rows or 0) and (row < self._spans[0][0] or self.selects(row))

    def refuse(self, kind: str, *options: str) -> None:
        for option in options:
            if getattr(self, option) is not None:
                raise ValueError(
                    Message(Option(option, ...), f" does not apply to {kind}; leave it out")
                )


def as_list(texts: str | Sequence[str]) -> list[str]:
    return [str(text) for text in texts] if isinstance(texts, list | tuple) else [str(texts)]


def find_columns(
    subject: str, names: str | Sequence[str], known: Sequence[str], *, strict: bool = True
) -> list[str]:
    """The file's own spelling of each name. A name that it lacks may be several, with commas."""
    exact = set(known)

    def spelled(name: str) -> str:
        if name in exact:
            return name
        alike = [column for column in known if folded(column) == folded(name)]
        return alike[0] if len(alike) == 1 else name

    parts = ([name] if spelled(name) in exact else name.split(",") for name in as_list(names))
    found = list(dict.fromkeys(spelled(name) for part in parts for name in part))
    found = [name for name in found if strict or name in exact]
    return [known[place] for place in column_places(subject, found, known)]


def folded(name: str) -> str:
    """Without differences of letter case, Unicode form and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
