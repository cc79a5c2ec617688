"""A test of Eq. 11 on residuals u and v, by a wild bootstrap.

Eq. 11 is Σ_i u_i g_iᵀ, where g_i is v_i less its neighbours in z. Given v and z, its terms are
independent and, under the null, centred, so random signs on them imitate its distribution. Unlike
a permutation among neighbours, that needs no neighbour to be near or to have the same variance.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray, Floats, as_floats, namespace
from ..execution import Execution
from ..groups import count_distinct
from ..linalg import squared_norm, standardised
from ..nulls.permutation.orientation import swapped
from ..nulls.pvalues import exceedances
from ..nulls.wild_bootstrap import wild_bootstrap
from ..regression.adaptive import adaptive_residuals
from ..regression.confounders import Confounders, prepare
from .coordinates import Columns, encoded
from .covariance import complete, paired, rv, unexplained
from .graph import RELATIVE_TIE, NeighbourGraph
from .lack_of_fit import grid, resemblance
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
_LACK_OF_FIT_CORRELATION, _LACK_OF_FIT_SCORE = 0.1, 3.5
# A row whose 1 - leverage is below this is fitted exactly, and its residual is rounding error.
_LEAST_RESIDUAL_VARIANCE = 1e-6


@dataclass(frozen=True)
class Bootstrapped:
    """The sample's statistic and then the resamples', and how far apart equal ones may be."""

    statistics: Floats
    tolerance: float


def rows_needed(numeric: int, categories: int) -> int:
    """The fewest rows for a p-value, given so many numeric columns and categories in z."""
    columns = numeric + min(numeric, _FIRST_COLUMNS)
    return _SPARE_ROWS + _ROWS_PER_COLUMN * columns + _ROWS_PER_CATEGORY * categories


def bootstrapped_coefficients(
    x: Columns,
    y: Columns,
    z: Columns,
    graph: NeighbourGraph,
    level: int | None,
    n_resamples: int,
    rng: np.random.Generator,
    execution: Execution,
) -> Bootstrapped:
    """The RV coefficient of the residuals on z, and its bootstrap distribution.

    The adaptive regression misses many small products of z's columns, so they are regressed on
    too. If they are too many, a second test subtracts their `allowance`, and the less significant
    test is returned: that is valid if either of them is.
    """
    xp = namespace(graph.weights)
    confounders = prepare([as_floats(c) for c in z.values], [k > 0 for k in z.categories])
    terms = quadratic(confounders)
    span, seed = terms.span, rng.integers(2**63)

    def adaptive(rows: FloatArray) -> FloatArray:
        left = xp.stack([adaptive_residuals(row, confounders) for row in xp.unstack(rows)])
        rest, beyond = span.exact_residuals(rows), span.exact_residuals(rows - left)
        # The adaptive fit is one more regressor. Taken whole, its rough imitation of a quadratic
        # would leave the same error in x and y.
        size = xp.sum(beyond * beyond, axis=1, keepdims=True)
        slope = xp.sum(rest * beyond, axis=1, keepdims=True) / (size + as_floats(size == 0))
        return unexplained(rest, rest - xp.clip(slope, 0.0, 1.0) * beyond, _APPROXIMATION)

    def residuals(regression: Operator) -> list[FloatArray]:
        return [_residuals(variable, regression, level) for variable in (x, y)]

    def test(sides: list[FloatArray], allowed: Operator) -> Bootstrapped:
        u, v = sides
        same_signs = np.random.default_rng(seed)
        norms = [np.linalg.norm(paired(side, graph, execution.chunk)) for side in (u, v)]
        if not all(norms):
            return Bootstrapped(np.zeros(1 + n_resamples), 0.0)
        if swapped(_coordinates(u), _coordinates(v), u.shape[1], same_signs):
            u, v = v, u
        removed = span.residuals(allowed(v))
        differences = span.residuals(graph.laplacian(v)) - removed
        share = min(1.0, squared_norm(removed) / (squared_norm(differences) or 1.0))
        inflation = 1 + _UNSEEN_VARIANCE * share * rv(complete(xp.concat([u, v])), u.shape[0])
        # A residual is smaller than the error that it stands for, by its leverage.
        errors = u * xp.maximum(1 - span.leverage, _LEAST_RESIDUAL_VARIANCE) ** -0.5
        resampled = inflation * wild_bootstrap(
            errors, differences, n_resamples, same_signs, execution
        )
        statistics = np.append(squared_norm(u @ differences.T), resampled) / (norms[0] * norms[1])
        return Bootstrapped(statistics, RELATIVE_TIE * float(statistics.mean()))

    adapted = residuals(adaptive)
    _require_fit(adapted, confounders)
    tests = [test(adapted, xp.zeros_like)]
    if not terms.complete:
        tests.append(test(residuals(span.exact_residuals), allowance(terms, graph, rng)))
    return max(tests, key=lambda each: exceedances(each.statistics, each.tolerance))


def _require_fit(sides: list[FloatArray], confounders: Confounders) -> None:
    """Refuse lack of fit in both variables, which would pass for dependence. In one it is noise."""
    cells = grid(confounders)

    def lacks_fit(row: FloatArray) -> bool:
        correlation, score = resemblance(row, cells)
        return correlation > _LACK_OF_FIT_CORRELATION and score > _LACK_OF_FIT_SCORE

    if all(any(map(lacks_fit, namespace(side).unstack(side))) for side in sides):
        raise ValueError(
            "x and y both vary with given in ways that the regression cannot follow on this "
            "sample, so a p-value would take that for dependence. Add columns to given that "
            "express those effects, or take the coefficient alone from conditional_rv"
        )


def _residuals(columns: Columns, regression: Operator, level: int | None) -> FloatArray:
    """The variable's components residualised on z, with variance 1, or 0 if z determines them."""
    xp = namespace(columns.values[0])

    def without_z(rows: FloatArray) -> FloatArray:
        return standardised(unexplained(rows, regression(rows)))

    parts = []
    for column, categories in zip(columns.values, columns.categories, strict=True):
        rows = without_z(encoded(Columns([column], [categories])).rows)
        # Wavelets of the residuals vary far less with z than those of the column would.
        if level is not None and not categories and count_distinct(column) > 2:
            rows = without_z(encoded(Columns([rows[0, :]], [0]), level).rows)
        parts.append(rows)
    return xp.concat(parts)


def _coordinates(variable: FloatArray) -> list[Callable[[slice], FloatArray]]:
    """What `swapped` compares: a summary that the components' order and signs do not change."""
    xp = namespace(variable)
    return [xp.sum(xp.abs(variable), axis=0).__getitem__]
