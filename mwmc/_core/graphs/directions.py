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
from .separation import Graph, adjacent, ancestors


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
    """Equivalent graphs are told apart only by an edge between two `numeric` nodes.

    Where no model is right, either direction may fit better. So the loss must also be twice the
    `misfit` that the present models are seen to have. If the loss also rests on a collider, which
    needs no model, two standard errors of the misfit are put down to chance.
    """
    misfits = {node: misfit(node, as_bits(own)) for node, own in parents.items()}

    def loss(turned: Set[Pair]) -> float:
        present = {node: parents[node] for edge in turned for node in edge}
        other = {node: set(own) for node, own in present.items()}
        for a, b in turned:
            other[b].remove(a)
            other[a].add(b)
        whole = {**parents, **other}
        if any(not knowledge.possible[b, a] or a in ancestors(whole, [b]) for a, b in turned):
            return float("inf")  # barred, or a cycle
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
        if all(loss(_turned(parents, a, b, upstream)) > needed for upstream in (True, False))
    }


def _colliders(some: Graph, parents: Graph) -> set[tuple[int, int, int]]:
    return {
        (x, m, y)
        for m, own in some.items()
        for x, y in combinations(sorted(own), 2)
        if not adjacent(parents, x, y)
    }


def _turned(parents: Graph, a: int, b: int, upstream: bool) -> set[Pair]:
    """a -> b, with the edges that would close a cycle or, if `upstream`, make a new collider."""
    turned: set[Pair] = set()
    pending = [(a, b)]
    while pending:
        cause, effect = edge = pending.pop()
        if edge in turned:
            continue
        turned.add(edge)
        pending += [(w, effect) for w in parents[effect] if cause in ancestors(parents, parents[w])]
        if upstream:
            pending += [(z, cause) for z in parents[cause] if not adjacent(parents, z, effect)]
    return turned
