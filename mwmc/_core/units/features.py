"""The functions of a variable that are tested, with what the adjustment explains taken out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import FloatArray, Floats, Mask, namespace, rows_at, stacked, to_device, to_host
from ..bases.hats import mirrored_hats
from ..bases.ranks import mid_ranks
from ..bases.scaling import OUTLIER_DISTANCE, robustly_standardised
from ..components import Transform, evaluate
from ..groups import Groups, by_frequency, count_distinct, indicators
from ..linalg import LEAST_VARIANCE, mean_squares, moments, principal_components, standardised
from ..regression.basis import TIED_WITHIN, winsorised
from .selection import Candidates, Model, Weighting

# Rarer categories are merged, and wider variables give way to their principal components.
_MOST_LINES = 64
# So many columns have curves and spreads, and are fitted one by one.
_MOST_DETAILED = 8
# A curved fit that leaves less than this share of what a line leaves has found a formula.
_FORMULA = 0.002
# A bounded residual with this correlation to the residual needs no terms of its own.
_ALIKE = 0.98
# Only a fit that leaves this share of the degrees of freedom does not separate values by chance.
_AMPLE = 0.9


class Block(Enum):
    """A set of functions that is tested as one."""

    TREND = auto()  # the bounded residual, or the categories' indicators
    SPREAD = auto()  # its square
    SHAPES = auto()  # hats of the trend
    BEND = auto()  # the square of the bounded value
    WAVES = auto()  # of the ranks
    INNOVATION = auto()  # a series' trend given its own past
    RECENT = auto()  # a weighted sum of its last innovations


class Pairing(NamedTuple):
    """A component: a predictor's block, a response's, and their share of the weight."""

    predictor: Block
    response: Block
    weight: float


# These share the weight that the trend leaves.
_NONLINEAR = (
    Pairing(Block.BEND, Block.TREND, 0.35),
    Pairing(Block.WAVES, Block.TREND, 0.2),
    Pairing(Block.TREND, Block.SPREAD, 0.2),
    Pairing(Block.BEND, Block.SPREAD, 0.15),
    Pairing(Block.SHAPES, Block.SHAPES, 0.1),
)


@dataclass(frozen=True)
class Lines:
    """A variable as rows: its `numeric` columns' robust scores, and then its indicators."""

    rows: FloatArray
    numeric: int

    @classmethod
    def of(cls, columns: Sequence[FloatArray], categorical: Sequence[bool]) -> "Lines":
        """Constant columns play no part."""
        numbers, others = [], []
        for column, coded in zip(columns, categorical, strict=True):
            if (count := count_distinct(column)) == 2:
                others.append(standardised(indicators(column)[1:, :]))
            elif count > 2 and coded:
                groups = Groups.of([column])
                places = np.minimum(by_frequency(to_host(groups.sizes)), _MOST_LINES - 1)
                others.append(
                    standardised(indicators(groups.at_rows(to_device(1.0 * places, column))))
                )
            elif count > 2:
                numbers.append(winsorised(robustly_standardised(column)[0], OUTLIER_DISTANCE))
        rows = namespace(columns[0]).concat([stacked(numbers, columns[0]), *others])
        if rows.shape[0] > _MOST_LINES:
            return cls(_leading(rows, _MOST_LINES), 0)
        return cls(rows, len(numbers))

    @property
    def main(self) -> FloatArray:
        """The rows, or their leading principal components if they are many."""
        return _leading(self.rows, _MOST_DETAILED)


def _leading(rows: FloatArray, count: int) -> FloatArray:
    if rows.shape[0] <= count:
        return rows
    components = principal_components(standardised(rows))
    return components[max(components.shape[0] - count, 0) :, :]


