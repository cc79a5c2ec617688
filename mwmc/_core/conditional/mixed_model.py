"""What near rows reveal: each residual as noise plus a rough random function of z.

This is universal kriging with a nugget. The function has the covariance a·K, for the Laplace kernel
K = exp(-6 · mean |difference of quantiles|), which is that of random trees (Balog et al. 2016). In
K's eigenbasis the residual's coordinates are independent, with variance σ² + a·λ, and dividing by
that variance removes the function as well as is possible.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import (
    BoolArray,
    FloatArray,
    Floats,
    Indices,
    IntArray,
    as_floats,
    dots,
    namespace,
    to_device,
    to_host,
)
from ..groups import Groups, indicators
from ..linalg import LEAST_VARIANCE, Span
from ..regression.basis import TIED_WITHIN
from ..regression.confounders import Confounders, k_d_tree
from .gaps import Gaps

# The kernel is cut into leaves of points. Time grows with their size times the number of points,
# so that product is bounded: many points lie closer anyway.
_LEAF_POINTS, _MOST_ENTRIES = (16, 128), 2**19
# Two random rows differ by 1/3 in a quantile, so that their correlation is exp(-2).
_DECAY = 6.0
# The ratios a / σ² over which the posterior is taken. The prior is 1/2 on 0, and falls slowly.
_RATIOS = np.append(0, np.geomspace(0.1, 1e5, 19))
_PRIOR = (1 + _RATIOS / 10) ** -0.25
_PRIOR[0] = _PRIOR[1:].sum()
# λ is rounded by up to 9%, so that variances are sums over a few bands and not over the rows.
# Below the least, a·λ is small beside σ² at every ratio.
_BANDS_AN_OCTAVE, _LEAST_EIGENVALUE = 4, 0.1 / _RATIOS[-1]
# Rounds of predicting missing values and fitting the variances again.
_IMPUTATIONS = 4
# So many points of a leaf are near a point, with itself.
_NEAR = 9


@dataclass(frozen=True)
class Filtered:
    """Residuals in the eigenbasis, each coordinate divided by its variance in the mixed model.

    Attributes
    ----------
    scores
        Those quotients, scaled so that a row's sum of squares is its degrees of freedom.
    weights
        Over one band, the sum of products of two independent rows of scores has the product of
        their weights as its variance.
    noise, roughness
        The posterior means of σ², for residuals of variance 1, and of a, on the scores' scale.
    """

    scores: FloatArray
    weights: Floats
    noise: Floats
    roughness: Floats


@dataclass(frozen=True)
class Spectrum:
    """The kernel's eigenbasis. It depends on z alone, so all variables share it.

    Attributes
    ----------
    leaves, places, vectors
        Each leaf's points; each point's place among those; and each leaf's eigenvectors, as weights
        on the points' sums. A short leaf is padded by a point of weight 0.
    kernel
        Between the points of each leaf, and 0 to the padding.
    bands
        For each band of equal λ, a row with a 1 for each of its coordinates. Deviations of rows
        from the mean of their point are the last coordinates, with λ = 0.
    eigenvalues, dimensions
        Each band's λ, and the sum of squares that noise gives it.
    gaps
        Those of the variable that is to be filtered, if it has any.
    """

    ties: Groups
    leaves: IntArray
    places: IntArray
    vectors: FloatArray
    kernel: FloatArray
    bands: FloatArray
    eigenvalues: Floats
    dimensions: Floats
    gaps: Gaps | None = None

    @classmethod
    def of(cls, z: Confounders, share: float = 1.0) -> "Spectrum":
        """Of a box that holds this `share` of the sample."""
        xp, ties = namespace(z.numeric), z.ties
        most = int(np.clip(_MOST_ENTRIES * share / ties.count, *_LEAF_POINTS))
        parts = k_d_tree(z.points, np.ones(ties.count), most)
        filled = np.arange(max(map(len, parts))) < np.array([[len(part)] for part in parts])
        members = np.zeros(filled.shape, dtype=np.int64)
        members[filled] = np.concatenate(parts)
        points = to_device(z.points[:, members] * (_DECAY / max(z.width, 1)), z.numeric)
        shape = (*filled.shape, filled.shape[-1])
        exponents = xp.zeros(shape, dtype=xp.float64, device=points.device)
        for j, coordinate in enumerate(xp.unstack(points)):
            gaps = xp.abs(coordinate[:, :, None] - coordinate[:, None, :])
            # Categories are as far apart as the values of a two-valued column.
            exponents -= gaps if j < z.numeric.shape[0] else xp.sign(gaps) * (_DECAY / z.width / 2)
        roots = to_device(np.sqrt(to_host(ties.sizes)[members] * filled), points)
        kernel = xp.exp(exponents) * as_floats(roots > 0)[:, None, :]
        values, vectors = xp.linalg.eigh(kernel * roots[:, :, None] * roots[:, None, :])
        vectors *= as_floats(roots > 0)[:, :, None]
        eigenvalues = xp.maximum(xp.reshape(values, (-1,)), 0.0)
        dimensions = xp.reshape(xp.sum(vectors * vectors, axis=1), (-1,))
        if ties.count < z.n:
            within = 1 - 1 / ties.at_rows(ties.sizes)
            eigenvalues = xp.concat([eigenvalues, xp.zeros_like(within)])
            dimensions = xp.concat([dimensions, within])
        vectors /= xp.maximum(roots, 1.0)[:, :, None]
        rounded, codes = _banded(to_host(eigenvalues))
        bands = indicators(to_device(codes, points), len(rounded))
        places = np.flatnonzero(filled)[np.argsort(members[filled])]
        leaves, at = to_device(members, points), to_device(places, points)
        return cls(ties, leaves, at, vectors, kernel, bands, rounded, to_host(bands @ dimensions))

    def at(self, present: BoolArray) -> "Spectrum":
        """For a variable that has only these rows."""
        return replace(self, gaps=Gaps.of(present))

    def filtered(self, rows: FloatArray, spans: Sequence[Span], kept: Floats) -> Filtered:
        """Standardised residuals, which have `kept` a share of their degrees of freedom.

        The first row is free of the first span, and the others of the last, which extends it.
        """
        xp, (size, n) = namespace(rows), rows.shape
        both = xp.concat([rows, spans[-1].with_constant])
        both = self.coordinates(self.gaps.filled(both) if self.gaps else both)
        coordinates, basis = both[:size, :], both[size:, :] ** 2
        leverages = [xp.sum(basis[: 1 + span.basis.shape[0], :], axis=0) for span in spans]
        squares, used = self._by_band(coordinates**2), self._by_band(xp.stack(leverages))
        dimensions = self.dimensions * (n / self.ties.codes.shape[0])
        freedom = np.maximum(dimensions - used, 0)[np.minimum(np.arange(size), 1)]
        swept = spans[0].groups.count - 1 if spans[0].groups else 0
        freedom *= kept[:, None] * (1 - swept / n)
        noise, roughness, precisions = _fitted(squares, freedom, self.eigenvalues)
        for _ in range(_IMPUTATIONS if self.gaps else 0):
            coordinates = self._imputed(coordinates, precisions)
            squares = self._by_band(coordinates * coordinates)
            noise, roughness, precisions = _fitted(squares, freedom, self.eigenvalues)
        lengths = np.vecdot(precisions**2, squares) + LEAST_VARIANCE
        scales = precisions * np.sqrt(freedom.sum(axis=1) / lengths)[:, None]
        scores = coordinates * (to_device(scales, rows) @ self.bands)
        return Filtered(scores, precisions * np.sqrt(freedom), noise, roughness)

    def coordinates(self, rows: FloatArray) -> FloatArray:
        """Functions of the sample in the eigenbasis. Their inner products stay the same."""
        xp, ties, leaves = namespace(rows), self.ties, self.leaves
        points = xp.reshape(leaves, (-1,))
        if ties.count == rows.shape[1]:
            return _rotated(
                xp.take(rows, xp.take(ties.representatives, points), axis=1), self.vectors
            )
        means, deviations = ties.means_and_deviations(rows)
        by_leaf = xp.take(means * ties.sizes, points, axis=1)
        return xp.concat([_rotated(by_leaf, self.vectors), deviations], axis=1)

    def variogram(self, values: FloatArray) -> FloatArray:
        """At each row, the mean squared difference from the values in the near rows."""
        xp, ties = namespace(values), self.ties
        powers = xp.stack([xp.ones_like(values), values, values * values])
        sums = ties.sums(self.gaps.filled(powers) if self.gaps else powers)
        near = _rotated(xp.take(sums, xp.reshape(self.leaves, (-1,)), axis=1), self._near.mT)
        near = ties.at_rows(xp.take(near, self.places, axis=1))
        if self.gaps:
            near = xp.take(near, xp.nonzero(self.gaps.present)[0], axis=1)
        return (near[2, :] - 2 * values * near[1, :]) / near[0, :] + powers[2, :]

    @cached_property
    def _near(self) -> FloatArray:
        xp, last = namespace(self.kernel), max(self.kernel.shape[-1] - _NEAR, 0)
        least = xp.sort(self.kernel, axis=-1, stable=False)[..., last : last + 1]
        return as_floats(self.kernel > least * (1 - TIED_WITHIN))

    def _functions(self, coordinates: FloatArray) -> FloatArray:
        """The inverse of `coordinates`."""
        xp, count = namespace(coordinates), self.leaves.size
        by_leaf = _rotated(coordinates[:, :count], self.vectors.mT)
        means = self.ties.at_rows(xp.take(by_leaf, self.places, axis=1))
        return means + coordinates[:, count:] if count < coordinates.shape[1] else means

    def _by_band(self, values: FloatArray) -> Floats:
        return to_host(dots(values, self.bands))

    def _imputed(self, coordinates: FloatArray, precisions: Floats) -> FloatArray:
        """One step of steepest descent on Σ precision · coordinate², moving the missing values.

        At the minimum they are kriging's predictions, and the scores are those of the other rows.
        """
        assert self.gaps
        xp, weights = namespace(coordinates), to_device(precisions, coordinates) @ self.bands
        gradients = coordinates * weights
        steps = self.coordinates(self._functions(gradients) * (1 - self.gaps.present))
        curvatures = xp.vecdot(steps * weights, steps) + LEAST_VARIANCE
        return coordinates - steps * (xp.vecdot(steps, gradients) / curvatures)[:, None]


def _rotated(rows: FloatArray, matrices: FloatArray) -> FloatArray:
    """The rows times the block-diagonal matrix with these blocks."""
    xp, count = namespace(rows), rows.shape[0]
    by_block = xp.permute_dims(xp.reshape(rows, (count, *matrices.shape[:2])), (1, 0, 2))
    return xp.reshape(xp.permute_dims(by_block @ matrices, (1, 0, 2)), (count, -1))


def _banded(eigenvalues: Floats) -> tuple[Floats, Indices]:
    """The distinct values of λ once it is rounded, and each one's place among them."""
    steps = np.round(np.log2(np.maximum(eigenvalues, _LEAST_EIGENVALUE)) * _BANDS_AN_OCTAVE)
    rounded = 2 ** (steps / _BANDS_AN_OCTAVE) * (eigenvalues > _LEAST_EIGENVALUE)
    return np.unique(rounded, return_inverse=True)


