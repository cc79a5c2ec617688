"""Many text columns as one long one, so that each step of reading them is one call of Polars."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import polars as pl

from .._inputs.spellings import NULLS

# Messages by the name of their column.
Remarks: TypeAlias = dict[str, str]

CELL, COLUMN, VALUE = pl.col("cell"), pl.col("column"), pl.col("value")
PADDING = " \t\r\n\0\x1a\xa0\u200b\u3000"


@dataclass(frozen=True)
class Stack:
    """`cells` holds each stripped `cell`, and its `column` as an index of `names`."""

    names: Sequence[str]
    cells: pl.DataFrame

    @classmethod
    def of(cls, columns: Sequence[pl.Series], missing: Sequence[str]) -> Self:
        index = np.arange(len(columns), dtype=np.uint32).repeat(len(columns[0]))
        cells = pl.DataFrame({"column": index, "cell": pl.concat(columns, rechunk=True)})
        cells = cells.with_columns(CELL.str.strip_chars(PADDING))
        present = pl.when(~CELL.is_in([*NULLS, *missing])).then(CELL)
        return cls([column.name for column in columns], cells.with_columns(present))

    def split(self, values: pl.Series) -> list[pl.Series]:
        """Cut a value for each cell into the named columns."""
        height = len(values) // len(self.names)
        return [values.slice(j * height, height).alias(name) for j, name in enumerate(self.names)]


def by_column(cells: pl.DataFrame, **summaries: pl.Expr) -> pl.DataFrame:
    return cells.group_by("column").agg(**summaries).sort("column")
