"""What the caller asked of a file."""

import codecs
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from .._core.messages import Message, Option
from .._inputs.names import column_places
from .._inputs.numbers import DecimalMark
from .._inputs.options import flag, must_be, one_of, whole_number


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
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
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
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(
                must_be("encoding", f'a name such as "cp1251", not {self.encoding!r}')
            ) from None

    def refuse(self, kind: str, *options: str) -> None:
        for option in options:
            if getattr(self, option) is not None:
                raise ValueError(
                    Message(Option(option, ...), f" does not apply to {kind}; leave it out")
                )


def as_list(texts: str | Sequence[str]) -> list[str]:
    return [str(text) for text in texts] if isinstance(texts, list | tuple) else [str(texts)]


def find_columns(subject: str, names: str | Sequence[str], known: Sequence[str]) -> list[str]:
    """The file's own spelling of each name. A name that it lacks may be several, with commas."""
    exact = set(known)

    def spelled(name: str) -> str:
        if name in exact:
            return name
        alike = [column for column in known if folded(column) == folded(name)]
        return alike[0] if len(alike) == 1 else name

    parts = ([name] if spelled(name) in exact else name.split(",") for name in as_list(names))
    found = list(dict.fromkeys(spelled(name) for part in parts for name in part))
    return [known[place] for place in column_places(subject, found, known)]


def folded(name: str) -> str:
    """Without differences of letter case, Unicode form and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
