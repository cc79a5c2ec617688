"""The wavelet independence test: Ren et al.'s coefficient (Eq. 5) and its permutations (Eq. 8)."""

from dataclasses import dataclass

import numpy as np

from .arrays import FloatArray, Floats, IntArray, gather, namespace
from .bases.feature_maps import Features, centred_at, combinations, joined, mean_and_covariance
from .bases.scaling import Scaled, to_interval
from .bases.wavelets import Wavelet, WaveletSystem, splines, wavelet_system
from .cross_products import largest, transformed
from .execution import Execution
from .linalg import LEAST_VARIANCE
from .nulls.permutation.designs import free_design
from .nulls.permutation.engine import Problem, resample
from .nulls.permutation.orientation import swapped

# The rounding error of a sum of products, as a share of the terms summed: well above the FFT's.
SUM_ERROR = 256 * np.finfo(np.float64).eps
# If a wavelet's splines cancel to this share of their variances, their covariances give its
# variance to fewer than 11 digits, and it is evaluated itself.
CANCELLATION = 1e-5


@dataclass(frozen=True)
class WaveletMapping:
    """A family of wavelets up to a level, and the κ that Eq. 5 adds to each variance."""

    wavelet: Wavelet
    level: int
    kappa: float

    @property
    def system(self) -> WaveletSystem:
        return wavelet_system(self.wavelet, self.level)

    def features(self, variable: Scaled) -> Features:
        def at(rows: IntArray) -> FloatArray:
            u = to_interval(gather(variable.scores, rows), variable.low, variable.high)
            return splines(u, self.wavelet, self.level)

        return Features(self.system.weights.shape[1], at, variable.scores)

    def standardised(self, features: Features, covariance: Floats, execution: Execution) -> Floats:
        """Each wavelet over its denominator in Eq. 5, as weights on the splines.

        One that is constant on the sample is left out, as 0 (the paper's "Parameter Selection").
        """
        weights = self.system.weights
        variances = np.sum((weights @ covariance) * weights, axis=1)
        uncancelled = weights**2 @ covariance.diagonal()
        inexact = (variances > LEAST_VARIANCE) & (variances < CANCELLATION * uncancelled)
        if inexact.any():
            wavelets = combinations(features, weights[inexact])
            _, variances[inexact] = mean_and_covariance(
                wavelets, execution.portion(0), diagonal=True
            )
        deviations = np.sqrt(np.where(variances > LEAST_VARIANCE, variances + self.kappa, np.inf))
        return np.divide(weights, deviations[:, None])


def wavelet_correlations(
    x: Scaled, y: Scaled, mapping: WaveletMapping, execution: Execution
) -> Floats:
    """The signed terms of Eq. 5: a row for each wavelet of x, and a column for each of y."""
    of_x, of_y = mapping.features(x), mapping.features(y)
    _, covariance = mean_and_covariance(joined([of_x, of_y]), execution)
    a, b = slice(of_x.size), slice(of_x.size, None)
    left = mapping.standardised(of_x, covariance[a, a], execution)
    right = mapping.standardised(of_y, covariance[b, b], execution)
    return np.clip(left @ covariance[a, b] @ right.T, -1, 1)


@dataclass(frozen=True)
class PermutedCoefficients:
    """The permutation distribution of the coefficient.

    Attributes
    ----------
    correlations
        The sample's `wavelet_correlations`.
    coefficients
        The sample's coefficient, and then those of its permutations (Eq. 8).
    tolerance
        Coefficients that are this close are tied.
    """

    correlations: Floats
    coefficients: Floats
    tolerance: float


def permuted_coefficients(
    x: Scaled,
    y: Scaled,
    mapping: WaveletMapping,
    n_resamples: int,
    rng: np.random.Generator,
    execution: Execution,
) -> PermutedCoefficients:
    n = x.values.shape[0]
    swap = swapped([x.at], [y.at], n, rng)
    centred, weights, tolerance = [], [], SUM_ERROR
    for variable in (y, x) if swap else (x, y):
        features = mapping.features(variable)
        mean, covariance = mean_and_covariance(features, execution.portion(0.1))
        centred.append(centred_at(features, mean))
        weights.append(mapping.standardised(features, covariance, execution))
        tolerance *= float(np.max(np.abs(weights[-1]) @ np.sqrt(np.diag(covariance))))
    left, right = weights[0] / (n - 1), weights[1]

    def statistics(tables: list[FloatArray]) -> FloatArray:
        coefficients = largest(transformed(tables[0], left, right))
        return namespace(coefficients).clip(coefficients, 0.0, 1.0)[None, :]

    problem = Problem(centred[0], centred[1], [(slice(None), slice(None))], statistics)
    design = free_design(x.values, n_resamples + 1, problem.workload, rng)
    null = resample(problem, design, execution.portion(0.8))
    correlations = np.clip(left @ null.tables[0] @ right.T, -1, 1)
    return PermutedCoefficients(
        correlations.T if swap else correlations, null.statistics[0], tolerance
    )
