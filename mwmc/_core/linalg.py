"""Least squares on the rows of a matrix. Functions of the sample are rows throughout."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Array, Floats, namespace, to_device, to_host

# Added to the diagonal of the Gram matrix of unit-variance rows. Far above its rounding error, so
# dependent rows need no special care, and far too small to shrink a real direction.
RIDGE = 1e-10


def centred(rows: Array) -> Array:
    means: Array = namespace(rows).sum(rows, axis=-1, keepdims=True) / rows.shape[-1]
    return rows - means


def mean_squares(rows: Array) -> Array:
    squares: Array = namespace(rows).vecdot(rows, rows) / rows.shape[-1]
    return squares


def standardised(rows: Array) -> Array:
    """Rows of about unit size, brought to mean 0 and variance 1. Constant rows become 0."""
    rows = centred(rows)
    rows *= ((mean_squares(rows) + RIDGE**2) ** -0.5)[..., None]
    return rows


def moments(left: Array, right: Array) -> Floats:
    """The mean product of each row of `left` with each row of `right`, on the host."""
    products: Floats = to_host(left @ right.mT) / left.shape[-1]
    return products


def whitener(gram: Floats) -> Floats:
    """The lower triangular matrix that does Gram-Schmidt on rows with this Gram matrix."""
    ridge = RIDGE * np.eye(gram.shape[-1])
    return np.linalg.inv(np.linalg.cholesky(gram + ridge)).astype(np.float64, copy=False)


def orthonormal(rows: Array, skip: int = 0) -> Array:
    """Gram-Schmidt on rows of about unit size, in order. Dependent rows become 0.

    The first `skip` rows are left out of the result: a skipped constant centres the others.
    """
    weights = whitener(moments(rows, rows))[..., skip:, :]
    # A whitened row has variance 1 - RIDGE * |weights|², which is near 0 if it is dependent.
    independent = RIDGE * np.vecdot(weights, weights) < 1e-2
    return to_device(weights * independent[..., None], rows) @ rows


@dataclass(frozen=True)
class Span:
    """The constant and some centred functions, held as orthonormal rows."""

    basis: Array

    @classmethod
    def of(cls, rows: Array, gram: Floats | None = None) -> "Span":
        gram = moments(rows, rows) if gram is None else gram
        return cls(to_device(whitener(gram) / np.sqrt(rows.shape[-1]), rows) @ rows)

    def residuals(self, targets: Array) -> Array:
        targets = centred(targets)
        targets -= (targets @ self.basis.mT) @ self.basis
        return targets

    def exact_residuals(self, targets: Array) -> Array:
        """Residuals down to rounding error: the second pass removes what the ridge left."""
        return self.residuals(self.residuals(targets))

    @cached_property
    def leverage(self) -> Array:
        xp = namespace(self.basis)
        return xp.sum(self.basis * self.basis, axis=0) + 1 / int(self.basis.shape[-1])
