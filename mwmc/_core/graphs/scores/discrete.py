"""The likelihoods of a discrete node: a table of its parents' cells, or a logistic model."""

from math import log

import numpy as np
from scipy.special import xlogy

from ...arrays import Floats, Indices
from ...execution import CPU_CHUNK, spans
from .additive import EXACT, TINY, AdditiveSteps, Terms
from .grow_shrink import GrowShrink, Model, Nodes, as_bits

_NEWTON_STEPS = 8


def regret(cells: Floats, n: int) -> Floats:
    """The penalty of the normalised maximum likelihood (Szpankowski and Weinberger 2012)."""
    ratio = cells / n
    c = (1 + np.sqrt(1 + 4 / ratio)) / 2
    found: Floats = n * (np.log(ratio) + (ratio + 2) * np.log(c) - 1 / c)
    found -= np.log(c + 2 / ratio) / 2
    return found


class Table:
    """The quotient normalised maximum likelihood (Silander et al. 2018), less that of no parents.

    It is the same for equivalent graphs. `codes` has a row for each of the discrete `nodes`, and a
    model lists such rows.
    """

    def __init__(self, codes: Indices, nodes: Indices, node: int, per_parent: float) -> None:
        self._codes, self._nodes, self._per_parent = codes, nodes, per_parent
        self._own = int(np.searchsorted(nodes, node))
        self._levels = codes.max(axis=1) + 1.0
        self._scores: dict[Model, float] = {
            (): float(self._extended((), np.zeros_like(codes[:1]), np.ones(1))[0])
        }
        self._search = GrowShrink(self)

    def best(self, allowed: Nodes) -> tuple[float, Nodes]:
        model = self._search.best(allowed)
        return self._score(model) - self._scores[()], as_bits(self._nodes[j] for j in model)

    def _extended(self, model: Model, extra: Indices, levels: Floats) -> Floats:
        """The score with each row of `extra` as one more parent."""
        y, n = self._codes[self._own], self._codes.shape[1]
        cells = np.zeros(n, dtype=np.int64)
        for j in model:
            cells = cells * int(self._levels[j]) + self._codes[j]
            cells = (np.cumsum(np.bincount(cells) > 0) - 1)[cells]
        shape = len(extra), int(levels.max()), int(cells.max()) + 1, int(self._levels[self._own])
        places = (extra + shape[1] * np.arange(len(extra))[:, None]) * (shape[2] * shape[3])
        places += cells * shape[3] + y
        counts = np.bincount(places.ravel(), minlength=np.prod(shape)).reshape(shape)
        totals = counts.sum(axis=3)
        fit: Floats = xlogy(counts, counts).sum(axis=(1, 2, 3)) - xlogy(totals, totals).sum((1, 2))
        size = levels * self._levels[list(model)].prod()
        fit -= regret(size * shape[3], n) - regret(size, n)
        return fit - self._per_parent * (len(model) + (levels > 1))

    def _score(self, model: Model) -> float:
        if model not in self._scores:
            last = list(model[-1:])
            self._scores[model] = self._extended(model[:-1], self._codes[last], self._levels[last])[
                0
            ]
        return self._scores[model]

    def grown(self, model: Model) -> list[tuple[int, Model]]:
        n = self._codes.shape[1]
        cells = min(self._levels[list(model)].prod(), n)
        each = max(int(cells * self._levels[self._own] * self._levels.max()), n)
        parts = spans(len(self._codes), CPU_CHUNK // each)
        scores = np.concatenate(
            [self._extended(model, self._codes[a:b], self._levels[a:b]) for a, b in parts]
        )
        scores[[self._own, *model]] = -np.inf
        better = np.argsort(-scores.round(6), kind="stable")[: (scores > self._score(model)).sum()]
        found = [(int(self._nodes[j]), tuple(sorted((*model, int(j))))) for j in better]
        self._scores |= {larger: scores[j] for (_, larger), j in zip(found, better, strict=True)}
        return found

    def shrunk(self, model: Model) -> Model:
        smaller = (model[:j] + model[j + 1 :] for j in range(len(model)))
        best = max([model, *smaller], key=self._score)
        return model if best == model else self.shrunk(best)


class Logistic:
    """The log-likelihood ratio of P(y = k) ∝ exp(a_k + t · d_k(parents)), less penalties.

    The d_k are Fisher's discriminants, which least squares gives, so that only t and the a_k are
    left for Newton's method. `responses` are orthonormal functions of the codes: one if they have
    an order, which makes this the adjacent-categories model.
    """

    def __init__(self, terms: Terms, codes: Indices, responses: Floats, node: int) -> None:
        self._terms, self._codes, self._responses = terms, codes, responses
        self._search = GrowShrink(AdditiveSteps(terms, responses, node))
        self._gains: dict[Model, tuple[float, Nodes]] = {(): (0.0, 0)}

    def best(self, allowed: Nodes) -> tuple[float, Nodes]:
        model = self._search.best(allowed)
        if model not in self._gains:
            gain = self._ratio(model) - self._terms.penalty(model, len(self._responses))
            self._gains[model] = gain, self._terms.parents(model)
        return self._gains[model]

    def _ratio(self, model: Model) -> float:
        codes, responses, n = self._codes, self._responses, self._terms.n
        basis, counts = self._terms.basis(model), np.bincount(codes)
        slopes = responses @ basis.T / n
        centres = responses[:, np.unique(codes, return_index=True)[1]]
        within = (1 + EXACT) * np.eye(len(slopes)) - slopes @ slopes.T
        weights = np.linalg.solve(within, centres).T
        discriminants = weights @ slopes @ basis
        discriminants -= np.vecdot(weights, centres.T @ slopes @ slopes.T)[:, None] / 2
        observed = np.append(counts, discriminants[codes, np.arange(n)].sum())

        def fit(parameters: Floats) -> tuple[float, Floats]:
            logits = parameters[:-1, None] + parameters[-1] * discriminants
            top = logits.max(axis=0)
            odds = np.exp(logits - top)
            totals = odds.sum(axis=0)
            return float(observed @ parameters - (top + np.log(totals)).sum()), odds / totals

        parameters = np.append(np.log(counts), 0.0)
        null, shares = fit(parameters)
        best, length = null, 1.0
        for _ in range(_NEWTON_STEPS):
            weighted = shares * discriminants
            means = np.concatenate([shares, weighted.sum(axis=0)[None]])
            expected = means.sum(axis=1)
            second = np.diag(np.append(expected[:-1], np.vdot(weighted, discriminants)))
            second[-1, :-1] = second[:-1, -1] = weighted.sum(axis=1)
            information = second - means @ means.T + TINY * n * np.eye(len(means))
            trial = parameters + length * np.linalg.solve(information, observed - expected)
            value, new_shares = fit(trial)
            if abs(value - best) < log(n) / 100:
                return max(value, best) - null
            if value > best:
                parameters, best, shares, length = trial, value, new_shares, 1.0
            else:
                length /= 4
        return best - null
