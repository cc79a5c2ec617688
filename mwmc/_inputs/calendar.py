"""The cycles of the calendar, which a date as a confounder brings with it."""

import numpy as np

from .._core.arrays import as_floats, to_device, to_host
from .columns import Column

DAYS_A_YEAR = 365.2425


def cycles(column: Column) -> list[Column]:
    """The time of day, the weekday and the time of year, as far as the dates go round them.

    To a regression on the date alone they are hundreds of unrelated bumps. Times also bring the
    time of week, since their days are UTC's and a weekend elsewhere starts at another hour.
    """
    if not isinstance(column.origin, np.datetime64):
        return []
    unit, step = np.datetime_data(column.origin.dtype)
    tick = float(np.array(step, dtype=f"m8[{unit}]") / np.timedelta64(1, "us")) / 1e6
    start = float(column.origin.astype("M8[s]").astype(np.int64))
    days, seconds = np.divmod(np.round(start + to_host(as_floats(column.values)) * tick), 86_400)
    span, hours = np.ptp(days), seconds / 3600
    found = {}
    if span > 1 and np.ptp(hours):
        found["time of day"] = hours
    if span > 7 and np.ptp(hours):
        found["time of week"] = days % 7 * 24 + hours
    if span > DAYS_A_YEAR:
        found["time of year"] = np.floor(days % DAYS_A_YEAR)
    numeric = [Column(name, to_device(values, column.values)) for name, values in found.items()]
    weekdays = to_device(days % 7, column.values)
    return numeric + [Column("weekday", weekdays, kind="nominal")] * bool(span > 7)
