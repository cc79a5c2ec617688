"""All that the regressions on one region of z share."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ..arrays import Array, Floats, Indices, namespace, on_host, to_host
from ..linalg import Span, mean_squares, moments, standardised
from .basis import FAR, category_terms, located, picked, smooth_basis
from .cells import Cells, grid, slices
from .dictionary import Dictionary
from .products import Plan, plan

# The budget of smooth main effects, shared among the numeric columns.
_MAIN_EFFECTS = 320
_FINEST = 22
_FINEST_FACTOR = 12
_LEAST_DETAIL = 0.7
# Products are formed this many values at a time, which stay in the cache.
_CHUNK = 2**15


@dataclass(frozen=True)
class Design:
    """The dictionary of a region, and what is known of it.

    Attributes
    ----------
    dictionary
        Main effects and their products, as `plan` lays them out.
    always
        The terms of every model: the linear ones and the indicators of categories.
    linear
        Their span.
    axes
        The linear terms of the numeric columns, with outliers drawn in.
    factors
        The main effects whose products are screened for fine interactions.
    factor_variances
        The mean square of each such product, or 1 if that is more.
    cells
        Groupings of rows that are close in z, or in one of its columns.
    resolution
        How many basis functions a smooth function of one variable may have.
    """

    dictionary: Dictionary
    plan: Plan
    always: Indices
    linear: Span
    axes: Array
    factors: Indices
    factor_variances: Floats
    cells: tuple[Cells, ...]
    resolution: int

    def additive_dictionary(self) -> Dictionary:
        """The dictionary with its products priced out."""
        cost = self.dictionary.cost.copy()
        cost[self.plan.n_main :] = np.inf
        return replace(self.dictionary, cost=cost)

    def companions(self, terms: Indices) -> Indices:
        """These terms, with those of the plan that usually go with them."""
        planned = self.plan.companions
        near = {other for term in terms if term < len(planned) for other in planned[term]}
        return np.array(sorted(near.union(terms)), dtype=np.int64)


def design(numeric: Array, codes: Sequence[Array], regions: int) -> Design:
    """The design for one of so many regions, from its numeric columns (as rows) and codes."""
    xp = namespace(numeric)
    d, n = numeric.shape
    # Each cut has halved a column's range, so fewer terms give as fine a fit.
    detail = max(regions ** (-0.5 / max(d, 1)), _LEAST_DETAIL)
    resolution = int(detail * min(4 * n**0.25, _FINEST))
    size = max(3, min(resolution, _MAIN_EFFECTS // max(d, 1)))
    scores = xp.stack([located(column)[0] for column in xp.unstack(numeric)]) if d else numeric
    bases = smooth_basis(scores, size, skewed=True)
    present = to_host(mean_squares(bases)) > 0.5
    smooth = xp.reshape(bases, (d * size, n))
    smooth = smooth if present.all() else picked(smooth, np.flatnonzero(present))
    indicators = [category_terms(column) for column in codes]

    sizes = tuple(int(count) for count in present.sum(axis=1))
    layout = plan(sizes, tuple(rows.shape[0] for rows in indicators), detail)
    # A linear effect reaches an outlier too, so such a column also enters unclipped.
    outlying = np.flatnonzero(to_host(xp.max(xp.abs(scores), axis=1)) > FAR)
    terms = _terms([smooth, *indicators], layout, standardised(picked(scores, outlying)))
    cost = np.concatenate([layout.cost, np.ones(len(outlying))])
    dictionary = Dictionary((terms,), moments(terms, terms), cost)

    axes = np.flatnonzero(cost[: smooth.shape[0]] == 1)
    categories = np.arange(smooth.shape[0], layout.n_main)
    always = np.concatenate([axes, categories, np.arange(len(layout.cost), len(cost))])
    factors = np.flatnonzero(cost[: smooth.shape[0]] <= _FINEST_FACTOR * detail)
    squares = dictionary.rows(factors) ** 2
    return Design(
        dictionary=dictionary,
        plan=layout,
        always=always,
        linear=dictionary.span(always),
        axes=dictionary.rows(axes),
        factors=factors,
        factor_variances=np.maximum(moments(squares, squares), 1),
        cells=(grid(scores, codes), *map(slices, xp.unstack(scores))),
        resolution=resolution,
    )


def _terms(mains: Sequence[Array], layout: Plan, last: Array) -> Array:
    """The main effects, their standardised products and the `last` rows, in one array."""
    xp = namespace(last)
    n = last.shape[1]
    terms = xp.empty((len(layout.cost) + last.shape[0], n), dtype=last.dtype, device=last.device)
    step = max(1, _CHUNK // n) if on_host(last) else len(layout.cost)

    def blocks() -> Iterator[Array]:
        yield from mains
        for factors in layout.products:
            for start in range(0, len(factors), step):
                rows = (picked(terms, factor) for factor in factors[start : start + step].T)
                yield standardised(reduce(operator.imul, rows))
        yield last

    filled = 0
    for block in blocks():
        if block.shape[0]:
            terms[filled : filled + block.shape[0], :] = block
        filled += block.shape[0]
    return terms
