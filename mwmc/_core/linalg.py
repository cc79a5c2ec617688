"""Centring, whitening, orthonormalising and projecting.

Functions of the sample are the rows of a matrix throughout, and observations are its columns.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import FloatArray, Floats, Indices, dots, namespace, to_device, to_host
from .groups import Groups

# Added to the diagonal of the Gram matrix of unit-variance rows. Far above its rounding error, so
# dependent rows need no special care, and far too small to shrink a real direction.
RIDGE = 1e-10
# A function of about unit size with less variance than this is constant on the sample. Rounding
# leaves about 1e-16; one row in a billion gives about 1e-9.
LEAST_VARIANCE = 1e-12
# A row is collinear with earlier ones if its tolerance, 1 - R², is below this. Rounding to float32
# leaves about 1e-14.
LEAST_TOLERANCE = 1e-11
# A principal component with less than this share of the first one's variance is rounding error.
_LEAST_EIGENVALUE = 1e-10
# The rounding error of a covariance between functions of about unit size.
_COVARIANCE_ERROR = 1e-14
# Keeps nearly collinear functions from cancelling each other with huge coefficients.
_SHRINKAGE = 1e-6


def centred(rows: FloatArray) -> FloatArray:
    return rows - namespace(rows).sum(rows, axis=-1, keepdims=True) / rows.shape[-1]


def centred_by_counts(table: Floats, counts: Indices) -> Floats:
    """`centred`, for a table whose column b stands for `counts[b]` observations."""
    means: Floats = table @ (counts / counts.sum())
    return table - means[:, None]


def mean_squares(rows: FloatArray) -> FloatArray:
    return namespace(rows).vecdot(rows, rows) / rows.shape[-1]


def squared_norm(values: FloatArray) -> float:
    """The sum of the squares of all entries."""
    return float(namespace(values).sum(values * values))


def standardised(rows: FloatArray) -> FloatArray:
    """Rows of about unit size, brought to mean 0 and variance 1. Constant rows become 0."""
    rows = centred(rows)
    rows *= ((mean_squares(rows) + RIDGE**2) ** -0.5)[..., None]
    return rows


def inverse_deviations(variances: Floats) -> Floats:
    """1 / the standard deviation, or 0 for a function that is constant."""
    return 1 / np.sqrt(np.where(variances > LEAST_VARIANCE, variances, np.inf))


def moments(left: FloatArray, right: FloatArray) -> Floats:
    """The mean product of each row of `left` with each row of `right`, on the host."""
    return to_host(dots(left, right)) / left.shape[-1]


def least_squares(rows: FloatArray, target: FloatArray) -> Floats:
    """The coefficients of rows of about unit size, slightly shrunk."""
    gram = to_host(dots(rows, rows))
    gram.flat[:: len(gram) + 1] += _SHRINKAGE * target.shape[0]
    return np.linalg.solve(gram, to_host(dots(rows, target))).astype(np.float64, copy=False)


def whitener(gram: Floats, ridge: Floats | float = RIDGE) -> Floats:
    """Cholesky whitening: the inverse of L, where L Lᵀ = gram + diag(ridge).

    It is lower triangular, and so does Gram-Schmidt on rows with this Gram matrix.
    """
    factor = np.linalg.cholesky(gram + ridge * np.eye(gram.shape[-1]))
    return np.linalg.inv(factor).astype(np.float64, copy=False)


def correlation_whitener(covariance: Floats, ridge: float = LEAST_VARIANCE) -> Floats:
    """`whitener` for functions of unequal variances, with the `ridge` on their correlations."""
    scales = inverse_deviations(covariance.diagonal())
    # Rounding in the covariance is absolute, so it weighs most on functions of little variance.
    ridges = ridge + _COVARIANCE_ERROR * scales**2
    return whitener(covariance * scales * scales[:, None], ridges) * scales


def orthonormal(rows: FloatArray, skip: int = 0) -> FloatArray:
    """Gram-Schmidt on rows of about unit size, in order. Dependent rows become 0.

    The first `skip` rows are left out of the result: a skipped constant centres the others.
    """
    weights = whitener(moments(rows, rows))[..., skip:, :]
    # A whitened row has variance 1 - RIDGE * |weights|², which is near 0 if it is dependent.
    weights[RIDGE * np.vecdot(weights, weights) >= 1e-2] = 0
    return to_device(weights, rows) @ rows


def principal_components(rows: FloatArray) -> FloatArray:
    """Those of centred rows, smallest first, each with variance 1 and a first value of at least 0.

    Unlike `orthonormal`, they depend on no row's place or sign.
    """
    variances, axes = np.linalg.eigh(moments(rows, rows))
    kept = np.flatnonzero(variances > _LEAST_EIGENVALUE * variances[-1])
    scores: FloatArray = to_device(axes.T.take(kept, axis=0), rows) @ rows
    scales: Floats = np.where(to_host(scores[:, 0]) < 0, -1.0, 1.0) / np.sqrt(variances[kept])
    return scores * to_device(scales, rows)[:, None]


def independent_rows(rows: FloatArray) -> Indices:
    """Which of some robustly standardised rows are not linear in the constant and earlier rows.

    This is a Cholesky factorisation that skips each pivot below `LEAST_TOLERANCE`.
    """
    xp = namespace(rows)
    rows = xp.concat([xp.ones((1, rows.shape[1]), dtype=xp.float64, device=rows.device), rows])
    # Scaling each observation keeps linear relations, and stops one outlier from feigning them.
    rows /= xp.max(xp.abs(rows), axis=0)
    gram = moments(rows, rows)
    factor, kept = np.zeros_like(gram), []
    for j in range(len(gram)):
        left = gram[j, j:] - factor[:j, j] @ factor[:j, j:]
        if left[0] > LEAST_TOLERANCE * gram[j, j]:
            factor[j, j:] = left / np.sqrt(left[0])
            kept.append(j)
    return np.array(kept[1:], dtype=np.int64) - 1


@dataclass(frozen=True)
class Span:
    """Least squares on the constant and some centred functions, held as rows of norm 1.

    With `groups`, each has a constant of its own, and the basis is centred within them. That is a
    factor with too many levels to hold as rows.
    """

    basis: FloatArray
    groups: Groups | None = None

    @classmethod
    def of(cls, rows: FloatArray, gram: Floats | None = None) -> "Span":
        gram = moments(rows, rows) if gram is None else gram
        return cls(to_device(whitener(gram) / float(np.sqrt(rows.shape[-1])), rows) @ rows)

    def residuals(self, targets: FloatArray) -> FloatArray:
        if self.groups:
            targets = self.groups.means_and_deviations(targets)[1]
        residuals = -dots(targets, self.with_constant) @ self.with_constant
        residuals += targets
        return residuals

    def residual_squares(self, targets: FloatArray) -> Floats:
        """The residuals' sums of squares, by subtraction: quicker, but less exact if they are 0."""
        xp = namespace(targets)
        if self.groups:
            targets = self.groups.means_and_deviations(targets)[1]
        fitted = dots(targets, self.with_constant)
        return np.maximum(to_host(xp.vecdot(targets, targets) - xp.vecdot(fitted, fitted)), 0)

    def residual_moments(self, targets: FloatArray) -> Floats:
        """The residuals' mean products, in the same way."""
        if self.groups:
            targets = self.groups.means_and_deviations(targets)[1]
        fitted = to_host(dots(targets, self.with_constant))
        return moments(targets, targets) - fitted @ fitted.T / targets.shape[1]

    @cached_property
    def with_constant(self) -> FloatArray:
        """The constant of norm 1, and then the basis."""
        xp, n = namespace(self.basis), self.basis.shape[-1]
        ones = xp.ones((1, n), dtype=xp.float64, device=self.basis.device)
        return xp.concat([ones / n**0.5, self.basis])

    def exact_residuals(self, targets: FloatArray) -> FloatArray:
        """Residuals down to rounding error: the second pass removes what the ridge left."""
        return self.residuals(self.residuals(targets))

    def extended(self, rows: FloatArray) -> "Span":
        """With more functions of about unit size, whose new parts follow the present basis."""
        new = orthonormal(self.residuals(rows)) / rows.shape[-1] ** 0.5
        return Span(namespace(rows).concat([self.basis, new]), self.groups)

    @cached_property
    def rank(self) -> int:
        """The dimension, with the constant. Rows of the basis that were dependent are 0."""
        xp, constants = namespace(self.basis), self.groups.count if self.groups else 1
        return constants + round(float(xp.sum(xp.vecdot(self.basis, self.basis))))

    @cached_property
    def leverage(self) -> FloatArray:
        """The diagonal of the hat matrix."""
        xp = namespace(self.basis)
        sizes = self.groups.at_rows(self.groups.sizes) if self.groups else self.basis.shape[-1]
        return xp.sum(self.basis * self.basis, axis=0) + 1 / sizes
