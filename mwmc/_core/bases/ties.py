"""Values that differ only by floating-point rounding, made equal.

`after - before` has an error that depends on `before`, and ranks would make a signal of it. Such
values form *clumps* that are far narrower than the steps between them, all through the column.
"""

import numpy as np

from ..arrays import Array, Floats, Mask, as_floats, namespace, to_device, to_host

# So many rows are searched for clumps before all are.
_SAMPLED_ROWS = 2048
# No clump is wider than this, or than this share of its values, or of a step between two clumps.
_WIDEST = 2.0**-10
# The error of a few operations on numbers up to a million times as large, as a share of the result.
_DOUBLE_ERROR = 2.0**-32
# Larger errors, as in float32, are known by being a few units in the last place of the operands:
# they have at most so many binary digits, and a clump spans at most so many of the largest.
_ERROR_DIGITS, _MOST_UNITS = 5, 8


def tied(values: Array) -> Array:
    """Finite values with each clump replaced by its middle; the array itself if it has none."""
    xp, n = namespace(values), values.shape[0]
    if not n or not xp.isdtype(values.dtype, "real floating"):
        return values
    if n > _SAMPLED_ROWS and _clumps(values[:: n // _SAMPLED_ROWS]) is None:
        return values
    if (clumps := _clumps(values)) is None:
        return values
    lows, highs = (to_device(ends, values) for ends in clumps)
    places = xp.searchsorted(lows[1:], as_floats(values), side="right")
    return xp.take(lows + (highs - lows) / 2, places)


def _clumps(values: Array) -> tuple[Floats, Floats] | None:
    """The least and the greatest value of each, if there is one of several values."""
    ordered = to_host(namespace(values).sort(values, stable=False))
    halves = ordered.astype(np.float64) / 2  # so that differences cannot overflow
    halves = np.append(halves[:1], halves[1:][halves[1:] != halves[:-1]])
    gaps = halves[1:] - halves[:-1]
    ascending = np.sort(gaps)
    # A constant has no steps to show that its clump is narrow.
    constant = halves[-1] - halves[0] <= _DOUBLE_ERROR * abs(halves[0])
    if not (constant or np.any(ascending[:-1] <= _WIDEST * ascending[1:])):
        return None
    inner = _are_errors(halves, gaps)
    if not inner.any():
        return None
    lows, highs = halves[np.append(True, ~inner)], halves[np.append(~inner, True)]
    widest = _WIDEST * gaps[~inner].min(initial=1 / 2)
    few_units = np.maximum(_MOST_UNITS * gaps[inner].max(), _DOUBLE_ERROR * np.abs(lows))
    return (2 * lows, 2 * highs) if np.all(highs - lows <= np.minimum(widest, few_units)) else None


def _are_errors(distinct: Floats, gaps: Floats) -> Mask:
    """Which gaps between neighbouring values may be rounding errors."""
    sizes, digits = np.abs(distinct), np.frexp(gaps)[0] * 2**_ERROR_DIGITS
    # What should have been 0 is judged by the size of the other values.
    usual = np.sort(sizes)[3 * len(sizes) // 4]
    residues = (_DOUBLE_ERROR**2 * usual <= gaps) & (gaps <= _DOUBLE_ERROR * usual)
    errors: Mask = (digits == np.round(digits)) & (residues | (gaps <= _WIDEST * sizes[1:]))
    errors |= gaps <= _DOUBLE_ERROR * np.minimum(sizes[1:], distinct[-1] - distinct[0])
    return errors
