"""What a cell looks like, and whether a row looks like the others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .._inputs.spellings import MISSING_SPELLINGS
from .dates import DATE
from .numbers import LOOSE_NUMBER, UNIT

Row: TypeAlias = Sequence[str]
Kinds: TypeAlias = NDArray[np.int8]

# A column has a fixed set of labels if at most this many, and this share of its cells, occur once.
MOST_LONE_LABELS, LONE_SHARE = 4, 0.2
# From more labels than this, their longest shows how long they can be.
MANY_LABELS = 10
# A row is judged by its first cells.
MOST_COLUMNS = 40


class Kind(IntEnum):
    """A GAP is a word for a missing value, and an AMOUNT is a number with a unit."""

    BLANK = 0
    GAP = 1
    WORD = 2
    NUMBER = 3
    AMOUNT = 4
    DATE = 5


def kind_of(cell: pl.Expr) -> pl.Expr:
    return (
        pl.when(cell.is_null() | (cell == ""))
        .then(Kind.BLANK.value)
        .when(is_gap(cell))
        .then(Kind.GAP.value)
        .when(cell.str.contains(DATE))
        .then(Kind.DATE.value)
        .when(cell.str.contains(f"{LOOSE_NUMBER}$"))
        .then(Kind.NUMBER.value)
        .when(cell.str.contains(LOOSE_NUMBER + UNIT))
        .then(Kind.AMOUNT.value)
        .otherwise(Kind.WORD.value)
        .cast(pl.Int8)
    )


def is_gap(cell: pl.Expr) -> pl.Expr:
    """Whether the cell is missing, if it stands among numbers or dates."""
    return cell.str.to_lowercase().is_in(list(MISSING_SPELLINGS))


def padded(rows: Sequence[Row]) -> list[Row]:
    width = min(max(map(len, rows), default=0), MOST_COLUMNS)
    return [[*row[:width], *[""] * (width - len(row))] for row in rows]


def kinds_of(rows: Sequence[Row]) -> Kinds:
    """A matrix with the kind of each cell. Short rows end in blanks."""
    cells = pl.Series("cell", [cell for row in padded(rows) for cell in row], pl.String)
    kinds = cells.to_frame().select(kind_of(pl.col("cell"))).to_series()
    return kinds.to_numpy().reshape(len(rows), len(cells) // max(len(rows), 1))


def usual_kinds(kinds: Kinds) -> Kinds:
    """Each column's commonest kind of value. Words win a tie, also in an empty column."""
    counts = [(kinds == kind).sum(axis=0) for kind in Kind if kind >= Kind.WORD]
    usual: Kinds = (np.argmax(counts, axis=0) + Kind.WORD).astype(np.int8)
    return usual


class Contrast(NamedTuple):
    """How the cells of a row compare with their columns, as numbers of cells."""

    alike: int  # values among values, and labels that other rows have too
    words: int  # new words among numbers or dates
    labels: int  # new labels among a fixed set, plus those twice as long as any other
    blanks: int  # in columns that have few


@dataclass(frozen=True)
class Sample:
    """Some rows of a table, with which a suspect row among them is compared."""

    rows: Sequence[Row]
    kinds: Kinds
    usual: Kinds

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Self:
        kinds = kinds_of(rows)
        return cls(padded(rows), kinds, usual_kinds(kinds))

    def contrast(self, i: int) -> Contrast:
        kinds, typed = self.kinds[i], self.usual > Kind.WORD
        nearly_full = (self.kinds == Kind.BLANK).mean(axis=0) <= LONE_SHARE
        blanks = int((nearly_full & (kinds == Kind.BLANK)).sum())
        alike, words, labels = int((typed & (kinds > Kind.WORD)).sum()), 0, 0
        for j in np.flatnonzero(np.where(typed, kinds == Kind.WORD, kinds >= Kind.WORD)).tolist():
            cell, counts = self.rows[i][j], Counter(row[j] for row in self.rows if row[j])
            usual = [len(label) for label, count in counts.items() if count > 1]
            if counts[cell] > 1:
                alike += 1
            elif typed[j]:
                words += 1
            elif len(counts) - len(usual) <= min(MOST_LONE_LABELS, LONE_SHARE * counts.total()):
                labels += 1 + (len(cell) > 2 * max(usual))
            elif len(counts) > MANY_LABELS:
                labels += len(cell) > 2 * max(len(label) for label in counts if label != cell)
        return Contrast(alike, words, labels, blanks)


def shown(row: Sequence[object]) -> str:
    """The start of a row, for a message."""
    cells = [str(cell) for cell in row if cell not in ("", None)]
    clipped = (cell if len(cell) <= 40 else f"{cell[:37]}..." for cell in cells[:3])
    return ", ".join(map(repr, clipped)) + ", ..." * (len(cells) > 3)
