"""The statistics of a pair of binned columns.

Each term has a `rough` log p-value for a whole tile, from the normal limit, and a `careful` one
for the pairs that look interesting. Both take sums of products with shape (functions of x,
functions of y, *pairs).
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.special import erfcx

from ..arrays import FloatArray, Floats, as_floats, namespace, to_device, to_host
from ..nulls.large_deviations import ROWS_LOST, deviance, log_chi2_tail, log_normal_tails
from . import crosstabs
from .columns import Block
from .shapes import BEND, CURVES, LINE, PATTERNS, Shapes, indicators
from .tables import Margin, strips


@dataclass(frozen=True)
class Term(ABC):
    """Functions of x and of y, a share of the level, and the `fewest` filled bins that it needs."""

    x: Shapes
    y: Shapes
    share: float
    fewest: tuple[int, int] = (2, 2)

    @abstractmethod
    def rough(self, sums: FloatArray, x: Margin, y: Margin) -> Floats: ...

    @abstractmethod
    def careful(self, sums: Floats, x: Margin, y: Margin) -> Floats: ...


class Best(Term):
    """The best pair of functions, which pays for its share (a weighted Bonferroni test)."""

    def rough(self, sums: FloatArray, x: Margin, y: Margin) -> Floats:
        xp = namespace(sums)
        scores = to_host(
            reduce(xp.maximum, (xp.max(s, axis=(0, 1)) for s in self._scores(sums, x, y)))
        )
        # The winner's z-score is at least this, and erfcx falls.
        least = np.sqrt(np.maximum(scores / 2 - np.log(self._shares().max()), 0))
        logs: Floats = np.log(erfcx(least)) - scores / 2 + self._unused(x, y)
        return logs

    def careful(self, sums: Floats, x: Margin, y: Margin) -> Floats:
        scores = np.concatenate(list(self._scores(sums, x, y)))
        i, j = np.divmod(np.argmax(scores.reshape(-1, len(sums[0, 0])), axis=0), len(self.y.values))
        f, g = self.x.values.T[:, i], self.y.values.T[:, j]
        value = _deviance(sums[i, j, np.arange(len(i))], f, x, g, y)
        return log_normal_tails(value) - np.log(self._shares()[i, j]) + self._unused(x, y)

    def _shares(self) -> Floats:
        return np.outer(self.x.shares, self.y.shares)

    def _unused(self, x: Margin, y: Margin) -> Floats | float:
        """The log of the share of the functions that exist in each pair."""
        return 0.0

    def _scores(self, sums: FloatArray, x: Margin, y: Margin) -> Iterator[FloatArray]:
        """Squared z-scores less their penalties, for a strip of x's functions at a time."""
        x_totals, x_scales = x.moments(self.x.values)
        y_totals, y_scales = y.moments(self.y.values)
        y_means, y_scales = (
            y_totals / y.n,
            y_scales * namespace(sums).clip(y.n - ROWS_LOST, 0.0, None),
        )
        logs = 2 * np.log(self._shares())
        bonus = to_device(logs.reshape(*logs.shape, *[1] * (sums.ndim - 2)), sums)
        for strip in strips(sums.shape[0], math.prod(sums.shape[1:])):
            scores = x_totals[strip, None, ...] * y_means
            scores -= sums[strip, ...]
            scores *= scores
            scores *= x_scales[strip, None, ...]
            scores *= y_scales
            scores += bonus[strip, ...]
            yield scores


class BestCategory(Best):
    """`Best` where x's functions are indicators, and y's too if there are several."""

    def _unused(self, x: Margin, y: Margin) -> Floats | float:
        filled = x.levels * y.levels if len(self.y.values) > 1 else x.levels
        return np.log(np.maximum(to_host(filled), 1) / self._shares().size)


class Groups(Term):
    """An analysis of variance: one function of y, by the categories of x."""

    def rough(self, sums: FloatArray, x: Margin, y: Margin) -> Floats:
        return log_chi2_tail(to_host(self._effects(sums, x, y)[1]), to_host(x.levels) - 1)

    def careful(self, sums: Floats, x: Margin, y: Margin) -> Floats:
        effects, plain = map(to_host, self._effects(sums, x, y))
        g = np.repeat(self.y.values.T, len(plain), axis=1)
        along = _deviance(np.sum(effects * sums[:, 0], axis=0), effects, x, g, y)
        return log_chi2_tail(np.minimum(along, plain), to_host(x.levels) - 1)

    def _effects(self, sums: FloatArray, x: Margin, y: Margin) -> tuple[FloatArray, FloatArray]:
        """Each category's mean less the overall mean, and the chi-squared statistic."""
        xp = namespace(sums)
        totals, scales = y.moments(self.y.values)
        excess = sums[:, 0, ...] - x.counts * (totals / y.n)
        effects = excess / xp.clip(x.counts, 1.0, None)
        return effects, xp.sum(effects * excess, axis=0) * scales[0, ...] * (y.n - 1)


class Crosstab(Term):
    """The G test of two nominal columns."""

    def rough(self, sums: FloatArray, x: Margin, y: Margin) -> Floats:
        return crosstabs.log_pvalue(to_host(as_floats(sums)), to_host(x.counts), to_host(y.counts))

    def careful(self, sums: Floats, x: Margin, y: Margin) -> Floats:
        return self.rough(sums, x, y)


def _deviance(sums: Floats, f: Floats, x: Margin, g: Floats, y: Margin) -> Floats:
    """Of one pair of functions for each pair of columns; 0 where one of them is constant."""
    n, x_counts, y_counts = to_host(x.n), to_host(x.counts), to_host(y.counts)
    f_means, g_means = np.sum(f * x_counts, axis=0) / n, np.sum(g * y_counts, axis=0) / n
    f, g = f - f_means, g - g_means
    scatter = np.sum(f * f * x_counts, axis=0) * np.sum(g * g * y_counts, axis=0)
    excess = sums - n * f_means * g_means
    value, varied = np.zeros(len(sums)), np.flatnonzero(scatter > 1e-9)
    f, x_counts, g, y_counts = (
        array.take(varied, axis=1)
        for array in (f * np.where(excess < 0, -1, 1), x_counts, g, y_counts)
    )
    value[varied] = deviance(
        f, x_counts, g, y_counts, np.abs(excess[varied]) / scatter[varied] ** 0.5
    )
    return value


def terms(x: Block, y: Block) -> tuple[Term, ...]:
    """The plainest first. If one block is nominal, it is x."""
    of_x, of_y = indicators(len(x.counts)), indicators(len(y.counts))
    if y.nominal:
        return Crosstab(of_x, of_y, 0.5), BestCategory(of_x, of_y, 0.5)
    if x.nominal:
        return (
            Groups(of_x, LINE, 0.6),
            BestCategory(of_x, LINE, 0.15),
            Groups(of_x, BEND, 0.15, (2, 3)),
            Best(of_x, PATTERNS, 0.1, (2, 3)),
        )
    return (
        Best(LINE, LINE, 0.3),
        Best(CURVES, LINE, 0.2, (3, 2)),
        Best(LINE, CURVES, 0.2, (2, 3)),
        Best(PATTERNS, PATTERNS, 0.3, (3, 3)),
    )