@dataclass(frozen=True)
class Features:
    """The `rows` of all blocks, each block's `places` there, and the terms that the trend needed.

    If the terms determine the variable, there are no blocks.
    """

    rows: FloatArray
    places: Mapping[Block, slice]
    terms: FloatArray

    @classmethod
    def of(
        cls,
        lines: Lines,
        first: Model,
        mains: Candidates | None,
        wanted: Sequence[Block] = tuple(Block),
        centre: Weighting = lambda rows: rows,
    ) -> "Features":
        """Adjusted for the `first` model and any `mains` that they need. `centre` sweeps strata."""
        xp, main = namespace(lines.rows), lines.main
        linear = first.fitted(lines.rows)
        model = first.selected(main, mains, linear[0, :])
        fitted = linear if model is first else model.fitted(lines.rows)
        residuals = centre(lines.rows - fitted)
        least = _FORMULA * mean_squares(centre(lines.rows - linear)) + LEAST_VARIANCE
        varies = to_host(mean_squares(residuals) > least)
        if model.freedom >= _AMPLE * model.dimensions:
            varies[lines.numeric :] &= ~_separated(lines.rows, fitted)[lines.numeric :]
        live = np.flatnonzero(varies)
        if not len(live):
            return cls(residuals[:0, :], {}, model.terms)
        numeric = live[live < lines.numeric]
        trends = [_bounded(residuals[j, :]) for j in numeric.tolist()]
        trend = xp.concat([stacked(trends, main[0, :]), rows_at(residuals, live[len(numeric) :])])
        blocks = {Block.TREND: trend}
        if 0 < len(numeric) <= _MOST_DETAILED:
            values = xp.unstack(rows_at(lines.rows, numeric))
            each = {
                Block.SPREAD: lambda: [u[None, :] ** 2 for u in trends],
                Block.SHAPES: lambda: [mirrored_hats(u, 1) for u in trends],
                Block.BEND: lambda: [_bounded(v)[None, :] ** 2 for v in values],
                Block.WAVES: lambda: [_waves(v) for v in values],
            }
            blocks |= {block: xp.concat(each[block]()) for block in wanted if block in each}
        rows = standardised(xp.concat(list(blocks.values())))
        ends = np.cumsum([0, *(block.shape[0] for block in blocks.values())]).tolist()
        if mains is not None and len(blocks) > 1:
            bounded, others = rows[: ends[1], :], rows[ends[1] :, :]
            alike = moments(bounded, standardised(rows_at(residuals, live))).diagonal()
            if alike.min() < _ALIKE:  # outliers may have hidden terms
                model = model.selected(_leading(bounded, _MOST_DETAILED), mains, fitted[0, :])
            # The mean of any function of the variable is likely to be a curve in its own mean.
            wider = model.selected(others, mains, fitted[0, :])
            rows = xp.concat([bounded, others - wider.fitted(others)])
        places = {block: slice(*pair) for block, pair in zip(blocks, pairwise(ends), strict=True)}
        return cls(rows, places, model.terms)


def _separated(indicators: FloatArray, fitted: FloatArray) -> Mask:
    """Whether the fit is higher at each row of a category than at any other."""
    xp, inside = namespace(fitted), indicators > 0
    lowest = xp.min(xp.where(inside, fitted, np.inf), axis=1)
    return to_host(lowest > xp.max(xp.where(inside, -np.inf, fitted), axis=1) + TIED_WITHIN)


def _bounded(values: FloatArray) -> FloatArray:
    """On [-1, 1], and nearly linear out to two interquartile ranges from the median."""
    return namespace(values).tanh(robustly_standardised(values, TIED_WITHIN)[0] / 2)


def _waves(values: FloatArray) -> FloatArray:
    return evaluate(Transform.CURVES, (2 * mid_ranks(values) + 1) / values.shape[0] - 1)


def pairings(first: Sequence[Pairing]) -> list[Pairing]:
    """These components, and then the others with the weight that is left."""
    rest = 1 - sum(each.weight for each in first)
    return [*first, *(each._replace(weight=rest * each.weight) for each in _NONLINEAR)]


def whitening(rows: FloatArray) -> Floats:
    """(R Rᵀ)^(-1/2) for each matrix R of rows, without the directions that are rounding error.

    Unlike Gram-Schmidt, this symmetric form (Löwdin 1950) does not depend on the rows' order.
    """
    variances, axes = np.linalg.eigh(moments(rows, rows))
    kept = variances > np.maximum(1e-6 * variances[..., -1:], LEAST_VARIANCE)
    roots = np.sqrt(np.where(kept, variances, np.inf) * rows.shape[-1])
    inverse_root: Floats = axes / roots[..., None, :] @ axes.mT
    return inverse_root
