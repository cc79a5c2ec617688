"""Text columns, where one label may have been typed in several ways."""

import re

import polars as pl

from .._core.messages import Message, Option
from .stacks import CELL, COLUMN, Remarks, Stack, by_column

# In symbols such as Co and CO, and in genotypes such as AaBb, letter case is the information.
SYMBOL = re.compile(r"\w\w?|((\w)\2)+")


def read_text(stack: Stack) -> list[pl.Series]:
    """As typed, but for the form of accents."""
    cells = stack.cells["cell"]
    plain = cells.str.len_bytes().sum() == cells.str.len_chars().sum()
    return stack.split(cells if plain else cells.str.normalize("NFC"))


def read_labels(stack: Stack) -> tuple[list[pl.Series], Remarks]:
    """Booleans, or each label in its commonest spelling, with a note where any was respelled."""
    key, label = pl.col("key"), pl.col("label")
    distinct = stack.cells.drop_nulls().group_by(COLUMN, CELL, maintain_order=True).len()
    folded = CELL.str.normalize("NFKC").str.to_lowercase().str.replace_all(" +", " ")
    folded = folded.str.strip_suffix(".")
    distinct = distinct.with_columns(label=CELL.str.normalize("NFC"), key=folded)
    found = by_column(
        distinct,
        boolean=key.is_in(["true", "false"]).all(),
        composed=(label == CELL).all(),
        respelled=key.n_unique() < label.n_unique(),
    )
    columns, notes = stack.split(stack.cells["cell"]), dict[str, str]()
    for j, boolean, composed, respelled in found.iter_rows():
        if boolean:
            columns[j] = columns[j].str.to_lowercase() == "true"
        elif not composed:
            columns[j] = columns[j].str.normalize("NFC")
        if boolean or not respelled:
            continue
        own = distinct.filter(COLUMN.eq(j)).sort("len", descending=True, maintain_order=True)
        changes = own.select(label, key, usual=label.first().over(key)).filter(
            label.ne(pl.col("usual"))
        )
        # Such as m, M, f and F.
        two_letters = own["key"].n_unique() == 2 and own["key"].str.len_chars().max() == 1
        if spelling := {
            a: b for a, k, b in changes.rows() if two_letters or not SYMBOL.fullmatch(k)
        }:
            columns[j] = columns[j].replace(spelling)
            typed, usual = next(iter(spelling.items()))
            notes[stack.names[j]] = Message(
                f"in {stack.names[j]!r}, {typed!r} was read as {usual!r}; ",
                Option("categorical", ...),
                " keeps labels as typed",
            )
    return columns, notes
