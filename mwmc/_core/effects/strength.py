"""The maximal correlation (Gebelein 1941, Rényi 1959), by canonical correlations of two sieves.

The largest canonical correlation of p functions with q others is biased upwards, by an amount that
is known when p and q grow with n (Bao, Hu, Pan and Zhou 2019, Canonical correlation coefficients of
high-dimensional Gaussian vectors: finite rank case, Ann. Statist. 47). That map is inverted, at the
estimate and at the ends of its interval. For q = 1 this gives the adjusted R².
"""

from math import atanh, log, sqrt, tanh

import numpy as np

from ..arrays import FloatArray, Floats, to_device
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
_CHECKED = 3
# The 5% point of χ²₁. The first model counts as having at least this deviance, and the lines of the
# values must beat it by as much, since a change of scale changes them.
_SIGNIFICANT = 3.84


class _Model:
    """The first p functions of x against the first q of y, and their `correlation`.

    Attributes
    ----------
    deviance, penalty
        The likelihood ratio statistic, and what chance may give a model of this size.
    a, b
        The shares of the degrees of freedom that the two sides take.
    edge
        The largest canonical correlation that independence gives.
    """

    def __init__(self, p: int, q: int, freedom: int, correlation: Correlation) -> None:
        self.p, self.q, self.correlation = p, q, correlation
        self.rows = freedom / correlation.inflation
        self.deviance = -(freedom - (p + q) / 2) * log(1 - self.r**2)
        self.penalty = (sqrt(p) + sqrt(q) - 1 + _CHANCE) ** 2
        more, fewer = max(p, q), min(p, q) - 1
        self.a = a = more / (self.rows + more * (1 - 1 / correlation.inflation))
        self.b = b = fewer / (self.rows + fewer * (1 - 1 / correlation.inflation))
        self.edge = sqrt(a * (1 - b)) + sqrt(b * (1 - a)) if a + b < 1 else 1.0

    @property
    def r(self) -> float:
        return min(self.correlation.r, PERFECT)

    def gain(self, other: "_Model") -> float:
        """Over another model, beyond chance, which this one's inflation makes greater."""
        inflation = self.correlation.inflation
        added = self.deviance - max(other.deviance, _SIGNIFICANT * inflation)
        return added / inflation - self.penalty + other.penalty

    def interval(self, roots: Floats) -> Estimate:
        """Of all its canonical correlations, the `roots`, those that may be equal are pooled.

        Chance spreads j equal ones over 2 √(2j / n) on Fisher's z scale (Wigner's semicircle), and
        the largest of them would overstate their common value.
        """
        pooled, reach = self.correlation.r, self.correlation.reach
        if len(z := np.arctanh(roots[roots > self.edge].clip(max=PERFECT))) > 1:
            counts = np.arange(1, len(z) + 1)
            pooled = tanh(z[: counts[z[0] - z <= 2 * np.sqrt(2 * counts / self.rows)][-1]].mean())
        estimate = self._unbiased(pooled)
        low = self._unbiased(tanh(atanh(min(pooled, PERFECT)) - reach))
        return Estimate(estimate, min(low, estimate), max(self.high(reach), estimate))

    def high(self, reach: float) -> float:
        """Below the edge, a sample cannot tell one correlation from another."""
        if self.edge == 1:
            return 1.0
        return self._unbiased(tanh(atanh(max(self.r, self.edge * PERFECT)) + reach))

    def _unbiased(self, r: float) -> float:
        """The s that solves r² = s² (1 - a + a / s²) (1 - b + b / s²), or 0."""
        if r <= self.edge:
            return 0.0
        a, b = self.a, self.b
        square, middle = (1 - a) * (1 - b), r * r - a - b + 2 * a * b
        root = (middle + sqrt(max(middle**2 - 4 * square * a * b, 0))) / (2 * square)
        return min(sqrt(root), 1.0)


def strength(x: Sieve, y: Sieve, adjustment: Adjustment) -> Estimate:
    """From the model that gains most on the lines.

    No sample can exclude a dependence that is fine enough. The upper limit allows for the models of
    up to about twice the chosen one's size. If there are none, it allows for twice the last gain.
    """
    lines, freedom = (x.sizes[LINE], y.sizes[LINE]), adjustment.freedom
    if not min(lines) or sum(lines) >= adjustment.unit_freedom:
        return Estimate(0.0, 0.0, 1.0)
    each = ((x.sizes[i], y.sizes[j]) for pair in _LEVELS for i, j in (pair, pair[::-1]))
    most = adjustment.unit_freedom / _FREEDOM_A_FUNCTION
    sizes = [size for size in dict.fromkeys(each) if size != lines and sum(size) <= most]
    # No model has fine functions on both sides.
    table, (p, q) = np.zeros((x.sizes[-1], y.sizes[-1])), (x.sizes[SMOOTH], y.sizes[SMOOTH])
    table[:, :q] = moments(x.rows, y.rows[:q, :])
    table[:p, :] = moments(x.rows[:p, :], y.rows)

    def checked(f: FloatArray, g: FloatArray) -> tuple[_Model, Floats]:
        left, roots, right = np.linalg.svd(moments(f, g), full_matrices=False)
        best = to_device(left[:, 0], f) @ f, to_device(right[0], g) @ g
        return _Model(f.shape[0], g.shape[0], freedom, Correlation.of(*best, adjustment)), roots

    def unchecked(table: Floats) -> _Model:
        return _Model(len(table), table.shape[1], freedom, Correlation(_largest(table), 0, 1))

    chosen, roots = base, of_base = checked(x.rows[: lines[0], :], y.rows[: lines[1], :])
    others = [unchecked(table[:p, :q]) for p, q in sizes]
    promising = sorted(others, key=lambda model: -model.gain(base))[:_CHECKED]
    rivals = [(model, x.rows[: model.p, :], y.rows[: model.q, :], 0.0) for model in promising]
    if x.ranks is not x.values or y.ranks is not y.values:
        scales = (x.ranks, y.ranks, 0.0), (x.values, y.values, _SIGNIFICANT)
        rivals += [(unchecked(moments(f, g)), f, g, margin) for f, g, margin in scales]
    for model, f, g, margin in rivals:
        if model.gain(chosen) > margin and (rival := checked(f, g))[0].gain(chosen) > margin:
            chosen, roots = rival
    found, size = chosen.interval(roots), chosen.p + chosen.q
    reach, entries = chosen.correlation.reach, chosen.p * chosen.q
    near = [m for m in others if m.p + m.q <= 2 * size + 1 and m.p * m.q <= 4 * entries]
    of_lines = found if chosen is base else base.interval(of_base)
    low = min(max(found.low, of_lines.low), found.estimate)
    high = max(found.high, of_lines.high, *(m.high(reach) for m in near))
    if chosen.p + chosen.q > sum(lines) and all(m.p + m.q <= size for m in others):
        coarser = max(m.high(0) for m in (base, *others) if m is base or m.p + m.q < size)
        high += 2 * max(chosen.high(0) - coarser, 0)
    return Estimate(found.estimate, low, min(high, 1.0))


def _largest(table: Floats) -> float:
    """The largest singular value."""
    if min(table.shape) == 1:
        return sqrt(np.vdot(table, table))
    return float(np.linalg.svd(table, compute_uv=False)[0])
