"""A command's result, and the formats in which it is written."""

import json
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from .wording import for_command_line, printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure, SubFigure


# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
FORMULA = r"^([=+\-@\t\r])"


@dataclass(frozen=True)
class Report:
    """Only the format that is asked for is made."""

    formats: Mapping[str, Callable[[], str]]
    figure: Callable[[], "Figure | SubFigure"] | None = None


def page(body: str, conclusion: str) -> str:
    wrapped = textwrap.fill(conclusion, 100, break_long_words=False, break_on_hyphens=False)
    return printable(f"{for_command_line(body)}\n\n{wrapped}\n")


def aligned(frame: pl.DataFrame) -> str:
    def cells(column: pl.Series) -> list[str]:
        style = ".3g" if column.name.endswith("value") else ".3f" if column.dtype.is_float() else ""
        texts = [column.name, *("" if value is None else format(value, style) for value in column)]
        width = max(map(len, texts))
        return [t.ljust(width) if column.dtype == pl.String else t.rjust(width) for t in texts]

    return "\n".join("  ".join(row).rstrip() for row in zip(*map(cells, frame), strict=True))


def to_csv(frame: pl.DataFrame) -> str:
    return frame.with_columns(pl.col(pl.String).str.replace(FORMULA, "'${1}")).write_csv()


def records(frame: pl.DataFrame) -> list[dict[str, object]]:
    """Through Polars' JSON, which spells dates as text and NaN as null."""
    records: list[dict[str, object]] = json.loads(frame.write_json())
    return records


def to_json(content: object) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
