"""Additive regressions of any response on the nodes, selected from one Gram matrix."""

from collections import defaultdict
from collections.abc import Sequence
from math import log

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from ...arrays import Floats, Indices
from .grow_shrink import Model, Nodes, as_bits

# A fit that leaves less than this share of the variance counts as exact.
EXACT = 1e-4
# Keeps a matrix invertible, or a logarithm finite.
TINY = 1e-9
# A term adds nothing if the chosen ones explain all but this share of its variance.
_LEAST_TOLERANCE = 1e-6


class Terms:
    """Each node's orthonormal functions, and the penalties of the extended BIC.

    A numeric node enters with its first few functions, from the line alone to a wavy curve. A
    factor enters `whole`. The penalty is ½ log n a function, and log p for each of p nodes that
    is chosen (Foygel and Drton 2010, with their default of one half).
    """

    def __init__(self, blocks: Sequence[Floats], whole: Sequence[bool]) -> None:
        self.blocks, self.whole, self.rows = blocks, np.array(whole), np.concatenate(blocks)
        self.n = self.rows.shape[1]
        self.gram = self.rows @ self.rows.T / self.n + TINY * np.eye(len(self.rows))
        self.owners = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
        self.per_term, self.per_parent = log(self.n) / 2, log(len(blocks))
        by_width = defaultdict(list)
        for node in np.unique(self.owners):
            places = np.flatnonzero(self.owners == node)
            by_width[len(places)].append(places)
        # The places of the nodes of one width, which are handled as one stack of matrices.
        self.stacks: list[Indices] = [np.array(places) for places in by_width.values()]

    def parents(self, model: Model) -> Nodes:
        return as_bits(self.owners.take(model).tolist())

    def penalty(self, model: Model, responses: int = 1) -> float:
        parents = self.parents(model).bit_count()
        return self.per_term * responses * len(model) + self.per_parent * parents

    def whitener(self, model: Model) -> Floats:
        """`linalg.whitener` of the model's terms, without NumPy's overhead on tiny matrices."""
        if not model:
            return np.empty((0, 0))
        gram = self.gram.take(model, axis=0).take(model, axis=1)
        inverse: Floats = dtrtri(dpotrf(gram, lower=1)[0], lower=1)[0]
        return inverse

    def basis(self, model: Model) -> Floats:
        return self.whitener(model) @ self.rows.take(model, axis=0)


class AdditiveSteps:
    """The steps for orthonormal responses of one node, by the likelihood of a normal law."""

    def __init__(self, terms: Terms, responses: Floats, node: int) -> None:
        self._terms, self._node, self._count = terms, node, len(responses)
        self._products = terms.rows @ responses.T / terms.n

    def _gain(self, before: float, after: Floats, size: Indices | int) -> Floats:
        """The log-likelihood ratio of two explained sums of squares, on n - size degrees."""
        ratio = np.maximum(1 - after / self._count, EXACT) / max(1 - before / self._count, EXACT)
        gain: Floats = (size - self._terms.n) * (self._count / 2) * np.log(ratio)
        return gain

    def grown(self, model: Model) -> list[tuple[int, Model]]:
        terms, whitener = self._terms, self._terms.whitener(model)
        known = (whitener @ terms.gram.take(model, axis=0)).T
        along = whitener @ self._products.take(model, axis=0)
        explained, products = float(np.vdot(along, along)), self._products - known @ along
        entry = np.full(len(terms.whole), terms.per_parent)
        entry[terms.owners.take(model)], entry[self._node] = 0, np.inf
        found = []
        for places in terms.stacks:
            shared, nodes, width = known[places], terms.owners[places[:, 0]], places.shape[1]
            # The Cholesky factor of a node's partial Gram matrix, bordered by the responses, holds
            # what each of its functions in turn explains.
            bordered = np.zeros((len(nodes), width + self._count, width + self._count))
            bordered[:, :width, :width] = (1 + TINY) * np.eye(width) - shared @ shared.mT
            bordered[:, width:, :width] = products[places].mT
            bordered[:, width:, width:] = 2 * np.eye(self._count)
            factors = np.linalg.cholesky(bordered)[:, :, :width] ** 2
            new = factors.diagonal(axis1=1, axis2=2) > _LEAST_TOLERANCE
            squares, added = (factors[:, width:].sum(axis=1) * new).cumsum(1), new.cumsum(1)
            gains = self._gain(explained, explained + squares, len(model) + added)
            gains -= terms.per_term * self._count * added + entry[nodes, None]
            gains[terms.whole[nodes], :-1] = gains[added > terms.n // 3 - len(model)] = 0
            ends, best = gains.argmax(axis=1) + 1, gains.max(axis=1)
            for j in np.flatnonzero(best > 0).tolist():
                more = places[j, : ends[j]][new[j, : ends[j]]].tolist()
                found.append(
                    (-round(best.item(j), 6), nodes.item(j), tuple(sorted((*model, *more))))
                )
        return [(node, larger) for _, node, larger in sorted(found)]

    def shrunk(self, model: Model) -> Model:
        """A node may lose all its functions or, unless it is a factor, its last ones."""
        terms = self._terms
        while terms.parents(model).bit_count() > 1:
            whitener, owners = terms.whitener(model), terms.owners.take(model)
            inverse, products = whitener.T @ whitener, self._products.take(model, axis=0)
            slopes, same = inverse @ products, owners[:, None] == owners
            # Wald's statistic for each term with its node's later ones, from one factorisation.
            reverse = dpotrf((inverse * same)[::-1, ::-1], lower=1)[0]
            squares = ((dtrtri(reverse, lower=1)[0] @ slopes[::-1]) ** 2).sum(axis=1)[::-1]
            cuts, explained = np.triu(same), float(np.vdot(slopes, products))
            first = cuts.sum(axis=0) == 1
            gains = self._gain(explained, explained - cuts @ squares, len(model))
            gains += terms.per_term * self._count * cuts.sum(axis=1) + terms.per_parent * first
            gains[terms.whole[owners] & ~first] = 0
            if gains.max() <= 0:
                break
            model = tuple(np.array(model)[~cuts[gains.argmax()]].tolist())
        return model