def _fitted(squares: Floats, freedom: Floats, eigenvalues: Floats) -> tuple[Floats, Floats, Floats]:
    """Fit freedom · (σ² + a·λ) to each row of the bands' sums of squares.

    `freedom` is the dimension of each band that the regression left, which makes this close to
    restricted maximum likelihood (Patterson and Thompson 1971). Returns `noise` and `roughness` as
    in `Filtered`, and the inverse variances, scaled to a mean of 1.
    """
    grid, degrees = 1 / (1 + np.outer(_RATIOS, eigenvalues)), freedom.sum(axis=1)
    counts = np.maximum(degrees[:, None], 1)
    noises = squares @ grid.T / counts + LEAST_VARIANCE
    deviances = counts * np.log(noises) - freedom @ np.log(grid).T
    posterior = _PRIOR * np.exp((deviances.min(axis=1, keepdims=True) - deviances) / 2)
    noises *= posterior / posterior.sum(axis=1, keepdims=True)
    ratios = noises @ _RATIOS / noises.sum(axis=1)
    precisions = 1 / (1 + np.outer(ratios, eigenvalues))
    scales = (degrees + LEAST_VARIANCE) / (np.vecdot(precisions, freedom) + LEAST_VARIANCE)
    return noises.sum(axis=1), ratios / scales, precisions * scales[:, None]
