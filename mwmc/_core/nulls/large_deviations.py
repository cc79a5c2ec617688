"""The large-deviation approximation to the permutation tail of a correlation.

By Sanov's theorem the tail falls as exp(-n I), where I is the least mutual information of a joint
law that has the two margins and that correlation. The *deviance* 2 n I is nearly chi-squared far
into the tail, also where n r² is not: for rare values, skewed functions and small samples. For two
binary variables it is the G statistic with Yates' correction.
"""

import numpy as np
from scipy.special import chdtrc, gammaln, log_ndtr

from ..arrays import Floats

# Bartlett's correction for a correlation of normal variables takes this many rows off n.
ROWS_LOST = 2.5
# A correlation counts up to this share of the greatest that the margins allow.
GREATEST_SHARE = 0.995
# Newton's method stops when a step would gain less than this share. Stopping early errs on the
# safe side, since every step gives a lower bound on I.
TOLERANCE = 1e-5
MOST_STEPS = 60
TINY = 1e-13


def log_chi2_tail(value: Floats, freedom: Floats) -> Floats:
    """log P(χ² ≥ value). Where that underflows, the first term of its asymptotic series is used."""
    half, shape = np.maximum(value, TINY) / 2, np.maximum(freedom, 1) / 2
    tail = chdtrc(2 * shape, 2 * half)
    leading = (shape - 1) * np.log(half) - half - gammaln(shape)
    return np.where(tail > 1e-300, np.log(np.maximum(tail, 1e-300)), leading)


def log_normal_tails(square: Floats) -> Floats:
    """`log_chi2_tail` for one degree of freedom, several times as fast."""
    return np.add(np.log(2), log_ndtr(-np.sqrt(np.maximum(square, 0))), dtype=np.float64)


def deviance(f: Floats, x_counts: Floats, g: Floats, y_counts: Floats, r: Floats) -> Floats:
    """2 n I for functions f and g of bins with these counts, whose correlation is r ≥ 0.

    Neither may be constant. Bins run along the first axis, and pairs of columns along the second.
    """
    n = x_counts.sum(axis=0)
    (a, p, a_gap), (b, q, b_gap) = lobatto_rule(f, x_counts / n), lobatto_rule(g, y_counts / n)
    # The continuity correction: half of the step by which the sum of products moves.
    r = np.clip(r - a_gap * b_gap / (2 * n), 0, GREATEST_SHARE * _frechet_bound(a, p, b, q))
    found: Floats = 2 * np.maximum(n - ROWS_LOST, 0) * least_information(a, p, b, q, r)
    return found


def lobatto_rule(values: Floats, probabilities: Floats) -> tuple[Floats, Floats, Floats]:
    """The four-point Gauss-Lobatto rule of a discrete law, once that is standardised.

    Returns the points, their weights, and the widest gap between the law's own values. The rule
    has the same extremes as the law, and the same first five moments.
    """
    values = values - _dot(values, probabilities)
    values /= np.sqrt(_dot(values * values, probabilities))
    ordered = np.where(probabilities > 0, values, np.nan)
    ordered.sort(axis=0)
    low, high = ordered[0], np.fmax.reduce(ordered)
    gap = np.fmax.reduce(np.diff(ordered, axis=0))
    # The inner points are Gauss's two for the law that is weighted by the distances to the ends.
    inner = probabilities * (values - low) * (high - values)
    mass = inner.sum(axis=0) + TINY
    centre = _dot(values, inner) / mass
    offsets = values - centre
    inner *= offsets * offsets
    variance = inner.sum(axis=0) / mass + TINY
    skew = _dot(offsets, inner) / mass / variance
    root = np.sqrt(skew * skew + 4 * variance)
    down, up = (skew - root) / 2, (skew + root) / 2
    points = centre + np.array([down, up])
    weights = mass * np.array([up, -down]) / root / ((points - low) * (high - points))
    rest = 1 - weights.sum(axis=0)
    top = (-_dot(points, weights) - low * rest) / (high - low)
    weights = np.maximum([rest - top, *weights, top], TINY)
    return np.array([low, *points, high]), weights, gap


def _dot(left: Floats, right: Floats) -> Floats:
    total: Floats = np.einsum("ip,ip->p", left, right)
    return total


def _frechet_bound(a: Floats, p: Floats, b: Floats, q: Floats) -> Floats:
    """The greatest E[ab] of a joint law with margins (a, p) and (b, q), whose points ascend.

    It is that of the Fréchet-Hoeffding upper bound, which pairs equal quantiles.
    """
    a_ends, b_ends = np.cumsum(p, axis=0)[:, None], np.cumsum(q, axis=0)
    shared = np.minimum(a_ends, b_ends) - np.maximum(a_ends - p[:, None], b_ends - q)
    greatest: Floats = np.einsum("ijp,ip,jp->p", np.maximum(shared, 0), a, b)
    return greatest


def least_information(a: Floats, p: Floats, b: Floats, q: Floats, r: Floats) -> Floats:
    """The least mutual information of a law with margins (a, p) and (b, q) and E[ab] = r.

    By duality it is the maximum of t r + Σ_j q_j s_j - Σ_i p_i log Σ_j q_j exp(t a_i b_j + s_j)
    over t and s, which a damped Newton iteration finds.
    """
    size = len(b)
    found, active = np.zeros(len(r)), np.arange(len(r))
    given = np.repeat(q[None], len(a), axis=0)  # the tilted law of b, given each a
    for _ in range(MOST_STEPS):
        joint = given * p[:, None]
        means = np.einsum("ijp,jp->ip", given, b)
        products = a[:, None] * (b - means[:, None])
        reached, weighted = joint.sum(axis=0), joint * products
        # Adding one number to every s changes nothing, so t takes the place of the first.
        slope = q - reached
        slope[0] = r - _dot(p * a, means)
        curvature = -np.einsum("ijp,ikp->jkp", joint, given)
        curvature[range(size), range(size)] += reached + TINY**1.5
        curvature[0] = curvature[:, 0] = weighted.sum(axis=0)
        curvature[0, 0] = np.einsum("ijp,ijp->p", weighted, products) + TINY**1.5
        step = _solved(curvature, slope)
        gain = _dot(step, slope)
        change = products * step[0]
        step[0] = 0
        change += step - np.einsum("ijp,jp->ip", given, step)[:, None]
        # Newton's quadratic model understates an exponential. This shorter step always gains.
        rise = change.max(axis=(0, 1)) + TINY
        length = np.log1p(rise) / rise
        given *= np.exp(change * length)
        totals = given.sum(axis=1)
        given /= totals[:, None]
        found[active] += length * gain - _dot(p, np.log(totals))
        going = np.flatnonzero(gain > TOLERANCE * found[active] + TINY)
        if not len(going):
            break
        if len(going) < len(active):
            active = active[going]
            a, p, b, q, r, given = (array.take(going, axis=-1) for array in (a, p, b, q, r, given))
    return np.maximum(found, 0)


def _solved(matrix: Floats, vector: Floats) -> Floats:
    """Gauss-Jordan elimination of systems along the last axis. LAPACK is slow on tiny ones."""
    system = np.concatenate([matrix, vector[:, None]], axis=1)
    for k in range(len(vector)):
        row = system[k, k + 1 :] / np.maximum(system[k, k], TINY**1.5)
        system[:, k + 1 :] -= system[:, k, None] * row
        system[k, k + 1 :] = row
    return system[:, -1]
