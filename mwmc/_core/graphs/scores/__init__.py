"""How well a set of parents predicts a node: a penalised log-likelihood ratio against none.

A node has one or two families of models, and takes the better. Their parents are selected by
`grow_shrink`. `numeric` and `discrete` have the likelihoods, and `additive` the least squares
that they share.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import ndtri

from ...arrays import Floats, Indices, to_host
from ...bases.ranks import mid_ranks
from ...bases.scaling import robustly_standardised
from ...linalg import standardised
from ..candidates import common_categories, functions_of
from .additive import Terms
from .discrete import Logistic, Table
from .entropy import Negentropy
from .grow_shrink import Nodes
from .numeric import LocationScale, Misfit

# A column is discrete if one value has more than this share of the rows. It then has this many
# levels at most.
_COMMON, _MOST_LEVELS = 1 / 8, 12
# Values that correlate so well with their normal scores need no second model.
_ALIKE = 0.99


class Family(Protocol):
    def best(self, allowed: Nodes) -> tuple[float, Nodes]:
        """The gain over no parents, and the parents that give it."""


@dataclass(frozen=True)
class _Node:
    """Its functions as a parent, and its codes if it is discrete."""

    values: Floats
    functions: Floats
    codes: Indices | None
    nominal: bool
    most_tied: int

    @classmethod
    def of(cls, column: Floats, nominal: bool) -> "_Node":
        n = len(column)
        _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
        nominal, most = nominal or len(counts) <= 2, int(counts.max())
        values, functions = robustly_standardised(column)[0], functions_of(column, nominal)
        if nominal:
            codes = to_host(common_categories(column)).astype(np.int64)
            return cls(to_host(values), to_host(functions), codes, True, most)
        values, functions = to_host(values), to_host(functions)
        if most <= max(_COMMON * n, n**0.5):
            return cls(values, functions, None, False, most)
        if len(counts) > _MOST_LEVELS:
            bins = (to_host(mid_ranks(column)) + 0.5) * _MOST_LEVELS // n
            codes = np.unique(bins, return_inverse=True)[1]
        return cls(values, functions, codes, False, most)


class Score:
    """The local scores of a table's columns, which are on the host."""

    def __init__(self, columns: Sequence[Floats], nominal: Sequence[bool]) -> None:
        nodes = [_Node.of(*each) for each in zip(columns, nominal, strict=True)]
        terms = Terms([node.functions for node in nodes], [node.nominal for node in nodes])
        self.n, self.numeric = terms.n, {j for j, node in enumerate(nodes) if node.codes is None}
        discrete = np.flatnonzero([node.codes is not None for node in nodes])
        codes = np.array([node.codes for node in nodes if node.codes is not None])

        def families(j: int, node: _Node) -> list[Family]:
            if not len(node.functions):
                return []
            if node.codes is None:
                shape = Negentropy(terms.n, node.most_tied)
                return [LocationScale(terms, y, j, shape) for y in _scales(node.values, shape)]
            table = Table(codes, discrete, j, terms.per_parent)
            if terms.whole.all():
                return [table]
            ordered = to_host(standardised(mid_ranks(node.codes)))[None]
            responses = node.functions if node.nominal else ordered
            return [table, Logistic(terms, node.codes, responses, j)]

        self._families = [families(j, node) for j, node in enumerate(nodes)]

    def best(self, node: int, allowed: Nodes) -> tuple[float, Nodes]:
        """The node's gain from its best parents among those allowed, and those parents."""
        found = 0.0, 0
        for family in self._families[node]:
            found = max(found, family.best(allowed))
        return found

    def misfit(self, node: int, allowed: Nodes) -> Misfit:
        """How much of a numeric node's dependence on its parents the best model misses."""
        family = max(self._families[node], key=lambda each: each.best(allowed), default=None)
        return family.misfit(allowed) if isinstance(family, LocationScale) else Misfit()


def _scales(values: Floats, negentropy: Negentropy) -> list[Floats]:
    """The values, standardised; and their normal scores, unless the two are alike."""
    plain = to_host(standardised(values))
    normal = to_host(standardised(ndtri((to_host(mid_ranks(values)) + 0.5) / len(values))))
    alike = not negentropy(values) or plain @ normal > _ALIKE * len(values)
    return [plain] if alike else [plain, normal]
