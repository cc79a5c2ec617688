"""Far tails of permutation statistics, for one pair of variables and within strata."""

import numpy as np
from scipy.special import log_ndtr

from ..arrays import FloatArray, Floats, Indices, as_ints, namespace, to_host

# Functions are rounded to this many equally spaced values, which costs about 1% of a deviance.
_VALUES = 24
_GRID = np.linspace(-1, 1, _VALUES)
# exp(t · a · b) stays finite up to this tilt. Its bracket is halved so often, on the log scale.
_LEAST_TILT, _GREATEST_TILT, _HALVINGS = 1e-3, 150.0, 9
_SINKHORN_STEPS = 3


def log_quadratic_tail(value: float, eigenvalues: Floats) -> float:
    """log P(Σ λ χ²₁ ≥ value), by the saddlepoint approximation; 0 unless it is above the mean.

    Kuonen (1999), Saddlepoint approximations for distributions of quadratic forms in normal
    variables, Biometrika 86.
    """
    if not value > 1.01 * eigenvalues.sum() > 0:
        return 0.0
    q, weights = value / eigenvalues.max(), eigenvalues / eigenvalues.max()
    s = (1 - 1 / q) / 2
    for _ in range(30):  # Newton's method on 1 / K'(s), which is nearly linear
        terms = weights / (1 - 2 * s * weights)
        slope, curvature = terms.sum(), 2 * terms @ terms
        if slope < q * (1 + 1e-8):
            break
        s -= slope * (slope / q - 1) / curvature
    w = np.sqrt(2 * s * q + np.log1p(-2 * s * weights).sum())
    return float(log_ndtr(-w - np.log(s * np.sqrt(curvature) / w) / w))


def stratified_deviance(f: FloatArray, g: FloatArray, strata: Indices | None) -> float:
    """Twice the large-deviation rate of Σ f · g, if g is permuted within each stratum.

    As in `large_deviations`, a stratum's rate is the least mutual information that gives its
    covariance, here times its rows less one. All strata share one tilt t, and the rate is

        max over t of  Σ (n_s - 1) (t · covariance_s - max over joint laws of (t · cov - I)).

    Sinkhorn's iteration finds the inner maximum through its dual, so that stopping early errs on
    the safe side. The sum of products must be positive.
    """
    a, b = _rounded(f), _rounded(g)
    strata = np.zeros(len(a), dtype=np.int64) if strata is None else strata
    sizes = np.bincount(strata)
    p, q = (
        np.bincount(strata * _VALUES + codes, minlength=len(sizes) * _VALUES).reshape(-1, _VALUES)
        / sizes[:, None]
        for codes in (a, b)
    )
    weights = sizes - 1.0
    observed = float(np.bincount(strata, _GRID[a] * _GRID[b]) @ (weights / sizes))
    # The continuity correction: half of the greatest step by which the sum moves.
    observed -= np.max(_widest_gaps(p) * _widest_gaps(q) * weights / sizes) / 2
    low, high, best = _LEAST_TILT, _GREATEST_TILT, 0.0
    potentials, products = np.zeros_like(q), np.outer(_GRID, _GRID)
    for _ in range(_HALVINGS):
        tilt = (low * high) ** 0.5
        kernel, scales = np.exp(tilt * products), np.exp(tilt * potentials)
        for _ in range(_SINKHORN_STEPS):
            scales = 1 / ((p / ((q * scales) @ kernel)) @ kernel)
        logs = np.log(scales)
        totals = (q * scales) @ kernel
        dual = np.vecdot(p, np.log(totals)) - np.vecdot(q, logs)
        best = max(best, tilt * observed - float(weights @ dual))
        tilted = np.vecdot(p / totals, (q * scales) @ (kernel * products))
        low, high = (tilt, high) if weights @ tilted < observed else (low, tilt)
        potentials = (logs - np.vecdot(q, logs)[:, None]) / tilt
    return 2 * best


def _rounded(values: FloatArray) -> Indices:
    """Each value's place on the grid, which spans their range."""
    xp = namespace(values)
    low, high = float(xp.min(values)), float(xp.max(values))
    return to_host(as_ints(xp.round((values - low) * ((_VALUES - 1) / (high - low or 1)))))


def _widest_gaps(shares: Floats) -> Floats:
    """For each row of shares on the grid, the widest gap between neighbouring values that occur."""
    latest = np.fmax.accumulate(np.where(shares > 0, _GRID, np.nan), axis=1)
    gaps: Floats = np.fmax.reduce(np.diff(latest, axis=1), axis=1, initial=0)
    return gaps
