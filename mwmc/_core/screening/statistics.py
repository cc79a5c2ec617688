"""The component statistics of a pair of binned columns.

Each has two log p-values: by the normal approximation, for a whole tile, and by the slower
large-deviation approximation, for the pairs that may be significant. Both take sums of products
with shape (functions of x, functions of y, *pairs).
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.special import erfcx

from ..arrays import FloatArray, Floats, as_floats, namespace, to_device, to_host
from ..components import OF_CATEGORIES, Transform, weighted_components
from ..nulls.large_deviations import ROWS_LOST, deviance, log_chi2_tail, log_normal_tails
from . import crosstabs
from .columns import BINS, Block
from .contrasts import BinFunctions, indicators, of_numeric_bins
from .tables import Margin, strips


@dataclass(frozen=True)
class Statistic(ABC):
    """Functions of x, functions of y, and the weight of their statistic."""

    x: BinFunctions
    y: BinFunctions
    weight: float

    @abstractmethod
    def normal(self, sums: FloatArray, x: Margin, y: Margin) -> Floats: ...

    @abstractmethod
    def large_deviation(self, sums: Floats, x: Margin, y: Margin) -> Floats: ...


class Maximum(Statistic):
    """The most correlated pair of functions, with a weighted Bonferroni correction."""

    def normal(self, sums: FloatArray, x: Margin, y: Margin) -> Floats:
        xp = namespace(sums)
        scores = to_host(
            reduce(xp.maximum, (xp.max(s, axis=(0, 1)) for s in self._scores(sums, x, y)))
        )
        # A score is z² + 2 log w, so p / w = erfcx(z / √2) exp(-score / 2). The best pair's z / √2
        # is at least `least`, and erfcx falls, so this bounds p / w from above.
        least = np.sqrt(np.maximum(scores / 2 - np.log(self._weights().max()), 0))
        logs: Floats = np.log(erfcx(least)) - scores / 2 + self._log_weight_present(x, y)
        return logs

    def large_deviation(self, sums: Floats, x: Margin, y: Margin) -> Floats:
        scores = np.concatenate(list(self._scores(sums, x, y)))
        i, j = np.divmod(np.argmax(scores.reshape(-1, len(sums[0, 0])), axis=0), len(self.y.values))
        f, g = self.x.values.T[:, i], self.y.values.T[:, j]
        value = _deviance(sums[i, j, np.arange(len(i))], f, x, g, y)
        return (
            log_normal_tails(value) - np.log(self._weights()[i, j]) + self._log_weight_present(x, y)
        )

    def _weights(self) -> Floats:
        return np.outer(self.x.weights, self.y.weights)

    def _log_weight_present(self, x: Margin, y: Margin) -> Floats | float:
        """The log of the total weight of the functions that exist in each pair's rows."""
        return 0.0

    def _scores(self, sums: FloatArray, x: Margin, y: Margin) -> Iterator[FloatArray]:
        """z² + 2 log w for each pair of functions, for a strip of x's functions at a time."""
        x_totals, x_scales = x.sums_and_scales(self.x.values)
        y_totals, y_scales = y.sums_and_scales(self.y.values)
        y_means, y_scales = (
            y_totals / y.n,
            y_scales * namespace(sums).clip(y.n - ROWS_LOST, 0.0, None),
        )
        logs = 2 * np.log(self._weights())
        bonus = to_device(logs.reshape(*logs.shape, *[1] * (sums.ndim - 2)), sums)
        for strip in strips(sums.shape[0], math.prod(sums.shape[1:])):
            scores = x_totals[strip, None, ...] * y_means
            scores -= sums[strip, ...]
            scores *= scores
            scores *= x_scales[strip, None, ...]
            scores *= y_scales
            scores += bonus[strip, ...]
            yield scores


class CategoryMaximum(Maximum):
    """`Maximum` where x's functions are indicators, and y's too if there are several."""

    def _log_weight_present(self, x: Margin, y: Margin) -> Floats | float:
        filled = x.filled * y.filled if len(self.y.values) > 1 else x.filled
        return np.log(np.maximum(to_host(filled), 1) / self._weights().size)


