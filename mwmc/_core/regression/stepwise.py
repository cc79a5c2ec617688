"""Stepwise selection by the sweep operator (Goodnight 1979). It needs only a Gram matrix."""

import numpy as np

from ..arrays import Floats, Indices

# A term adds nothing reliable if the chosen ones explain all but this share of its variance.
_LEAST_TOLERANCE = 1e-4
# Less than this share of the target's variance is the Gram matrix's rounding error.
_EXACT_FIT = 1e-12


def stepwise(gram: Floats, penalties: Floats, start: int, freedom: int) -> Indices:
    """The terms that locally minimise the penalised deviance, freedom · log(RSS) + Σ penalties.

    Each step adds or drops the one term that lowers it most.

    Parameters
    ----------
    gram
        The mean products of the standardised terms and, last, the target. It is overwritten.
    start
        The search starts from the model of so many first terms.
    freedom
        The residual degrees of freedom with no term. The terms may take a quarter of them.
    """
    floor = _EXACT_FIT * gram[-1, -1]
    # Of terms that are as good but for rounding, the first wins.
    penalties = penalties + 1e-6 * np.arange(len(penalties))
    inside = np.arange(len(penalties)) < start
    if start:
        inverse = np.linalg.inv(gram[:start, :start])
        slopes = inverse @ gram[:start, start:]
        gram[start:, start:] -= gram[start:, :start] @ slopes
        gram[:start, :start], gram[:start, start:], gram[start:, :start] = (
            -inverse,
            slopes,
            slopes.T,
        )
    for _ in range(2 * len(penalties)):
        size, pivots = np.count_nonzero(inside), gram.diagonal()[:-1]
        movable = inside | (pivots > _LEAST_TOLERANCE) & (size < freedom // 4)
        after = gram[-1, -1] - gram[-1, :-1] ** 2 / np.where(movable, pivots, np.inf)
        changes = (freedom - size) * np.log(np.maximum(after, floor) / max(gram[-1, -1], floor))
        changes += np.where(inside, -penalties, penalties)
        best = changes.argmin()
        if changes[best] >= 0:
            break
        row, pivot = gram[best].copy(), pivots[best]
        gram -= np.outer(row, row / pivot)
        gram[best] = gram[:, best] = row / abs(pivot)
        gram[best, best] = -1 / pivot
        inside[best] ^= True
    return np.flatnonzero(inside)
