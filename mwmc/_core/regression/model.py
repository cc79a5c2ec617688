"""A regression on chosen terms, and how rival ones are compared."""

from dataclasses import dataclass
from math import log

import numpy as np

from mwmc._core.arrays import Array, Indices
from mwmc._core.regression.dictionary import Dictionary
from mwmc._core.regression.selection import select
from mwmc._core.regression.span import Span, mean_squares

# What a term adds to the score. One picked from many is charged about what the best of them gains
# by chance; one imposed is charged a little more than Akaike's 2.
_PICKED, _IMPOSED = 6.0, 3.0


@dataclass(frozen=True)
class Model:
    """`loss` is the mean squared residual, and `score` a penalised deviance: lower is better."""

    dictionary: Dictionary
    terms: Indices
    span: Span
    residuals: Array
    loss: float
    score: float


def projected(target: Array, dictionary: Dictionary, terms: Indices, imposed: int) -> Model:
    """The model with exactly these terms, `imposed` of which were not picked from the data."""
    span = dictionary.span(terms)
    residuals = span.exact_residuals(target)
    n, loss = target.shape[0], float(mean_squares(residuals))
    penalty = _IMPOSED * imposed + _PICKED * (len(terms) - imposed)
    score = n * log(loss + 1e-24) + penalty * n / max(n - len(terms), 1)
    return Model(dictionary, terms, span, residuals, loss, score)


def selected(target: Array, dictionary: Dictionary, imposed: Indices) -> Model:
    """The model with the imposed terms and those that forward selection adds."""
    most = len(imposed) + (target.shape[0] - len(imposed)) // 4
    terms = select(dictionary, target[None, :], imposed, most)
    return projected(target, dictionary, terms, len(imposed))


def imposing(rows: Array, target: Array, dictionary: Dictionary, imposed: Indices) -> Model:
    """`selected`, with new terms imposed too."""
    dictionary, new = dictionary.extended(rows, np.ones(rows.shape[0]))
    return selected(target, dictionary, np.concatenate([imposed, new]))
