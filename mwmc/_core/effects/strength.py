"""The maximal correlation (Gebelein 1941, Rényi 1959), by canonical correlations of two sieves.

The largest canonical correlation of p functions with q others is biased upwards, by an amount that
is known when p and q grow with n (Bao, Hu, Pan and Zhou 2019, Canonical correlation coefficients of
high-dimensional Gaussian vectors: finite rank case, Ann. Statist. 47). That map is inverted, at the
estimate and at the ends of its interval. For q = 1 this gives the adjusted R².
"""

from dataclasses import dataclass, replace
from math import atanh, log, sqrt, tanh

import numpy as np

from ..arrays import Floats, to_device
from ..linalg import moments
from .adjustment import Adjustment
from .intervals import PERFECT, Correlation, Estimate
from .sieve import BEND, LINE, SMOOTH, VARYING, Sieve

# The pairs of levels that are tried, each both ways round.
_LEVELS = (
    *((level, LINE) for level in (BEND, SMOOTH, VARYING)),
    *((level, BEND) for level in (BEND, 4, 5)),
    *((level, SMOOTH) for level in (SMOOTH, 5, 6, 7)),
)
# A model beyond the lines needs this many degrees of freedom for each of its functions.
_FREEDOM_A_FUNCTION = 2
# The largest singular value of p by q standard normals exceeds its mean by more than this 1% of the
# time at most.
_CHANCE = 2.33
# So many of the most promising models are checked for rare values and clusters.
_CHECKED = 2
# A curved model must beat the lines, and also lines that are just significant: χ²₁ at 0.05.
_LEAST_MERIT = 3.84 - (1 + _CHANCE) ** 2


@dataclass(frozen=True)
class _Model:
    """The first p functions of x against the first q of y, with `freedom` degrees of freedom."""

    p: int
    q: int
    freedom: int
    correlation: Correlation

    @property
    def merit(self) -> float:
        """The likelihood ratio statistic, less what chance may give a model of this size."""
        rows = (self.freedom - (self.p + self.q) / 2) / self.correlation.inflation
        deviance = -rows * log(1 - min(self.correlation.r, PERFECT) ** 2)
        return deviance - (sqrt(self.p) + sqrt(self.q) - 1 + _CHANCE) ** 2

    def interval(self, roots: Floats | None = None) -> Estimate:
        """With all canonical correlations as `roots`, those that may be equal are pooled.

        Chance spreads j equal ones over 2 √(2j / n) on Fisher's z scale (Wigner's semicircle), and
        the largest of them would overstate their common value.
        """
        pooled = r = self.correlation.r
        if roots is not None and len(z := np.arctanh(roots[roots > self._edge] * PERFECT)) > 1:
            counts = np.arange(1, len(z) + 1)
            widths = 2 * np.sqrt(2 * counts * self.correlation.inflation / self.freedom)
            pooled = tanh(z[: counts[z[0] - z <= widths][-1]].mean())
        estimate, reach = self._unbiased(pooled), self.correlation.reach
        low = self._unbiased(max(tanh(atanh(min(pooled, PERFECT)) - reach), 0))
        high = self._unbiased(tanh(atanh(min(max(r, self._edge), PERFECT)) + reach))
        return Estimate(estimate, min(low, estimate), max(high, estimate))

    @property
    def _shares(self) -> tuple[float, float]:
        """The shares a and b of the degrees of freedom that the two sides take."""
        inflation, sizes = (
            self.correlation.inflation,
            (max(self.p, self.q), min(self.p, self.q) - 1),
        )
        a, b = (min(inflation * k / (self.freedom + (inflation - 1) * k), PERFECT) for k in sizes)
        return a, b

    @property
    def _edge(self) -> float:
        """The largest canonical correlation that independence gives."""
        a, b = self._shares
        return sqrt(a * (1 - b)) + sqrt(b * (1 - a)) if a + b < 1 else 1.0

    def _unbiased(self, r: float) -> float:
        """The s that solves r² = s² (1 - a + a / s²) (1 - b + b / s²), or 0."""
        if r <= self._edge:
            return 0.0
        a, b = self._shares
        square, middle = (1 - a) * (1 - b), r * r - a - b + 2 * a * b
        return min(sqrt((middle + sqrt(max(middle**2 - 4 * square * a * b, 0))) / (2 * square)), 1)


def strength(x: Sieve, y: Sieve, adjustment: Adjustment) -> Estimate:
    """From the model of most merit.

    No sample can exclude a dependence that is fine enough. The upper limit allows for the models of
    up to about twice the chosen one's size, and is 1 if the finest waves were chosen.
    """
    lines, freedom = (x.sizes[LINE], y.sizes[LINE]), adjustment.freedom
    if not min(lines) or sum(lines) >= adjustment.unit_freedom:
        return Estimate(0.0, 0.0, 1.0)
    table = moments(x.rows, y.rows)

    each = ((x.sizes[i], y.sizes[j]) for pair in _LEVELS for i, j in (pair, pair[::-1]))
    most = adjustment.unit_freedom / _FREEDOM_A_FUNCTION
    sizes = [size for size in dict.fromkeys(each) if size != lines and sum(size) <= most]

    def checked(p: int, q: int) -> _Model:
        left, _, right = np.linalg.svd(table[:p, :q], full_matrices=False)
        f = to_device(left[:, 0], x.rows) @ x.rows[:p, :]
        g = to_device(right[0], y.rows) @ y.rows[:q, :]
        return _Model(p, q, freedom, Correlation.of(f, g, adjustment))

    chosen = base = checked(*lines)
    others = [_Model(p, q, freedom, Correlation(_largest(table[:p, :q]), 0, 1)) for p, q in sizes]
    merit = max(base.merit, _LEAST_MERIT)
    for model in sorted(others, key=lambda model: -model.merit)[:_CHECKED]:
        if model.merit > merit and (rival := checked(model.p, model.q)).merit > merit:
            chosen, merit = rival, rival.merit
    roots = np.linalg.svd(table[: chosen.p, : chosen.q], compute_uv=False).clip(max=1)
    found, reach = chosen.interval(roots), chosen.correlation.reach
    finest = np.max([lines, *sizes], axis=0)
    if x.sizes[VARYING] < chosen.p == finest[0] or y.sizes[VARYING] < chosen.q == finest[1]:
        return replace(found, high=1.0)
    highs = [
        replace(model, correlation=replace(model.correlation, reach=reach)).interval().high
        for model in others
        if model.p + model.q <= 2 * (chosen.p + chosen.q) + 1
    ]
    return replace(found, high=max(found.high, base.interval().high, *highs))


def _largest(table: Floats) -> float:
    """The largest singular value."""
    if min(table.shape) == 1:
        return sqrt(np.vdot(table, table))
    return float(np.linalg.svd(table, compute_uv=False)[0])
