"""Jumps at thresholds on the columns of z, alone or across columns."""

import numpy as np

from ..arrays import Array, as_floats, namespace, to_host
from .span import standardised

_CUTS_AT_ONCE = 3


def sharpest_cuts(residuals: Array, axes: Array) -> Array:
    """Indicators of the thresholds at which the mean, or a slope, most seems to jump.

    What a smooth fit leaves of a jump is a sawtooth, whose running sum peaks at the threshold.
    """
    xp = namespace(axes)
    weighted = xp.concat([residuals[None, :], residuals * xp.tanh(2 * axes)])
    heights, cuts = [], []
    for j in range(axes.shape[0]):
        order = xp.argsort(axes[j, :], stable=False)
        ordered = xp.take(axes[j, :], order)
        sums = xp.abs(xp.cumulative_sum(xp.take(weighted, order, axis=1), axis=1))
        height = xp.max(sums, axis=0)[:-1] * as_floats(ordered[1:] - ordered[:-1] > 1e-9)
        peak = int(xp.argmax(height))
        heights.append(height[peak])
        cuts.append(axes[j, :] > (ordered[peak] + ordered[peak + 1]) / 2)
    best = np.argsort(-to_host(xp.stack(heights)))[:_CUTS_AT_ONCE]
    return as_floats(xp.stack([cuts[j] for j in best]))


def jump_terms(new: Array, old: Array, axes: Array) -> Array:
    """The new cuts, the boxes that they form with others, and slopes on either side of them."""
    xp = namespace(axes)
    rows = [new]
    for i in range(new.shape[0]):
        others = xp.concat([old, new[:i, :]])
        partners = xp.concat([others, 1 - others, axes])
        rows += [partners * new[i, :], partners * (1 - new[i, :])]
    return standardised(xp.concat(rows))