class Anova(Statistic):
    """An analysis of variance: one function of y, by the categories of x."""

    def normal(self, sums: FloatArray, x: Margin, y: Margin) -> Floats:
        return self._log_tail(to_host(self._effects(sums, x, y)[1]), x, y)

    def large_deviation(self, sums: Floats, x: Margin, y: Margin) -> Floats:
        effects, chi_squared = map(to_host, self._effects(sums, x, y))
        g = np.repeat(self.y.values.T, len(chi_squared), axis=1)
        of_effects = _deviance(np.sum(effects * sums[:, 0], axis=0), effects, x, g, y)
        return self._log_tail(np.minimum(of_effects, chi_squared), x, y)

    def _log_tail(self, value: Floats, x: Margin, y: Margin) -> Floats:
        """The chi-squared law; for many categories, shifted to have the permutations' variance.

        For k categories of sizes m and an excess kurtosis κ, that is about
        2 (k - 1)(n - k) / (n + 1) + κ (Σ 1 / m - k² / n) (Box and Watson 1962).
        """
        k, n = to_host(x.filled), to_host(x.n)
        if x.counts.shape[0] <= BINS:
            return log_chi2_tail(value, k - 1)
        shares, sizes = to_host(y.counts / y.n), to_host(x.counts)
        g = self.y.values.reshape(-1, *[1] * n.ndim)
        squares = (g - np.sum(g * shares, axis=0)) ** 2
        second, fourth = np.sum(squares * shares, axis=0), np.sum(squares**2 * shares, axis=0)
        kurtosis = fourth / np.maximum(second, 1e-9) ** 2 - 3
        uneven = np.sum((sizes > 0) / np.maximum(sizes, 1), axis=0) - k * k / n
        degrees = np.maximum((k - 1) * (n - k) / (n + 1) + kurtosis * uneven / 2, 1)
        return log_chi2_tail(value - (k - 1) + degrees, degrees)

    def _effects(self, sums: FloatArray, x: Margin, y: Margin) -> tuple[FloatArray, FloatArray]:
        """Each category's mean less the overall mean, and the chi-squared statistic."""
        xp = namespace(sums)
        totals, scales = y.sums_and_scales(self.y.values)
        excess = sums[:, 0, ...] - x.counts * (totals / y.n)
        effects = excess / xp.clip(x.counts, 1.0, None)
        return effects, xp.sum(effects * excess, axis=0) * scales[0, ...] * (y.n - 1)


class Crosstab(Statistic):
    """The G test of two nominal columns."""

    def normal(self, sums: FloatArray, x: Margin, y: Margin) -> Floats:
        return crosstabs.log_pvalue(to_host(as_floats(sums)), to_host(x.counts), to_host(y.counts))

    def large_deviation(self, sums: Floats, x: Margin, y: Margin) -> Floats:
        return self.normal(sums, x, y)


def _deviance(sums: Floats, f: Floats, x: Margin, g: Floats, y: Margin) -> Floats:
    """The deviance of f against g in each pair of columns, or 0 where either is constant."""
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


def statistics(x: Block, y: Block) -> list[Statistic]:
    """The components that apply to two blocks, the plainest first. If one is nominal, it is x."""
    found: list[Statistic] = []
    of_x, of_y = indicators(len(x.counts)), indicators(len(y.counts))
    for entry, weight in weighted_components("screen"):
        if (entry.x in OF_CATEGORIES, entry.y in OF_CATEGORIES) == (x.nominal, y.nominal):
            f = of_x if x.nominal else of_numeric_bins(entry.x)
            g = of_y if y.nominal else of_numeric_bins(entry.y)
        elif x.nominal and not y.nominal and not isinstance(entry.y, Transform):
            f, g = of_x, of_numeric_bins(entry.y)  # categories stand in for functions of x's ranks
        else:
            continue
        kind: type[Maximum | Anova | Crosstab] = Maximum
        if entry.x is Transform.CATEGORIES and (y.nominal or len(g.values) == 1):
            kind = Crosstab if y.nominal else Anova
        elif x.nominal and (y.nominal or len(g.values) == 1):
            kind = CategoryMaximum
        found.append(kind(f, g, weight))
    return found
