"""The guarantees that Ren et al. prove for the linear wavelet, as functions.

They hold for any distribution that meets their conditions, and so are very loose: see the manual.
`lipschitz` is the constant L of the joint density on [-1, 1]^2, and `delta` the probability with
which a bound may fail. `level` is the wavelet level l.

References
----------
Ren, Zhang, Xia, Guan and Zhou (2023). Multi-level wavelet mapping correlation for statistical
dependence measurement: methodology and performance. AAAI.
"""

import math

from ._inputs.options import DEFAULT_RESAMPLES, real_number, whole_number

__all__ = [
    "estimation_error",
    "permutation_bound",
    "required_level",
    "required_sample_size",
    "type_ii_error",
]

_KAPPA_LIMIT = 0.1  # Theorems 3 and 5 and Corollary 1 assume kappa below this
_HIGHEST_LEVEL = 500  # 4^level still fits in a float


def required_level(epsilon: float, *, kappa: float, lipschitz: float) -> int:
    """Lemma 1: a level from which the coefficient is within `epsilon` of its limit.

    It is ⌈log₂((1 + 12 L) / (ε κ))⌉ + 1.
    """
    epsilon, kappa = real_number("epsilon", epsilon, 0), real_number("kappa", kappa, 0)
    lipschitz = real_number("lipschitz", lipschitz, 0, closed=True)
    return max(0, math.ceil(math.log2((1 + 12 * lipschitz) / (epsilon * kappa))) + 1)


def estimation_error(n: int, *, level: int, kappa: float, delta: float = 0.05) -> float:
    """Theorem 3 (Eq. 6): how far the sample's coefficient can be from the population's.

    It is 12 √((log(4 / δ) + 2 l + 3) / n) / κ².
    """
    return math.sqrt(_error_constant(level, kappa, delta) / whole_number("n", n, 2))


def required_sample_size(
    epsilon: float, *, kappa: float, lipschitz: float, delta: float = 0.05
) -> int:
    """Corollary 1: rows for an error of at most 2 `epsilon`, at `required_level`."""
    level = required_level(epsilon, kappa=kappa, lipschitz=lipschitz)
    return math.ceil(_error_constant(level, kappa, delta) / epsilon**2)


def permutation_bound(n: int, *, level: int, kappa: float, delta: float = 0.05) -> float:
    """Theorem 4 (Eq. 11): how large the coefficient of a randomly permuted sample can be.

    It is 2^l √(128 / (δ n)) / κ.
    """
    n, level = whole_number("n", n, 4), whole_number("level", level, 0, _HIGHEST_LEVEL)
    kappa, delta = real_number("kappa", kappa, 0), real_number("delta", delta, 0, 1)
    return math.sqrt(128 / delta) / kappa * 2.0**level / math.sqrt(n)


def type_ii_error(
    n: int,
    *,
    coefficient: float,
    level: int,
    kappa: float,
    n_resamples: int = DEFAULT_RESAMPLES,
    alpha: float = 0.05,
) -> float:
    """Theorem 5 (Eq. 12): a bound on the chance that `wit` misses a dependence.

    It is 2^(2 l + 9) B / (n κ² c²) + 4 exp(2 l + 3 - n κ⁴ c² / 24²) for B resamples, where c is
    the population's `coefficient` at `level`. The theorem also assumes a level of at least
    `required_level(limit / 2, ...)`, where `limit` is the coefficient over all levels.
    A value of 1 or more says nothing, and is returned as it is.
    """
    n, level = whole_number("n", n, 4), whole_number("level", level, 0, _HIGHEST_LEVEL)
    kappa = real_number("kappa", kappa, 0, _KAPPA_LIMIT)
    real_number("coefficient", coefficient, 0)
    rho = real_number("coefficient", coefficient, 0, 1, closed=True)
    fewest = math.ceil(1 / real_number("alpha", alpha, 0, 1) - 1)
    n_resamples = whole_number("n_resamples", n_resamples, fewest)
    too_high_a_null = 2.0 ** (2 * level + 9) * n_resamples / (n * kappa**2 * rho**2)
    exponent = -n * kappa**4 * rho**2 / 24**2 + 2 * level + 3
    return too_high_a_null + (4 * math.exp(exponent) if exponent < 700 else math.inf)


def _error_constant(level: int, kappa: float, delta: float) -> float:
    """n times the square of Eq. 6."""
    level = whole_number("level", level, 0, _HIGHEST_LEVEL)
    kappa, delta = real_number("kappa", kappa, 0, _KAPPA_LIMIT), real_number("delta", delta, 0, 1)
    return 144 * (math.log(4 / delta) + 2 * level + 3) / kappa**4
