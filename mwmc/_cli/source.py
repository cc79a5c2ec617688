"""The table that FILE stands for."""

import io
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import IO

import polars as pl

from .. import datasets
from .._files.formats import Reading, read
from .._files.request import Request

EXAMPLE = "example:"
EXAMPLES: dict[str, Callable[[], pl.DataFrame]] = {
    "auto_mpg": datasets.auto_mpg,
    "nhefs": datasets.nhefs,
    "us_economy": datasets.us_economy,
    "light_tunnel": datasets.light_tunnel,
    "sachs": datasets.sachs,
    "sachs_pooled": partial(datasets.sachs, pooled=True),
}


def load(arguments: Namespace, columns: Sequence[str] | None) -> Reading:
    """Only `columns` are parsed, so that an ambiguous value in another cannot stop the run."""
    given = {f.name: getattr(arguments, f.name) for f in fields(Request) if f.name in arguments}
    reading = read(_source(arguments.file), replace(Request(**given), columns=columns))
    for note in reading.notes:
        warnings.warn(note, stacklevel=1)
    return reading


def require_values(reading: Reading, columns: Sequence[str]) -> None:
    for name in columns:
        if name in reading.unread:
            raise ValueError(reading.unread[name])
        if not reading.frame[name].count():
            raise ValueError(f"{name!r} has no values; fill it in or leave it out")


def _source(file: str) -> str | IO[bytes]:
    if file == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise ValueError("- stands for standard input, but nothing is piped into it")
        return sys.stdin.buffer
    if not file.startswith(EXAMPLE):
        return file
    if (example := EXAMPLES.get(file.removeprefix(EXAMPLE).replace("-", "_"))) is None:
        known = ", ".join(EXAMPLE + name for name in EXAMPLES)
        raise ValueError(f"there is no {file!r}; the examples are {known}")
    stream = io.BytesIO()
    example().write_parquet(stream)
    return io.BytesIO(stream.getvalue())
