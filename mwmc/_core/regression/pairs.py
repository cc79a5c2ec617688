"""Fine interactions of two columns, which are too many to keep in the dictionary."""

import numpy as np

from ..arrays import Array, Floats
from ..linalg import moments, standardised
from .basis import picked
from .design import Design

# A pair of columns is taken up if its products' squared t-statistics exceed `_NOTABLE` by
# `_EVIDENCE` in all. Chance gives an excess of about 2, and seldom one above 20.
_NOTABLE, _EVIDENCE = 6.0, 24.0
_MOST = 80
_HEAD_START = 40.0
# Once a pair is known to interact, its fine products are no longer long shots.
_DEAREST = 8


def fine_products(residuals: Array, design: Design) -> tuple[Array, Floats] | None:
    """The products that standardised residuals follow most closely, and their costs.

    One matrix product screens them all, without forming any. None if no pair stands out.
    """
    rows, order = design.dictionary.rows(design.factors), design.dictionary.cost[design.factors]
    column = np.cumsum(order == 1) - 1
    squares = residuals.shape[0] * moments(rows * residuals, rows) ** 2 / design.factor_variances
    squares *= column[:, None] < column
    membership = column == np.arange(column[-1] + 1)[:, None]
    excess = membership @ np.maximum(squares - _NOTABLE, 0) @ membership.T
    if excess.max() <= _EVIDENCE:
        return None
    # Neighbours of notable products are likely to matter too, so cheap ones get a head start.
    cost = 2 * np.outer(order, order)
    merit = (squares + _HEAD_START / np.sqrt(cost)) * (excess > _EVIDENCE)[column][:, column]
    best = np.argsort(-merit, axis=None)[: min(_MOST, np.count_nonzero(merit))]
    left, right = np.unravel_index(best, merit.shape)
    # Off the whole numbers, so that a copy of a fixed term never ties with it.
    price = np.minimum(cost[left, right], _DEAREST) + 0.5
    return standardised(picked(rows, left) * picked(rows, right)), price
