"""From a file of any format to a typed frame."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
import polars as pl

from .._core.messages import Message, Option
from .arrow import read_arrow
from .body import Body, without_row_numbers
from .cells import Typing, stray_message, type_columns
from .codes import mark_missing, suspected_codes
from .delimited import read_delimited
from .labelled import Labelled, read_r, read_stat, with_labels
from .request import Request, as_list, find_columns
from .rows import data_rows
from .workbooks import read_workbook

# Formats by a pattern of their first bytes.
COMPRESSED: dict[bytes, Callable[[bytes], bytes]] = {
    rb"\x1f\x8b": gzip.decompress,
    rb"BZh[1-9]1AY&SY": bz2.decompress,
    rb"\xfd7zXZ\x00": lzma.decompress,
}
ZIP, OLD_EXCEL, ARROW = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", rb"PAR1|ARROW1|\xff{4}"
LABELLED: dict[bytes, Callable[[bytes, str | None], list[Labelled]]] = {
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": partial(read_stat, "dta"),
    rb"\$FL[23]@": partial(read_stat, "sav"),
    rb"(?s).{40}ASCII SPSS PORT FILE": partial(read_stat, "por"),
    rb"\x00{12}\xc2\xea\x81\x60": partial(read_stat, "sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": partial(read_stat, "xport"),
    rb"(RDX[23]\n)?X\n\x00{3}[\x02\x03]": read_r,
}
# A zip archive with one of these is a workbook.
WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
OPTIONS_FOR_TEXT = (
    "separator",
    "decimal",
    "date_format",
    "latest_year",
    "header",
    "skip_rows",
    "rows",
)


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
    content = _content(source)
    body, typing = _typed_table(content, request) or _text_table(content, request)
    names, missing = body.frame.columns, as_list(request.missing)
    categorical = set(find_columns("categorical", request.categorical, names))
    excluded = set(find_columns("exclude", request.exclude, names))
    wanted = names if request.columns is None else find_columns("columns", request.columns, names)
    columns, notes, unread = [], list(body.notes), dict[str, str]()
    for name in (name for name in wanted if name not in excluded):
        if name in typing.doubts:
            raise ValueError(typing.doubts[name])
        column = typing.columns[name] if name in typing.columns else body.frame[name]
        if name in typing.strays:
            if message := stray_message(body, column, typing.strays[name]):
                unread[name] = message
            column = body.frame[name]
        elif name in typing.notes:
            notes.append(typing.notes[name])
        column = mark_missing(column, missing)
        columns.append(
            column.cast(pl.String).cast(pl.Categorical) if name in categorical else column
        )
    frame = pl.DataFrame(columns)
    if request.date_format and not any(c.dtype.is_temporal() for c in typing.columns.values()):
        raise ValueError(
            Message(
                Option("date_format", request.date_format),
                " fits no column; correct it or leave it out",
            )
        )
    frame = without_row_numbers(frame) if request.columns is None else frame
    return Reading(frame, [*notes, *suspected_codes(frame)], unread)


def _text_table(content: bytes, request: Request) -> tuple[Body, Typing]:
    if content.startswith((ZIP, OLD_EXCEL)):
        request.refuse("a workbook", "separator", "encoding")
        body = read_workbook(content, request)
    else:
        request.refuse("a text file", "sheet")
        body = read_delimited(content, request)
    if body.frame.is_empty():
        raise ValueError("the file has no rows of data")
    categorical = find_columns("categorical", request.categorical, body.frame.columns)
    typing = type_columns(body, categorical, request)
    if request.rows is None:
        kept, notes = data_rows(body, typing)
        if notes:  # the rows that are gone may have hidden a column's type
            body = replace(body.keep(kept), notes=[*body.notes, *notes])
            typing = type_columns(body, categorical, request)
    return body, typing


def _typed_table(content: bytes, request: Request) -> tuple[Body, Typing] | None:
    """None unless the format carries its own names and types."""
    reader = next((read for start, read in LABELLED.items() if re.match(start, content)), None)
    if reader is None and not re.match(ARROW, content):
        return None
    request.refuse("this format", "sheet", *OPTIONS_FOR_TEXT, *["encoding"] * (reader is None))
    try:
        if reader is None:
            frame, notes = read_arrow(content), dict[str, str]()
        else:
            frame, notes = with_labels(reader(content, request.encoding), as_list(request.missing))
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this format needs {error.name}, of the formats extra: pip install pyreadstat rdata"
        ) from None
    except (pl.exceptions.PolarsError, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(f"the file is damaged ({cause}); save it again") from None
    return Body(frame, np.empty(0, dtype=np.int64)), Typing(notes=notes)


def _content(source: str | os.PathLike[str] | IO[bytes]) -> bytes:
    if isinstance(source, str | os.PathLike):
        content = Path(source).expanduser().read_bytes()
    elif not hasattr(source, "read") or not isinstance(content := source.read(), bytes):
        raise TypeError(f"path must name a file or be a binary stream, not {type(source).__name__}")
    try:
        content = _unzipped(content) if content.startswith(ZIP) else content
        for start, decompress in COMPRESSED.items():
            content = decompress(content) if re.match(start, content) else content
    except (
        EOFError,
        OSError,
        RuntimeError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
    ) as error:
        raise ValueError(
            f"the compressed file is damaged or locked ({error}); save it again"
        ) from None
    if not content:
        raise ValueError("the file is empty")
    return content


def _unzipped(content: bytes) -> bytes:
    """The only file of an archive, apart from the hidden ones that macOS adds; or the workbook."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        if WORKBOOK_PARTS.intersection(names):
            return content
        files = [n for n in names if not n.endswith("/") and PurePosixPath(n).name[0] != "."]
        if len(files) != 1:
            listed = ", ".join(map(repr, files[:5]))
            raise ValueError(
                f"the archive holds {len(files)} files ({listed}); unpack the one to read"
            )
        return archive.read(files[0])
