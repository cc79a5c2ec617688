"""Columns as a reader should see them: categories in their own order, and time in days."""

import re
from dataclasses import replace

import numpy as np

from .._core.arrays import Indices, as_ints, gather, to_device
from .._core.groups import MOST_DISCRETE_NUMBERS, count_distinct
from .._inputs.columns import Column


def category_order(column: Column) -> Indices:
    """A nominal column's codes in the order that it declares, or else in that of a dictionary."""
    places = {label: k for k, label in enumerate(column.declared)}

    def key(code: int) -> tuple[int, str]:
        label = column.labels[code]
        padded = re.sub("[0-9]+", lambda digits: digits[0].zfill(20), label.casefold())
        return places.get(label, len(places)), padded + " " + label

    return np.array(sorted(range(len(column.labels)), key=key), dtype=np.int64)


def in_order(column: Column) -> Column:
    """With its categories numbered by `category_order`, if it is nominal."""
    if column.kind != "nominal":
        return column
    order = category_order(column)
    codes = gather(to_device(np.argsort(order), column.values), as_ints(column.values))
    return replace(column, values=codes, labels=tuple(column.labels[code] for code in order))


def is_measured(column: Column) -> bool:
    """Whether it has many numbers. The residuals of a few would mostly be a picture of z."""
    return column.kind == "numeric" and count_distinct(column.values) > MOST_DISCRETE_NUMBERS


def is_time(column: Column) -> bool:
    return isinstance(column.origin, np.datetime64 | np.timedelta64)


def days_a_tick(column: Column) -> float:
    """The days that one of a date's or duration's `values` stands for; 1 for other columns."""
    if not isinstance(column.origin, np.datetime64 | np.timedelta64):
        return 1.0
    unit, step = np.datetime_data(column.origin.dtype)
    return float(np.array(step, dtype=f"m8[{unit}]") / np.timedelta64(1, "D"))
