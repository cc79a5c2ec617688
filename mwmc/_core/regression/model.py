"""A regression on chosen terms, and how rival ones are compared."""

from dataclasses import dataclass
from math import log

import numpy as np

from ..arrays import Array, Indices
from ..linalg import Span, mean_squares
from .dictionary import Dictionary
from .selection import select

# What a term adds to the score. One picked from many is charged about what the best of them gains
# by chance; one imposed is charged a little more than Akaike's 2.
_PICKED, _IMPOSED = 6.0, 3.0
# Losses below this are rounding error, and must not decide between exact fits.
_EXACT = 1e-18


@dataclass(frozen=True)
class Model:
    dictionary: Dictionary
    terms: Indices
    picked: int
    span: Span
    residuals: Array
    score: float

    def gain(self, linear: int) -> float:
        """How much better it scores than a fit of so many linear terms, whose loss is 1."""
        return score(1, self.residuals.shape[0], linear, linear) - self.score


def score(loss: float, n: int, size: int, imposed: int) -> float:
    """The penalised deviance of a model with this mean squared residual: lower is better."""
    penalty = _IMPOSED * imposed + _PICKED * (size - imposed)
    return n * log(loss + _EXACT) + penalty * n / max(n - size, 1)


def projected(target: Array, dictionary: Dictionary, terms: Indices, imposed: int) -> Model:
    """The model with exactly these terms, `imposed` of which were not picked from the data."""
    span = dictionary.span(terms)
    residuals = span.exact_residuals(target)
    loss = float(mean_squares(residuals))
    n, size = target.shape[0], len(terms)
    return Model(dictionary, terms, size - imposed, span, residuals, score(loss, n, size, imposed))


def selected(target: Array, dictionary: Dictionary, imposed: Indices) -> Model:
    """The model with the imposed terms and those that forward selection adds."""
    return projected(target, dictionary, additions(target, dictionary, imposed), len(imposed))


def additions(target: Array, dictionary: Dictionary, start: Indices) -> Indices:
    """`start` and what forward selection adds, which is at most a quarter of the free rows."""
    most = len(start) + (target.shape[0] - len(start)) // 4
    return select(dictionary, target[None, :], start, most)


def imposing(rows: Array, target: Array, dictionary: Dictionary, imposed: Indices) -> Model:
    """`selected`, with new terms imposed too."""
    dictionary, new = dictionary.extended(rows, np.ones(rows.shape[0]))
    return selected(target, dictionary, np.concatenate([imposed, new]))
