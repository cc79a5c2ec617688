"""From a file of any format to a typed frame."""

import gzip
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import polars as pl

from .._core.messages import Message, Option
from .body import Body, without_footers
from .cells import mark_missing, type_columns
from .delimited import read_delimited
from .request import Request, as_list, find_columns
from .workbooks import read_workbook

# Formats that carry their own names and types, by the bytes that they start with.
TYPED_FORMATS: dict[bytes, Callable[[bytes], pl.DataFrame]] = {
    b"PAR1": pl.read_parquet,
    b"ARROW1": pl.read_ipc,
    b"\xff\xff\xff\xff": pl.read_ipc_stream,
}
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
GZIP = b"\x1f\x8b"
PANDAS_ROW_NUMBERS = "__index_level_0__"


@dataclass(frozen=True)
class Reading:
    """A file's table, and what to tell the user.

    `notes` say what was skipped or changed. `unread` gives, by column, the stray value that kept
    numbers or dates as text.
    """

    frame: pl.DataFrame
    notes: list[str]
    unread: dict[str, str]


def read(source: str | os.PathLike[str] | IO[bytes], request: Request) -> Reading:
    body = _body(_content(source), request)
    frame, notes = body.frame, body.notes
    categorical = find_columns("categorical", request.categorical, frame.columns)
    excluded = find_columns("exclude", request.exclude, frame.columns)
    wanted = frame.columns if request.columns is None else request.columns
    kept = [name for name in find_columns("columns", wanted, frame.columns) if name not in excluded]
    frame = pl.DataFrame([mark_missing(frame[name], as_list(request.missing)) for name in kept])
    unread: dict[str, str] = {}
    if not body.typed:
        frame, remarks, unread = type_columns(replace(body, frame=frame), categorical, request)
        notes = [*notes, *remarks]
    if request.date_format and len(kept) == body.frame.width:
        _require_dates(frame, unread, request.date_format)
    labels = (frame[name].cast(pl.String) for name in categorical if name in frame)
    return Reading(frame.with_columns(c.cast(pl.Categorical) for c in labels), notes, unread)


def _require_dates(frame: pl.DataFrame, unread: dict[str, str], date_format: str) -> None:
    if not unread and not any(dtype.is_temporal() for dtype in frame.dtypes):
        raise ValueError(
            Message(
                Option("date_format", date_format), " fits no column; correct it or leave it out"
            )
        )


def _content(source: str | os.PathLike[str] | IO[bytes]) -> bytes:
    if isinstance(source, str | os.PathLike):
        content = Path(source).expanduser().read_bytes()
    elif not hasattr(source, "read") or not isinstance(content := source.read(), bytes):
        raise TypeError(f"path must name a file or be a binary stream, not {type(source).__name__}")
    try:
        content = gzip.decompress(content) if content.startswith(GZIP) else content
    except (EOFError, OSError, zlib.error) as error:
        raise ValueError(f"the compressed file is damaged ({error}); save it again") from None
    if not content:
        raise ValueError("the file is empty")
    return content


def _body(content: bytes, request: Request) -> Body:
    for start, reader in TYPED_FORMATS.items():
        if content.startswith(start):
            options = "separator", "decimal", "date_format", "encoding", "header", "skip_rows"
            request.refuse("a Parquet or Arrow file", "sheet", *options)
            try:
                return Body(reader(content).drop(PANDAS_ROW_NUMBERS, strict=False), [], typed=True)
            except (pl.exceptions.PolarsError, OSError) as error:
                cause = str(error).splitlines()[0]
                raise ValueError(f"the file is damaged ({cause}); save it again") from None
    if content.startswith(WORKBOOKS):
        request.refuse("a workbook", "separator", "encoding")
        return without_footers(read_workbook(content, request))
    request.refuse("a text file", "sheet")
    return without_footers(read_delimited(content, request))
