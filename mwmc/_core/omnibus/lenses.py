"""The one form that every statistic of the default test takes.

Functions of x and of y are correlated; the squared correlations are pooled into groups; each
group pays a penalty for being one of many; and the best pair of groups is the statistic.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import FloatArray, Floats, namespace, to_device
from ..bases.feature_maps import Features
from ..statistics import mapped


@dataclass(frozen=True)
class Lens:
    """`weights` turn a range of `features` into functions, and `pooling` their squares into groups.

    None stands for the identity, and for no `penalty`.
    """

    features: range
    weights: Floats | None = None
    pooling: Floats | None = None
    penalty: Floats | None = None

    def moved(self, offset: int) -> "Lens":
        span = self.features
        return replace(self, features=range(span.start + offset, span.stop + offset))


@dataclass(frozen=True)
class Side:
    """A variable's features, which have mean 0, and its lenses by name."""

    features: Features
    lenses: Mapping[str, Lens]


def pooled(features: range, shares: Sequence[float] | Floats | None = None) -> Lens:
    """One group: a weighted sum of squares."""
    return Lens(features, pooling=np.array([np.ones(len(features)) if shares is None else shares]))


def group_scores(tables: FloatArray, of_x: Lens, of_y: Lens, freedom: int) -> FloatArray:
    """`freedom` times the score of each pair of groups, from tables of sums of products."""
    sums = mapped(tables, of_x.weights, of_y.weights)
    scores = mapped(sums * sums, of_x.pooling, of_y.pooling)
    if of_x.penalty is not None or of_y.penalty is not None:
        x_penalty, y_penalty = (
            np.zeros(1) if p is None else p for p in (of_x.penalty, of_y.penalty)
        )
        scores -= to_device(freedom * np.add.outer(x_penalty, y_penalty)[:, :, None], scores)
    return scores


def best_score(tables: FloatArray, of_x: Lens, of_y: Lens, freedom: int) -> FloatArray:
    """In units of a squared z-score."""
    scores = group_scores(tables, of_x, of_y, freedom)
    return namespace(tables).max(scores, axis=(0, 1)) / freedom
