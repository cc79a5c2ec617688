"""Which edges of an acyclic graph have a direction that the data support.

An edge is turned round, with and without the edges that an equivalent graph would turn with it.
Its arrow stands if the score falls both times, by more than chance or a misfit could explain.
"""

from collections.abc import Callable, Set
from itertools import combinations

from scipy.special import ndtri

from .knowledge import Knowledge, Pair
from .ordering import LocalScore
from .scores.grow_shrink import Nodes, as_bits
from .scores.numeric import Misfit
from .separation import Graph, adjacent, ancestors, directed


def least_loss(alpha: float) -> float:
    """2 z², for the normal quantile z of a two-sided test.

    Between two close models of which one is right, the variance of the log-likelihood ratio is
    twice its mean. So this is where Vuong's (1989) test rejects.
    """
    return 2 * float(ndtri(alpha / 2)) ** 2


def supported_arrows(
    parents: Graph,
    score: LocalScore,
    misfit: Callable[[int, Nodes], Misfit],
    numeric: Set[int],
    knowledge: Knowledge,
    needed: float,
) -> set[Pair]:
    """`parents` lists the nodes in a causal order.

    Equivalent graphs are told apart only by an edge between two `numeric` nodes. Where no model is
    right, either direction may fit better, so the loss must also exceed twice the `misfit` of the
    present models. If it rests on a collider too, which needs no model, two standard errors of the
    misfit are put down to chance.
    """
    misfits = {node: misfit(node, as_bits(own)) for node, own in parents.items()}

    def loss(turned: Set[Pair]) -> float:
        if not turned or any(not knowledge.possible[b, a] for a, b in turned):
            return float("inf")
        present = {node: parents[node] for edge in turned for node in edge}
        other = {node: set(own) for node, own in present.items()}
        for a, b in turned:
            other[b].remove(a)
            other[a].add(b)
        equivalent = _colliders(other, parents) == _colliders(present, parents)
        if equivalent and not any(a in numeric and b in numeric for a, b in turned):
            return 0.0
        chance = 0 if equivalent else 2
        return sum(
            score(node, as_bits(present[node]))[0]
            - score(node, as_bits(own))[0]
            - 2 * max(misfits[node].estimate - chance * misfits[node].error, 0)
            for node, own in other.items()
        )

    return {
        (a, b)
        for b, own in parents.items()
        for a in own
        if all(loss(turn(parents, a, b)) > needed for turn in (_with_others, _alone))
    }


def _colliders(some: Graph, parents: Graph) -> set[tuple[int, int, int]]:
    return {
        (x, m, y)
        for m, own in some.items()
        for x, y in combinations(sorted(own), 2)
        if not adjacent(parents, x, y)
    }


def _alone(parents: Graph, a: int, b: int) -> set[Pair]:
    """a -> b, with the other edges into b that would close a cycle."""
    return {(w, b) for w in parents[b] if a in ancestors(parents, [w])}


def _with_others(parents: Graph, a: int, b: int) -> set[Pair]:
    """a -> b, with the edges that must turn to keep the other colliders and make no new one.

    It is empty if that cannot be done.
    """
    upstream = ancestors(parents, [b])
    own = {node: parents[node] for node in parents if node in upstream}
    fixed: dict[int, set[int]] = {node: set() for node in own}
    for x, m, y in _colliders(own, parents):
        fixed[m] |= {x, y}
    fixed[b].discard(a)
    fixed[a].add(b)
    edges = [(x, y) for y in own for x in own[y]]
    found = directed(fixed, [edge for edge in edges if not adjacent(fixed, *edge)])
    return {(x, y) for x, y in edges if found and y in found[x]}
