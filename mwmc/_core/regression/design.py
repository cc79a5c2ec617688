"""All that the regressions on one region of z share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mwmc._core.arrays import Array, Indices, namespace, to_host
from mwmc._core.regression.basis import FAR, category_terms, located, picked, smooth_basis
from mwmc._core.regression.cells import Cells, cells
from mwmc._core.regression.dictionary import Dictionary
from mwmc._core.regression.products import Plan, plan
from mwmc._core.regression.span import Span, mean_squares, moments, standardised

# The budget of smooth main effects, shared among the numeric columns.
_MAIN_EFFECTS = 320
_FINEST = 28


@dataclass(frozen=True)
class Design:
    """The dictionary of a region, and what is known of it.

    Attributes
    ----------
    dictionary
        The `n_main` main effects, then their products.
    always
        The terms of every model: the linear ones and the indicators of categories.
    linear
        Their span.
    axes
        The linear terms of the numeric columns, with outliers drawn in.
    cells
        Groups of rows that are close in z.
    resolution
        How many basis functions a smooth function of one variable may have.
    """

    dictionary: Dictionary
    plan: Plan
    n_main: int
    always: Indices
    linear: Span
    axes: Array
    cells: Cells
    resolution: int

    def companions(self, terms: Indices) -> Indices:
        """These terms, with those of the plan that usually go with them."""
        planned = self.plan.companions
        near = {other for term in terms if term < len(planned) for other in planned[term]}
        return np.array(sorted(near.union(terms)), dtype=np.int64)


def design(numeric: Array, codes: Sequence[Array]) -> Design:
    """The design for the numeric columns of z (as rows) and its columns of codes."""
    xp = namespace(numeric)
    d, n = numeric.shape
    resolution = min(int(4 * n**0.25), _FINEST)
    size = max(3, min(resolution, _MAIN_EFFECTS // max(d, 1)))
    scores = xp.stack([located(column)[0] for column in xp.unstack(numeric)]) if d else numeric
    bases = smooth_basis(scores, size)
    present = to_host(mean_squares(bases)) > 0.5
    smooth = picked(xp.reshape(bases, (-1, n)), np.flatnonzero(present))
    indicators = [category_terms(column) for column in codes]
    mains = xp.concat([smooth, *indicators])

    sizes = tuple(int(count) for count in present.sum(axis=1))
    layout = plan(sizes, tuple(rows.shape[0] for rows in indicators))
    # A linear effect reaches an outlier too, so such a column also enters unclipped.
    outlying = np.flatnonzero(to_host(xp.max(xp.abs(scores), axis=1)) > FAR)
    products = [_products(mains, factors) for factors in layout.products]
    terms = xp.concat([mains, *products, standardised(picked(scores, outlying))])
    cost = np.concatenate([layout.cost, np.ones(len(outlying))])
    dictionary = Dictionary((terms,), moments(terms, terms), cost)

    axes = np.flatnonzero(cost[: smooth.shape[0]] == 1)
    categories = np.arange(smooth.shape[0], mains.shape[0])
    always = np.concatenate([axes, categories, np.arange(len(layout.cost), len(cost))])
    return Design(
        dictionary=dictionary,
        plan=layout,
        n_main=mains.shape[0],
        always=always,
        linear=dictionary.span(always),
        axes=dictionary.rows(axes),
        cells=cells(scores, codes),
        resolution=resolution,
    )


def _products(mains: Array, factors: Indices) -> Array:
    rows = picked(mains, factors[:, 0])
    for factor in factors.T[1:]:
        rows *= picked(mains, factor)
    return standardised(rows)
