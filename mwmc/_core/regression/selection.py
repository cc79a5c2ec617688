"""Forward selection of terms. It needs only Gram matrices, so it runs on the host."""

import numpy as np

from ..arrays import Array, Floats, Indices, to_host
from ..linalg import RIDGE, mean_squares, moments, whitener
from .dictionary import Dictionary

# The squared t-statistic that admits the cheapest term. It is lower than is best for prediction:
# a needless term costs the test one row, while a missing one is shared by x and y and biases it.
THRESHOLD = 5.0
# A term adds nothing reliable once the chosen ones explain all but this share of it.
NOVELTY = 1e-4


def select(dictionary: Dictionary, targets: Array, start: Indices, most: int) -> Indices:
    """The ascending positions of `start` and the terms that help some row of `targets`.

    The targets are centred. No term is added once there are `most`.
    """
    n, gram = targets.shape[1], dictionary.gram
    used = len(start)
    # Row i of `factor` is the i-th orthonormalised term's moment with every term.
    factor = np.empty((max(most, used), len(dictionary)))
    weights = whitener(gram[start][:, start])
    factor[:used] = weights @ gram[start]
    shared = dictionary.moments(targets)
    explained = shared[:, start] @ weights.T
    shared -= explained @ factor[:used]
    total = to_host(mean_squares(targets))
    # Below the floor, what is left of a target is the ridge's own residue.
    floor = 1e3 * RIDGE * total + RIDGE**2
    left = total - np.vecdot(explained, explained)
    novelty = gram.diagonal() - np.einsum("ij,ij->j", factor[:used], factor[:used])
    price = _prices(dictionary)

    chosen = list(start)
    while used < most and len(dictionary):
        gain = (shared * shared / np.maximum(left, floor)[:, None]).max(axis=0)
        merit = gain / (price * np.where(novelty > NOVELTY, novelty, np.inf))
        best = int(merit.argmax())
        if merit[best] * (n - used - 1) <= 1:
            break
        norm = novelty[best] ** 0.5
        factor[used] = row = (gram[best] - factor[:used, best] @ factor[:used]) / norm
        step = shared[:, best] / norm
        left -= step * step
        shared -= step[:, None] * row
        novelty -= row * row
        chosen.append(best)
        used += 1
    return np.sort(np.array(chosen, dtype=np.int64))


def prune(dictionary: Dictionary, target: Array, terms: Indices, keep: Indices) -> Indices:
    """`terms` without those that the others make needless, by backward elimination."""
    n = target.shape[0]
    weights = whitener(dictionary.gram[terms][:, terms])
    inverse = weights.T @ weights
    shared = moments(target[None, :], dictionary.rows(terms))[0]
    coefficients = inverse @ shared
    left = max(float(mean_squares(target)) - coefficients @ shared, 1e3 * RIDGE)
    price = _prices(dictionary)[terms] * left / max(n - len(terms), 1)
    settled, dropped = np.isin(terms, keep), np.zeros(len(terms), dtype=bool)
    while not settled.all():
        # A dependent term has a vast entry in the inverse, so it goes first.
        merit = coefficients**2 / np.where(settled, 1, inverse.diagonal()) / price
        worst = int(np.where(settled, np.inf, merit).argmin())
        if merit[worst] > 1:
            break
        step = inverse[worst] / inverse[worst, worst]
        coefficients = coefficients - coefficients[worst] * step
        inverse = inverse - np.outer(inverse[worst], step)
        settled[worst] = dropped[worst] = True
    return terms[~dropped]


def _prices(dictionary: Dictionary) -> Floats:
    """The squared t-statistic that each term must reach."""
    return THRESHOLD * (1 + np.log(dictionary.cost) / 2)
