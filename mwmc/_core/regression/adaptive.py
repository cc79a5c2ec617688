"""The regression that chooses its own terms: rounds of new candidates and stepwise selection."""

from dataclasses import dataclass, replace
from math import log

import numpy as np

from ..arrays import FloatArray, Floats, Indices, dots, namespace, rows_at, to_device, to_host
from ..bases.scaling import robustly_standardised
from ..linalg import RIDGE, Span, mean_squares, moments, standardised
from . import candidates
from .additive import in_units, is_rounding_error
from .basis import TIED_WITHIN, winsorised
from .candidates import Terms, penalty
from .confounders import Confounders
from .design import Design
from .pursuit import added_ridge, multiplied_ridge
from .stepwise import stepwise

# These limits bound the time.
_MOST_ROUNDS, _PURSUIT_ROUNDS, _MOST_PARENTS = 12, 4, 16
# Huber's bound on residuals, in interquartile ranges: 3.4 standard deviations of a normal law.
_HUBER = 2.5


@dataclass(frozen=True)
class Regression:
    """A variable split into a function of z and the rest.

    Attributes
    ----------
    span
        The functions of z that were regressed on.
    target
        What the chosen terms were fitted to: the values less their part in the first span, with
        outlying residuals drawn in.
    directions, penalties
        For each chosen term, the unit vector that it alone adds to the span, and its penalty.
    """

    values: FloatArray
    fitted: FloatArray
    residuals: FloatArray
    span: Span
    target: FloatArray
    directions: FloatArray
    penalties: Floats


def regress(
    values: FloatArray, design: Design, *, robust: bool, first: Span | None = None
) -> Regression:
    """Regress values whose bulk is of about unit size on the linear span and the terms that help.

    If `robust`, outlying residuals have bounded influence (Huber 1964). With a `first` span in
    place of the linear one, the search is quicker: it has no oblique directions, and no steps until
    something else is found. If the fit leaves only rounding error, the residuals are exact zeros.
    """
    xp, n = namespace(values), values.shape[0]
    thorough = pursuing = first is None
    first = span = first or design.linear
    rest = first.exact_residuals(values)

    def refitted(residuals: FloatArray, span: Span) -> tuple[FloatArray, FloatArray]:
        return huber(rest, residuals, span) if robust else (rest, residuals)

    target, residuals = refitted(rest, span)
    terms, freedom = Terms.of(design.mains[:0, :], np.empty(0)), n - first.rank
    directions = terms.rows
    if thorough and design.long and not is_rounding_error(residuals, values):
        # This saves a round or two. In so many rows, other terms still stand out afterwards.
        terms = candidates.additive_model(residuals, design)
        span, directions = _fitted(first, first.residuals(terms.rows))
        target, residuals = refitted(span.exact_residuals(rest), span)
    charged = terms.penalties
    for turn in range(_MOST_ROUNDS if design.mains.shape[0] else 0):
        if is_rounding_error(residuals, values):
            break
        fit = values - rest + target - residuals
        # The terms whose loss would cost most are the likeliest to interact.
        order = np.argsort(-np.abs(to_host(dots(directions, target))))[:_MOST_PARENTS]
        parents = rows_at(terms.rows, order if turn else order[:0])
        new = _screened(residuals, terms, parents, design, thorough, turn > 0)
        if thorough:
            new += candidates.sinusoid(residuals, span, design)
        if thorough and design.width > 1:
            new.append(candidates.curves(fit, design, penalty(1)))
        if thorough and turn < _PURSUIT_ROUNDS:
            ridge = added_ridge(fit, residuals, span, design) if pursuing else []
            new += ridge + multiplied_ridge(fit, residuals, span, design)
            pursuing = bool(ridge)
        promising, their_charges = _promising(new, residuals, span)
        if not len(promising):
            break
        before = freedom * log(float(mean_squares(residuals))) + charged.sum()
        pool, charged = Terms.joined([terms, promising]), np.concatenate([charged, their_charges])
        rows = first.residuals(xp.concat([pool.rows, target[None, :]]))
        chosen = stepwise(moments(rows, rows), charged, len(terms), freedom)
        terms, charged = pool.at(chosen), charged[chosen]
        span, directions = _fitted(first, rows_at(rows, chosen))
        after = freedom * log(float(mean_squares(span.residuals(target))) + RIDGE**4)
        target, residuals = refitted(span.exact_residuals(rest), span)
        # Chance alone earns a little, which is not worth another round if that is slow.
        if after + charged.sum() > before - penalty(n if design.long else 1):
            break
    if thorough and not is_rounding_error(residuals, values):
        labels = design.replicates.lacking_fit(values, residuals, n - span.rank, design.factors)
        if labels is not None and not design.linear.groups:
            return regress(values, design.with_factor(labels), robust=robust)
    residuals = rest - target + residuals
    if is_rounding_error(residuals, values):
        residuals = xp.zeros_like(values)
    fitted = values - residuals
    return Regression(values, fitted, residuals, span, target, directions, terms.penalties)


