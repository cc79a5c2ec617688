"""Text columns, where one label may have been typed in several ways."""

import re
import unicodedata

import polars as pl

from .._core.messages import Message, Option
from .._inputs.columns import MOST_REGRESSED_CATEGORIES
from .._inputs.spellings import NEARLY_ALL
from .request import folded

# In genotypes such as Aa and AaBb, letter case is the information.
GENOTYPE = re.compile(r"((\w)\2)+")


def read_labels(text: pl.Series) -> tuple[pl.Series, str | None]:
    """Each label in its commonest spelling, and a note if any visibly changed."""
    distinct = text.drop_nulls().unique(maintain_order=True)
    if len(distinct) > min(MOST_REGRESSED_CATEGORIES, NEARLY_ALL * text.count()):
        return text.str.normalize("NFC"), None
    keys = {label: folded(label).removesuffix(".") for label in distinct}
    if len(set(keys.values())) == len(keys) or all(map(GENOTYPE.fullmatch, keys.values())):
        return _composed(text, distinct), None
    counts = dict(text.alias("label").value_counts().rows())
    usual: dict[str, str] = {}
    for label in sorted(keys, key=counts.__getitem__, reverse=True):
        usual.setdefault(keys[label], unicodedata.normalize("NFC", label))
    spelling = {label: usual[key] for label, key in keys.items()}
    remarks = (
        Message(
            f"in {text.name!r}, {label!r} was read as {chosen!r}; ",
            Option("categorical", ...),
            " keeps labels as typed",
        )
        for label, chosen in spelling.items()
        if unicodedata.normalize("NFC", label) != chosen
    )
    return text.replace(spelling), next(remarks, None)


def _composed(text: pl.Series, distinct: pl.Series) -> pl.Series:
    return text if distinct.str.normalize("NFC").equals(distinct) else text.str.normalize("NFC")
