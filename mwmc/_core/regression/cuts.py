"""Jumps at thresholds on the columns of z, alone or across columns."""

from ..arrays import Array, as_floats, namespace
from ..linalg import centred
from .basis import ROUNDING

_AXES_AT_ONCE = 3
# Each of those axes also gets the sharpest cut in each of this many stretches.
_STRETCHES = 8


def sharpest_cuts(residuals: Array, axes: Array) -> tuple[Array, Array]:
    """Indicators of thresholds: where the mean or a slope most seems to jump, and lesser steps.

    What a smooth fit leaves of a jump is a sawtooth, whose running sum peaks at the threshold.
    """
    xp = namespace(axes)
    weighted = xp.concat([residuals[None, :], centred(residuals * xp.tanh(2 * axes))])
    found = []
    for axis in xp.unstack(axes):
        order = xp.argsort(axis, stable=False)
        ordered = xp.take(axis, order)
        sums = xp.abs(xp.cumulative_sum(xp.take(weighted, order, axis=1), axis=1))[:, :-1]
        sums *= as_floats(ordered[1:] - ordered[:-1] > ROUNDING)
        heights = xp.max(sums, axis=0)
        peaks = xp.concat([xp.argmax(heights)[None], _local_peaks(sums[0, :])])
        thresholds = xp.take(ordered, peaks) + ROUNDING / 2
        found.append((float(xp.max(heights)), axis, thresholds))
    found.sort(key=lambda each: -each[0])
    cuts = [as_floats(axis > at[:, None]) for _, axis, at in found[:_AXES_AT_ONCE]]
    return xp.stack([each[0, :] for each in cuts]), xp.concat([each[1:, :] for each in cuts])


def _local_peaks(heights: Array) -> Array:
    """The highest place in each of several stretches, laid out alike from either end."""
    xp = namespace(heights)
    last = heights.shape[0]
    half = [k * last // _STRETCHES for k in range(_STRETCHES // 2)]
    starts = [*half, last // 2, *(last - start for start in reversed(half[1:]))]
    stops = [last - start for start in reversed(starts)]
    return xp.stack([a + xp.argmax(heights[a:b]) for a, b in zip(starts, stops, strict=True)])


def jump_terms(new: Array, old: Array, axes: Array) -> Array:
    """The new cuts, the boxes that they form with others, and slopes on either side of them."""
    xp = namespace(axes)
    rows = [new]
    for i in range(new.shape[0]):
        others = xp.concat([old, new[:i, :]])
        partners = xp.concat([others, 1 - others, axes])
        rows += [partners * new[i, :], partners * (1 - new[i, :])]
    return xp.concat(rows)
