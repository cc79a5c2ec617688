"""A test of Eq. 11 on residuals, by a wild bootstrap.

Eq. 11 is Σ_i u_i g_iᵀ, where g_i contrasts v_i with its partners. Given v and z, its terms are
independent and, under the null, centred, so random signs on them imitate its distribution. Unlike
a permutation among neighbours, that needs no neighbour to be near or to have the same spread.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Floats, namespace, to_device, to_host
from ..execution import Execution, spans
from ..permutation.orientation import swapped
from ..regression import Confounders, adaptive_residuals, prepare
from ..regression.basis import FAR, category_terms, clipped
from ..regression.span import Span, mean_squares, standardised
from .coordinates import Columns, components
from .covariance import paired, unexplained
from .graph import Graph
from .quadratic import allowing_for_products

# The regression takes two rows for each numeric column of z. With three more, the allowance for
# their products has a standard error of about a quarter, on the scale of a correlation.
ROWS_PER_COLUMN = 5
# And two for each category, so that residuals keep at least half of the rows' freedom.
ROWS_PER_CATEGORY = 2
SPARE_ROWS = 15
# Longer samples flip runs of rows together: this many signs are as good as any more.
_MOST_SIGNS = 2048
# A row with less freedom than this is fitted exactly, and its residual is rounding error.
_LEAST_FREEDOM = 1e-6


@dataclass(frozen=True)
class Flipped:
    """The sample's statistic and then the resamples', and how far apart equal ones may be."""

    statistics: Floats
    tolerance: float


def rows_needed(numeric: int, categories: int) -> int:
    return SPARE_ROWS + ROWS_PER_COLUMN * numeric + ROWS_PER_CATEGORY * categories


def flipped_coefficients(
    x: Columns,
    y: Columns,
    z: Columns,
    graph: Graph,
    level: int | None,
    n_resamples: int,
    rng: np.random.Generator,
    execution: Execution,
) -> Flipped:
    xp = namespace(graph.weights)
    confounders = prepare([xp.astype(c, xp.float64) for c in z.values], [k > 0 for k in z.levels])
    bounded = standardised(clipped(confounders.numeric, FAR))
    terms = [bounded, standardised(bounded * bounded), *map(category_terms, confounders.codes)]
    span = Span.of(xp.concat(terms))
    u, v = (_residuals(variable, confounders, span, level) for variable in (x, y))
    spreads = [np.linalg.norm(paired(side, graph, execution.chunk)) for side in (u, v)]
    if not all(spreads):
        return Flipped(np.zeros(1 + n_resamples), 0.0)
    if swapped(_coordinates(u), _coordinates(v), u.shape[1], rng):
        u, v = v, u
    contrasts = span.residuals(allowing_for_products(graph, bounded, span, rng)(v))
    observed = float(xp.sum((u @ contrasts.T) ** 2))
    # A residual is smaller than the error that it stands for, by its leverage.
    errors = u * xp.maximum(1 - span.leverage, _LEAST_FREEDOM) ** -0.5
    resampled = _flipped(errors, contrasts, n_resamples, rng, execution)
    statistics = np.append(observed, resampled) / (spreads[0] * spreads[1])
    return Flipped(statistics, 1e-9 * float(statistics.mean()))


def _residuals(columns: Columns, confounders: Confounders, span: Span, level: int | None) -> Array:
    """Components of variance 1 with no mean in z, or zeros."""
    xp = namespace(span.basis)

    def without_z(rows: Array) -> Array:
        left = xp.stack([adaptive_residuals(row, confounders) for row in xp.unstack(rows)])
        left = unexplained(rows, span.exact_residuals(left))
        variances = mean_squares(left)[:, None]
        return left / xp.where(variances > 0, variances, 1.0) ** 0.5

    parts = []
    for column, levels in zip(columns.values, columns.levels, strict=True):
        rows = without_z(components(Columns([column], [levels])).rows)
        # Wavelets of the residuals vary far less with z than those of the column would.
        if level is not None and not levels and xp.unique_values(column).shape[0] > 2:
            rows = without_z(components(Columns([rows[0, :]], [0]), level).rows)
        parts.append(rows)
    return xp.concat(parts)


def _coordinates(variable: Array) -> list[Callable[[slice], Array]]:
    xp = namespace(variable)
    return [xp.sum(xp.abs(variable), axis=0).__getitem__]


def _flipped(
    u: Array, contrasts: Array, count: int, rng: np.random.Generator, execution: Execution
) -> Floats:
    """‖Σ_i s_i u_i g_iᵀ‖² for `count` draws of the signs."""
    xp, n = namespace(u), u.shape[1]
    run = -(-n // _MOST_SIGNS)

    def in_runs(rows: Array) -> Array:
        padded = xp.concat([rows.T, xp.zeros_like(rows.T[: -n % run, :])])
        return xp.reshape(padded, (-1, run, rows.shape[0]))

    products = in_runs(u).mT @ in_runs(contrasts)
    terms = xp.reshape(products, (products.shape[0], -1))
    # Where rare values of u and v happen never to meet, the terms understate their own variance.
    # So it is not taken to be below that of independent u and v.
    independent = n * float(xp.sum(mean_squares(u)) * xp.sum(mean_squares(contrasts)))
    widening = max(1.0, independent / (float(xp.sum(terms * terms)) or np.inf))
    sizes = np.empty(count)
    for start, stop in spans(count, execution.chunk // max(terms.shape)):
        signs = np.where(rng.random((stop - start, terms.shape[0])) < 0.5, 1.0, -1.0)
        sums = to_device(signs, u) @ terms
        sizes[start:stop] = widening * to_host(xp.vecdot(sums, sums))
    return sizes