def adaptive_residuals(column: FloatArray, z: Confounders) -> FloatArray:
    """A column's least-squares residuals from `regress`, box by box, in its own units."""
    xp, boxes = namespace(column), z.boxes()
    scores, scale = robustly_standardised(column)
    parts = [
        regress(xp.take(scores, rows), Design.of(z.within(rows)), robust=False).residuals
        for rows in boxes
    ]
    return in_units(xp.take(xp.concat(parts), xp.argsort(xp.concat(boxes), stable=False)), scale)


def _screened(
    residuals: FloatArray,
    chosen: Terms,
    parents: FloatArray,
    design: Design,
    thorough: bool,
    later: bool,
) -> list[Terms]:
    """Main effects, and steps; and the products of each with `parents`, and of main effects."""
    xp, lines = namespace(residuals), np.count_nonzero(design.orders == 1)
    # A factor of order k is one of about k for each column. That count is halved, since two main
    # effects give the same product either way round.
    factors = design.interacting
    factors = factors if thorough else factors[design.orders[factors] == 1]
    of_factors = np.maximum(lines / 2, 1) * design.orders[factors]
    of_parents = np.full(parents.shape[0], 1.0 + lines + parents.shape[0])
    found = [candidates.main_effects(residuals, chosen, design)]
    if design.width > 1:
        counts = np.concatenate([of_factors, of_parents])
        found.append(candidates.products(residuals, factors, parents, counts, design))
    if (thorough or later) and design.axes.shape[0]:
        every = xp.concat([xp.ones_like(residuals)[None, :], parents]), np.append(1, of_parents)
        found.append(candidates.steps(residuals, *every, design))
    return found


def _promising(kinds: list[Terms], residuals: FloatArray, span: Span) -> tuple[Terms, Floats]:
    """The candidates, standardised, that might be chosen; and their penalties as charged.

    A penalty is raised as far as White's (1980) variance of the coefficient exceeds the usual one.
    A term that fits m stray rows then scores at most m, however far they stray.
    """
    xp, n = namespace(residuals), residuals.shape[0]
    total, free = float(residuals @ residuals), n - span.rank

    def merits(terms: FloatArray, squares: Floats, charges: Floats) -> Floats:
        explained = to_host(dots(terms, residuals)) ** 2 / ((squares + RIDGE * n) * total)
        gains: Floats = -free * np.log1p(-np.minimum(explained, 1 - RIDGE))
        return gains / charges

    def hopeful(merits: Floats) -> Indices:
        # If none pays alone, the search is over. Otherwise, others may pay once it has joined.
        return np.flatnonzero(merits > (1 / 4 if merits.max(initial=0) > 1 else 1))

    # Most fail even at their plain penalty, which takes no residuals of theirs to see.
    plain = [merits(each.rows, span.residual_squares(each.rows), each.penalties) for each in kinds]
    kept, ends = hopeful(np.concatenate(plain)), np.cumsum([len(each) for each in kinds])
    own = zip(kinds, np.split(kept, np.searchsorted(kept, ends[:-1])), ends, strict=True)
    new = Terms.joined([each.at(places - end + len(each)) for each, places, end in own])
    if not len(new):
        return new, new.penalties
    new = replace(new, rows=standardised(new.rows))
    rows = span.residuals(new.rows)
    squares = rows * rows
    sums = to_host(xp.sum(squares, axis=1))
    white = to_host(dots(squares, residuals * residuals)) * n / ((sums + RIDGE * n) * total)
    charged = new.penalties * np.maximum(white, 1)
    kept = hopeful(merits(rows, sums, charged))
    return new.at(kept), charged[kept]


def huber(values: FloatArray, residuals: FloatArray, span: Span) -> tuple[FloatArray, FloatArray]:
    """Huber's pseudo-observations (the fit plus winsorised residuals), and their own residuals.

    Three steps from the least-squares `residuals` are close enough to convergence.
    """
    xp, target, left = namespace(values), values, residuals
    for _ in range(3):
        bound = _HUBER * robustly_standardised(left, TIED_WITHIN)[1]
        if not 0 < bound < float(xp.max(xp.abs(left))):
            break
        inner = winsorised(left, bound)
        target, residuals = values - left + inner, span.residuals(inner)
        left = left - inner + residuals
    return target, residuals


def _fitted(first: Span, rows: FloatArray) -> tuple[Span, FloatArray]:
    """The span with these rows, which are orthogonal to it, and each one's own direction."""
    xp, gram = namespace(rows), moments(rows, rows)
    inverse = np.linalg.inv(gram).astype(np.float64)
    dual = inverse / np.sqrt(inverse.diagonal()[:, None] * rows.shape[1])
    return Span(xp.concat([first.basis, Span.of(rows, gram).basis]), first.groups), to_device(
        dual, rows
    ) @ rows
