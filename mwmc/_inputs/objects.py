"""Columns of Python objects: text, categories, decimals, dates and the many kinds of null."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import cast

import numpy as np

from .._core.arrays import Indices
from .._core.messages import Message, Phrase
from .columns import Column, numeric_column
from .numbers import parse_numbers
from .spellings import FORMATTED, NEARLY_ALL, is_missing, looks_numeric

# Values this many times their range from zero would lose about six of float64's digits.
LARGE_OFFSET = 1e6
DECLARE = Message(
    "if these are categories, ",
    Phrase("pass them with a categorical type", "name the column in --categorical"),
)


def factorise(name: str, items: Sequence[object]) -> tuple[list[Hashable], Indices]:
    """The distinct values in order of appearance, and each item's code: -1 for a null."""
    try:
        code_of = dict.fromkeys(items, -1)
    except TypeError as error:
        raise TypeError(f"{name} holds nested values ({error}); give one value a row") from None
    distinct: list[Hashable] = [item for item in code_of if not _is_null(item)]
    code_of.update(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(code_of.__getitem__, items), np.int64, len(items))


def _is_null(item: object) -> bool:
    # NaN and NaT differ from themselves, and pandas' NA answers with itself.
    same = item == item
    return item is None or not (isinstance(same, bool | np.bool) and same)


def nominal_column(name: str, items: Sequence[object]) -> Column:
    return _coded(name, *factorise(name, items))


def _coded(name: str, distinct: Sequence[object], codes: Indices) -> Column:
    return Column(name, codes, codes < 0, "nominal", tuple(map(str, distinct)))


def ordered_column(name: str, items: Sequence[object], levels: Sequence[object]) -> Column:
    distinct, codes = factorise(name, items)
    place = {level: i for i, level in enumerate(levels)}
    places = np.array([*(place[item] for item in distinct), 0])
    return Column(name, places[codes], codes < 0, "ordered", tuple(map(str, levels)))


def object_column(name: str, items: Sequence[object]) -> Column:
    """Infer the type from the values: numbers (also as text), booleans, times or categories."""
    distinct, codes = factorise(name, items)
    values: Sequence[object] = distinct
    if any(isinstance(item, str | bytes) for item in distinct):
        texts = [
            v.decode(errors="backslashreplace") if isinstance(v, bytes) else str(v)
            for v in distinct
        ]
        counts = np.bincount(codes[codes >= 0])
        numbers = _numbers_or_labels(name, [text.strip() for text in texts], counts)
        if numbers is None:
            return _coded(name, texts, codes)
        values, recode = factorise(name, numbers)
        codes = np.append(recode, -1)[codes]
    if not values:
        return Column(name, np.zeros(len(codes)), codes < 0)
    column = _typed_column(name, values)
    if column is None:
        return _coded(name, values, codes)
    return replace(column, values=column.values[codes], missing=codes < 0)


def _typed_column(name: str, values: Sequence[object]) -> Column | None:
    types = set(map(type, values))

    def all_are(*wanted: type) -> bool:
        return all(issubclass(found, wanted) for found in types)

    if all_are(bool, np.bool):
        return numeric_column(name, np.array(values, dtype=bool))
    if all_are(date, np.datetime64) or all(hasattr(found, "to_timestamp") for found in types):
        return numeric_column(name, np.array([_instant(value) for value in values]))
    if all_are(timedelta, np.timedelta64):
        return numeric_column(name, np.array(values, dtype="m8[us]"))
    if all_are(time):
        since = [datetime.combine(date.min, cast(time, v), None) - datetime.min for v in values]
        return numeric_column(name, np.array(since, dtype="m8[us]"))
    if all_are(Real, Decimal, np.bool):
        return _exact_column(name, cast(Sequence[float], values))
    if any(issubclass(found, complex) for found in types):
        raise TypeError(f"{name} is complex; pass its real and imaginary parts as two columns")
    return None


def _instant(moment: object) -> np.datetime64:
    """In UTC. pandas' periods count from their start, and its timestamps keep their nanoseconds."""
    moment = moment.to_timestamp() if hasattr(moment, "to_timestamp") else moment
    if hasattr(moment, "to_datetime64"):
        moment = moment.to_datetime64()
    elif isinstance(moment, datetime) and moment.tzinfo is not None:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return np.datetime64(cast(datetime, moment))


def _exact_column(name: str, numbers: Sequence[float]) -> Column:
    """A large offset is subtracted exactly, before float64 can round the differences."""
    floats = np.array(numbers, dtype=np.float64)
    low, high = float(floats.min()), float(floats.max())
    origin = min(max(low, 0), high)
    if not math.isfinite(high - low) or abs(origin) <= LARGE_OFFSET * (high - low):
        return Column(name, floats)
    exact = (int(v) if isinstance(v, Integral) else Fraction(v) for v in numbers)
    return Column(
        name, np.array([float(v - int(origin)) for v in exact], np.float64), origin=int(origin)
    )


def _numbers_or_labels(name: str, texts: list[str], counts: Indices) -> list[Decimal | None] | None:
    """The numbers that distinct texts stand for, or None if they are categories."""
    present = [i for i, text in enumerate(texts) if not is_missing(text)]
    filled = [texts[i] for i in present]
    numeric = np.array([looks_numeric(text) or bool(FORMATTED.fullmatch(text)) for text in filled])
    if len(filled) > 1 and max(numeric.mean(), np.average(numeric, weights=counts[present])) >= (
        NEARLY_ALL
    ):
        numbers: list[Decimal | None] = [None] * len(texts)
        for i, number in zip(present, parse_numbers(filled), strict=True):
            if number is None:
                raise ValueError(
                    Message(
                        f"{name} is text that is nearly all numbers (or dates), but {texts[i]!r} "
                        "cannot be read as one for certain; convert or correct it or, ",
                        DECLARE,
                    )
                )
            numbers[i] = number
        return numbers
    if len(filled) > 4 and len(filled) >= NEARLY_ALL * counts[present].sum():
        raise ValueError(
            Message(
                f"{name} is text that is nearly all distinct, such as {filled[0]!r}; convert it "
                "to numbers or dates or, ",
                DECLARE,
            )
        )
    return None
