"""The one form that every component statistic of the omnibus test takes.

With z_ab the z-score of the correlation of contrast a of x with contrast b of y, it is

    max over sets A and B of  Σ_{a ∈ A, b ∈ B} w_a w_b z_ab² - penalty(A) - penalty(B).

One set of all contrasts gives a quadratic form, and a set for each gives a maximum statistic:
the two forms of Strasser and Weber (1999), On the asymptotic theory of permutation statistics.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import FloatArray, Floats, namespace
from ..bases.feature_maps import Features
from ..components import AnyTransform
from ..cross_products import in_precision_of, transformed


@dataclass(frozen=True)
class Contrasts:
    """Linear combinations of some of a variable's features, gathered into sets.

    Attributes
    ----------
    features
        The features that they combine.
    coefficients
        A row for each contrast. With None, each feature is one.
    sets
        A row for each set, with the weight w of each contrast in it. With None, each is a set.
    penalties
        What each set pays for being one of many. None is no penalty.
    """

    features: range
    coefficients: Floats | None = None
    sets: Floats | None = None
    penalties: Floats | None = None

    def moved(self, offset: int) -> "Contrasts":
        """The same, once `offset` other features are put in front."""
        span = self.features
        return replace(self, features=range(span.start + offset, span.stop + offset))


@dataclass(frozen=True)
class FeatureMap:
    """A variable's features, which have mean 0, and the contrasts of each transform that it has.

    `untested_wavelets` describe a variable that is too wide for its wavelets to be permuted.
    """

    features: Features
    contrasts: Mapping[AnyTransform, Contrasts]
    untested_wavelets: Contrasts | None = None


def sum_of_squares(features: range, weights: Sequence[float] | Floats | None = None) -> Contrasts:
    """One set of all these features."""
    row = np.ones(len(features)) if weights is None else weights
    return Contrasts(features, sets=np.array([row]))


def set_scores(tables: FloatArray, of_x: Contrasts, of_y: Contrasts, freedom: int) -> FloatArray:
    """The penalised sum of squares of each pair of sets, times the degrees of `freedom`."""
    sums = transformed(tables, of_x.coefficients, of_y.coefficients)
    if sums is tables:
        sums = sums * sums
    else:
        sums *= sums
    return penalised(transformed(sums, of_x.sets, of_y.sets), of_x, of_y, freedom)


def penalised(sums: FloatArray, of_x: Contrasts, of_y: Contrasts, freedom: int) -> FloatArray:
    """Each pair of sets' sum of squares, less its penalties times the degrees of `freedom`."""
    if of_x.penalties is None and of_y.penalties is None:
        return sums
    a, b = (np.zeros(1) if p is None else p for p in (of_x.penalties, of_y.penalties))
    return sums - in_precision_of(sums, freedom * np.add.outer(a, b)[:, :, None])


def statistic(tables: FloatArray, of_x: Contrasts, of_y: Contrasts, freedom: int) -> FloatArray:
    """The component statistic of each permutation, in units of a squared z-score."""
    scores = set_scores(tables, of_x, of_y, freedom)
    return namespace(tables).max(scores, axis=(0, 1)) / freedom
