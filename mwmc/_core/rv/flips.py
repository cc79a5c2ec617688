"""A test of Eq. 11 on residuals, by a wild bootstrap.

Eq. 11 is Σ_i u_i g_iᵀ, where g_i contrasts v_i with its partners. Given v and z, its terms are
independent and, under the null, centred, so random signs on them imitate its distribution. Unlike
a permutation among neighbours, that needs no neighbour to be near or to have the same spread.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray, Floats, as_floats, gather, namespace, to_device, to_host
from ..execution import Execution, spans
from ..groups import count_distinct
from ..linalg import standardised
from ..nulls.permutation.orientation import swapped
from ..nulls.pvalues import exceedances
from ..regression import Confounders, adaptive_residuals, prepare
from ..regression.cells import grid
from .coordinates import Columns, components
from .covariance import complete, paired, rv, unexplained
from .graph import TIE, Graph
from .quadratic import Operator, allowance, quadratic

# Rows that a p-value needs. Each numeric column of z costs the regression two, and with two more
# the allowance for products has a standard error of about a quarter, as a correlation. The first
# columns need twice that, since a few products do not average out as many do.
_SPARE_ROWS, _ROWS_PER_COLUMN, _FIRST_COLUMNS, _ROWS_PER_CATEGORY = 20, 4, 20, 2
# The allowance's terms u_i v_j and u_j v_i have a correlation of RV(u, v), which signs on u do not
# imitate. That adds RV(u, v) times its variance; half as much again covers its error of scale.
_UNSEEN_VARIANCE = 1.5
# A curve with no noise still leaves residuals, with under this share of a quadratic's variance.
_APPROXIMATION = 1e-3
# Residuals of near rows that are this correlated, by this many standard errors, show a poor fit.
_MISSED_SHARE, _MISSED_SCORE = 0.1, 3.5
# Longer samples flip runs of rows together: this many signs are as good as any more.
_MOST_SIGNS = 2048
# A row with less freedom than this is fitted exactly, and its residual is rounding error.
_LEAST_FREEDOM = 1e-6


@dataclass(frozen=True)
class Flipped:
    """The sample's statistic and then the resamples', and how far apart equal ones may be."""

    statistics: Floats
    tolerance: float


def rows_needed(numeric: int, levels: int) -> int:
    columns = numeric + min(numeric, _FIRST_COLUMNS)
    return _SPARE_ROWS + _ROWS_PER_COLUMN * columns + _ROWS_PER_CATEGORY * levels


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
    """The test after the adaptive regression, which misses many small products of z's columns.

    If those are too many to impose, it is the less significant of that test and one with an
    allowance for them, so that the level holds if either is right.
    """
    xp = namespace(graph.weights)
    confounders = prepare([as_floats(c) for c in z.values], [k > 0 for k in z.levels])
    terms = quadratic(confounders)
    span, seed = terms.span, rng.integers(2**63)

    def adaptive(rows: FloatArray) -> FloatArray:
        left = xp.stack(
            [as_floats(adaptive_residuals(row, confounders)) for row in xp.unstack(rows)]
        )
        return unexplained(span.residuals(rows), span.exact_residuals(left), _APPROXIMATION)

    def residuals(regression: Operator) -> list[FloatArray]:
        return [_residuals(variable, regression, level) for variable in (x, y)]

    def test(sides: list[FloatArray], allowed: Operator) -> Flipped:
        u, v = sides
        same_signs = np.random.default_rng(seed)
        spreads = [np.linalg.norm(paired(side, graph, execution.chunk)) for side in (u, v)]
        if not all(spreads):
            return Flipped(np.zeros(1 + n_resamples), 0.0)
        if swapped(_coordinates(u), _coordinates(v), u.shape[1], same_signs):
            u, v = v, u
        removed = span.residuals(allowed(v))
        contrasts = span.residuals(graph.contrasts(v)) - removed
        share = min(1.0, _energy(removed) / (_energy(contrasts) or 1.0))
        widening = 1 + _UNSEEN_VARIANCE * share * rv(complete(xp.concat([u, v])), u.shape[0])
        # A residual is smaller than the error that it stands for, by its leverage.
        errors = u * xp.maximum(1 - span.leverage, _LEAST_FREEDOM) ** -0.5
        resampled = widening * _flipped(errors, contrasts, n_resamples, same_signs, execution)
        statistics = np.append(_energy(u @ contrasts.T), resampled) / (spreads[0] * spreads[1])
        return Flipped(statistics, TIE * float(statistics.mean()))

    adapted = residuals(adaptive)
    _require_fit(adapted, confounders)
    tests = [test(adapted, xp.zeros_like)]
    if not terms.complete:
        tests.append(test(residuals(span.exact_residuals), allowance(terms, graph, rng)))
    return max(tests, key=lambda each: exceedances(each.statistics, each.tolerance))


def _require_fit(sides: list[FloatArray], confounders: Confounders) -> None:
    """What the regression misses of one side only is noise; of both, it may be shared."""
    cells = grid(confounders.numeric, confounders.codes)

    def is_missed(row: FloatArray) -> bool:
        correlation, score = cells.resemblance(row)
        return correlation > _MISSED_SHARE and score > _MISSED_SCORE

    if all(any(map(is_missed, namespace(side).unstack(side))) for side in sides):
        raise ValueError(
            "x and y both vary with given in ways that the regression cannot follow on this "
            "sample, so a p-value would take that for dependence. Add columns to given that "
            "express those effects, or take the coefficient alone from conditional_rv"
        )


def _energy(values: FloatArray) -> float:
    return float(namespace(values).sum(values * values))


def _residuals(columns: Columns, regression: Operator, level: int | None) -> FloatArray:
    """Components of variance 1 with no mean in z, or zeros."""
    xp = namespace(columns.values[0])

    def without_z(rows: FloatArray) -> FloatArray:
        return standardised(unexplained(rows, regression(rows)))

    parts = []
    for column, levels in zip(columns.values, columns.levels, strict=True):
        rows = without_z(components(Columns([column], [levels])).rows)
        # Wavelets of the residuals vary far less with z than those of the column would.
        if level is not None and not levels and count_distinct(column) > 2:
            rows = without_z(components(Columns([rows[0, :]], [0]), level).rows)
        parts.append(rows)
    return xp.concat(parts)


def _coordinates(variable: FloatArray) -> list[Callable[[slice], FloatArray]]:
    xp = namespace(variable)
    return [xp.sum(xp.abs(variable), axis=0).__getitem__]


def _flipped(
    u: FloatArray, contrasts: FloatArray, count: int, rng: np.random.Generator, execution: Execution
) -> Floats:
    """‖Σ_i s_i u_i g_iᵀ‖² for `count` draws of the signs."""
    xp, n = namespace(u), u.shape[1]
    run = -(-n // _MOST_SIGNS)
    # In a sorted table, runs of adjacent rows would have means of their own.
    order = to_device(rng.permutation(n + -n % run).reshape(-1, run), u)

    def in_runs(rows: FloatArray) -> FloatArray:
        return gather(xp.concat([rows.T, xp.zeros_like(rows.T[:run, :])]), order)

    products = in_runs(u).mT @ in_runs(contrasts)
    terms = xp.reshape(products, (products.shape[0], -1))
    # Where rare values of u and v happen never to meet, the terms understate their own variance.
    # So it is not taken to be below that of independent u and v.
    independent = _energy(u) * _energy(contrasts) / n
    widening = max(1.0, independent / (_energy(terms) or np.inf))
    sizes = np.empty(count)
    for start, stop in spans(count, execution.chunk // max(terms.shape)):
        signs = np.where(rng.random((stop - start, terms.shape[0])) < 0.5, 1.0, -1.0)
        sums = to_device(signs, u) @ terms
        sizes[start:stop] = widening * to_host(xp.vecdot(sums, sums))
    return sizes
