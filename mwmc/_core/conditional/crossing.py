"""Which features of x meet which features of y, and in which statistics."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from ..arrays import FloatArray, Floats, Indices, dots, namespace, to_host
from ..components import Transform, trend_factor, weighted_components
from .variables import Variable

# For fewer pairs, to multiply all features takes less time than to pick out those that meet.
_FEW_PAIRS = 16
# Up to so many entries, a matrix of zeros and ones pools them several times as fast.
_FEW_ENTRIES = 200


@dataclass(frozen=True)
class Crossing:
    """The statistics of two layouts, and their *entries*: the pairs of features that they pool.

    Attributes
    ----------
    x_sets, y_sets, weights, trends
        For each statistic: its set of x's features and of y's, its weight in the combination, and
        its share of the trend's weight.
    x_features, y_features
        Those of each entry.
    places
        The entry of each feature of x with each of y, or -1.
    members, starts
        The entries of each statistic in turn, and where each statistic's begin.
    """

    x_sets: Indices
    y_sets: Indices
    weights: Floats
    trends: Floats
    x_features: Indices
    y_features: Indices
    places: Indices
    members: Indices
    starts: Indices

    @classmethod
    def of(cls, x: Variable, y: Variable, n: int) -> "Crossing":
        weights, trends = _weights(x, y, n)
        a, b = np.nonzero(weights)
        i, j = np.nonzero(x.sets.T @ weights @ y.sets)
        places = np.full((x.sets.shape[1], y.sets.shape[1]), -1)
        places[i, j] = np.arange(len(i))
        of_x, of_y = ([np.flatnonzero(row) for row in each.sets] for each in (x, y))
        pools = [places[of_x[s][:, None], of_y[t]].ravel() for s, t in zip(a, b, strict=True)]
        starts = np.cumsum([0, *map(len, pools[:-1])])
        return cls(a, b, weights[a, b], trends[a, b], i, j, places, np.concatenate(pools), starts)

    def products(self, left: FloatArray, right: FloatArray) -> Floats:
        """From two arrays of shape (features, variables, rows), the sums of each entry's products.

        The result has shape (entries, variables of x, variables of y).
        """
        if left.shape[1] * right.shape[1] < _FEW_PAIRS:
            return inner(left, right)[self.x_features, self.y_features]
        found = np.empty((len(self.x_features), left.shape[1], right.shape[1]))
        for i, j in self._rectangles:
            found[self.places[i, j]] = inner(left[i, ...], right[j, ...])
        return found

    def pooled(self, table: Floats) -> Floats:
        """The sum over each statistic's entries, which run along the first axis."""
        if len(self.members) > _FEW_ENTRIES:
            return np.add.reduceat(table[self.members], self.starts)
        return self._pooling @ table

    @cached_property
    def _pooling(self) -> Floats:
        return np.add.reduceat(np.eye(len(self.x_features))[self.members], self.starts)

    @cached_property
    def _rectangles(self) -> list[tuple[slice, slice]]:
        """Runs of x's features and of y's that cover the entries and nothing else."""
        meets = self.places >= 0
        return [
            (i, j)
            for i in _runs([row.tobytes() for row in meets])
            for j in _runs(meets[i.start].tolist())
            if meets[i.start, j.start]
        ]


def inner(left: FloatArray, right: FloatArray) -> Floats:
    """Every sum of products, in one matrix product: shape (features, features, x, y)."""
    xp, rows = namespace(left), left.shape[-1]
    sums = to_host(dots(xp.reshape(left, (-1, rows)), xp.reshape(right, (-1, rows))))
    return sums.reshape(*left.shape[:2], *right.shape[:2]).swapaxes(1, 2)


def _runs(items: list[bytes] | list[bool]) -> list[slice]:
    ends = np.cumsum([len(list(run)) for _, run in groupby(items)]).tolist()
    return [slice(start, stop) for start, stop in zip([0, *ends], ends, strict=False)]


def _weights(x: Variable, y: Variable, n: int) -> tuple[Floats, Floats]:
    """For each pair of sets, its weight from all components, and its share of the trend's."""
    trends = np.outer(x.weights[Transform.TREND], y.weights[Transform.TREND])
    weights = np.zeros_like(trends)
    for component, weight in weighted_components("conditional"):
        if component.x in x.weights and component.y in y.weights:
            weight *= trend_factor("conditional", n) if component.x is Transform.TREND else 1
            weights += weight * np.outer(x.weights[component.x], y.weights[component.y])
    return weights, trends
