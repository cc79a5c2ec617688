"""What near rows reveal: each residual as noise plus a rough random function of z.

This is universal kriging with a nugget. The function has the covariance a·K, for the Laplace kernel
K = exp(-6 · mean |difference of quantiles|), which is that of random trees (Balog et al. 2016). In
K's eigenbasis the residual's coordinates are independent, with variance σ² + a·λ, and dividing by
that variance removes the function as well as is possible.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray, Floats, IntArray, as_floats, namespace, rows_at, to_device, to_host
from ..groups import Groups
from ..linalg import LEAST_VARIANCE, Span
from ..regression.confounders import Confounders, k_d_tree

# The kernel is cut into leaves of so many points. Time grows with their size, so many points,
# which lie closer anyway, get smaller leaves.
_LEAF_POINTS, _SMALL_LEAF_POINTS, _MANY_POINTS = 128, 48, 4096
# Two random rows differ by 1/3 in a quantile, so that their correlation is exp(-2).
_DECAY = 6.0
# The ratios a / σ² over which the posterior is taken. The prior is 1/2 on 0, and falls slowly.
_RATIOS = np.append(0, np.geomspace(0.1, 1e5, 19))
_PRIOR = (1 + _RATIOS / 10) ** -0.25
_PRIOR[0] = _PRIOR[1:].sum()


@dataclass(frozen=True)
class Filtered:
    """Residuals in the eigenbasis, each coordinate divided by its variance in the mixed model.

    Attributes
    ----------
    scores
        Those quotients, scaled so that a row's sum of squares is its degrees of freedom.
    weights
        The product of two independent scores has the product of their weights as its variance.
    noise, roughness
        The posterior means of σ², for residuals of variance 1, and of a, on the scores' scale.
    """

    scores: FloatArray
    weights: FloatArray
    noise: Floats
    roughness: Floats


@dataclass(frozen=True)
class Spectrum:
    """The kernel's eigenbasis. It depends on z alone, so all variables share it.

    Attributes
    ----------
    leaves, vectors
        Each leaf's points, and its eigenvectors as weights on their sums. A short leaf is padded
        by a point of weight 0.
    eigenvalues, dimensions
        For each coordinate, its λ and the variance that noise gives it. Deviations of rows from
        the mean of their point come last, with λ = 0.
    """

    ties: Groups
    leaves: IntArray
    vectors: FloatArray
    eigenvalues: FloatArray
    dimensions: FloatArray

    @classmethod
    def of(cls, z: Confounders) -> "Spectrum":
        xp, ties = namespace(z.numeric), z.ties
        most = _SMALL_LEAF_POINTS if ties.count > _MANY_POINTS else _LEAF_POINTS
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
        values, vectors = xp.linalg.eigh(xp.exp(exponents) * roots[:, :, None] * roots[:, None, :])
        vectors *= as_floats(roots > 0)[:, :, None]
        eigenvalues = xp.maximum(xp.reshape(values, (-1,)), 0.0)
        dimensions = xp.reshape(xp.sum(vectors * vectors, axis=1), (-1,))
        if ties.count < z.n:
            within = 1 - 1 / ties.at_rows(ties.sizes)
            eigenvalues = xp.concat([eigenvalues, xp.zeros_like(within)])
            dimensions = xp.concat([dimensions, within])
        vectors /= xp.maximum(roots, 1.0)[:, :, None]
        return cls(ties, to_device(members, points), vectors, eigenvalues, dimensions)

    def filtered(self, rows: FloatArray, spans: Sequence[Span], kept: Floats) -> Filtered:
        """Standardised residuals, which have `kept` a share of their degrees of freedom.

        The first row is free of the first span, and the others of the last, which extends it.
        """
        xp, size = namespace(rows), rows.shape[0]
        coordinates = self._coordinates(xp.concat([rows, spans[-1].with_constant]))
        squares = coordinates[size:, :] ** 2
        used = xp.stack([xp.sum(squares[: 1 + span.basis.shape[0], :], axis=0) for span in spans])
        freedom = rows_at(xp.maximum(self.dimensions - used, 0.0), np.minimum(np.arange(size), 1))
        swept = spans[0].groups.count - 1 if spans[0].groups else 0
        freedom *= to_device(kept[:, None] * (1 - swept / rows.shape[1]), rows)
        return _fitted(coordinates[:size, :], freedom, self.eigenvalues)

    def _coordinates(self, rows: FloatArray) -> FloatArray:
        """Functions of the sample in the eigenbasis. Their inner products stay the same."""
        xp, ties, count = namespace(rows), self.ties, rows.shape[0]
        if ties.count < rows.shape[1]:
            means, deviations = ties.means_and_deviations(rows)
            sums = means * ties.sizes
        else:
            sums, deviations = xp.take(rows, ties.representatives, axis=1), rows[:, :0]
        by_leaf = xp.take(sums, xp.reshape(self.leaves, (-1,)), axis=1)
        by_leaf = xp.permute_dims(xp.reshape(by_leaf, (count, *self.leaves.shape)), (1, 0, 2))
        rotated = xp.reshape(xp.permute_dims(by_leaf @ self.vectors, (1, 0, 2)), (count, -1))
        return xp.concat([rotated, deviations], axis=1)


def _fitted(coordinates: FloatArray, freedom: FloatArray, eigenvalues: FloatArray) -> Filtered:
    """Fit the variances freedom · (σ² + a·λ) to each row of coordinates, and divide by them.

    `freedom` is the share of each coordinate that the regression left, which makes this close to
    restricted maximum likelihood (Patterson and Thompson 1971).
    """
    xp = namespace(coordinates)
    grid = 1 / (1 + to_device(_RATIOS[:, None], eigenvalues) * eigenvalues)
    degrees = xp.sum(freedom, axis=1)
    counts = np.maximum(to_host(degrees)[:, None], 1)
    noises = to_host((coordinates * coordinates) @ grid.T) / counts + LEAST_VARIANCE
    deviances = counts * np.log(noises) - to_host(freedom @ xp.log(grid).T)
    posterior = _PRIOR * np.exp((deviances.min(axis=1, keepdims=True) - deviances) / 2)
    noises *= posterior / posterior.sum(axis=1, keepdims=True)
    ratios = noises @ _RATIOS / noises.sum(axis=1)
    precisions = 1 / (1 + to_device(ratios[:, None], eigenvalues) * eigenvalues)
    scales = (degrees + LEAST_VARIANCE) / (xp.vecdot(precisions, freedom) + LEAST_VARIANCE)
    precisions *= scales[:, None]
    scores = coordinates * precisions
    scores *= xp.sqrt(degrees / (xp.vecdot(scores, scores) + LEAST_VARIANCE))[:, None]
    return Filtered(
        scores, precisions * xp.sqrt(freedom), noises.sum(axis=1), ratios / to_host(scales)
    )
