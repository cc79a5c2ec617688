"""The causal order with the best score.

Each node in turn moves to its best place, as in BOSS (Andrews et al. 2023). Then each edge is
turned round, together with what must move for that, as in GRaSP (Lam, Andrews and Ramsey 2022).
Moves that leave the score as it is are taken too, and a local optimum is shaken and searched again.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from ..arrays import Floats
from .knowledge import Relation
from .scores.grow_shrink import Nodes, as_bits, members

# A node's gain from its best parents among some nodes, and those parents.
LocalScore: TypeAlias = Callable[[int, Nodes], tuple[float, Nodes]]

# Scores that are this close are equal, and a gain must be this large to prolong the search.
_TIE, _GAIN = 0.1, 1.0
# The search ends after this many shakes without a gain.
_PATIENCE = 8


def best_order(
    score: LocalScore, nodes: Sequence[int], before: Relation, slack: float
) -> list[int]:
    """It agrees with the partial order `before`, and depends on no seed.

    A shake turns the edges that lose less than `slack` each.
    """
    rng = np.random.default_rng(0)
    order = sorted(nodes, key=lambda node: before[:, node].sum())
    best, highest, idle = order, -np.inf, 0
    while idle < _PATIENCE:
        total, previous = fitted(score, order)[0], -np.inf
        while total > previous + _GAIN:
            if total > highest + _GAIN:
                order = _moved(score, order, before, rng)
            previous, (total, order) = total, _turned(score, order, before, rng, _TIE)
        idle = 0 if total > highest + _GAIN else idle + 1
        if total > highest:
            best, highest = order, total
        order = _turned(score, order, before, rng, slack)[1]
    return best


def best_parents(score: LocalScore, node: int, allowed: Nodes) -> set[int]:
    """A greedy choice can stick to a proxy of the causes, so it is made again from other nodes.

    They are all but one of the parents, or else the parents and one more.
    """
    gain, parents = score(node, allowed)
    while True:
        pools = [allowed ^ 1 << other for other in members(parents)]
        pools += [parents | 1 << other for other in members(allowed & ~parents)]
        better = max((score(node, pool) for pool in pools), default=(gain, parents))
        if better[0] <= gain:
            return set(members(parents))
        gain, parents = better


def _moved(
    score: LocalScore, order: list[int], before: Relation, rng: np.random.Generator
) -> list[int]:
    """Each node in turn at its best place."""
    order = list(order)
    for node in rng.permutation(order).tolist():
        order.remove(node)
        totals = _totals(score, node, order, before)
        order.insert(rng.choice(np.flatnonzero(totals > totals.max() - _TIE)), node)
    return order


def _turned(
    score: LocalScore, order: list[int], before: Relation, rng: np.random.Generator, slack: float
) -> tuple[float, list[int]]:
    """The score and the order once each edge has been turned that loses less than `slack`."""
    total, parents = fitted(score, order)
    edges = [(a, b) for b in order for a in members(parents[b])]
    for a, b in rng.permutation(edges).tolist():
        turned = _tucked(order, parents, a, b, before) if parents[b] >> a & 1 else None
        if turned and (found := fitted(score, turned))[0] > total - slack:
            order, (total, parents) = turned, found
    return total, order


def fitted(score: LocalScore, order: Sequence[int]) -> tuple[float, dict[int, Nodes]]:
    """The order's score, and each node's best parents among those before it."""
    total, earlier, parents = 0.0, 0, {}
    for node in order:
        gain, parents[node] = score(node, earlier)
        total, earlier = total + gain, earlier | 1 << node
    return total, parents


def _totals(score: LocalScore, node: int, others: Sequence[int], before: Relation) -> Floats:
    """Up to a constant, the score with the node at each place among the others."""
    first = int(np.flatnonzero(before[others, node]).max(initial=-1)) + 1
    last = int(np.flatnonzero(before[node, others]).min(initial=len(others)))
    totals, earlier, passed = np.full(len(others) + 1, -np.inf), as_bits(others[:first]), 0.0
    for place, other in enumerate(others[first:last], first):
        totals[place] = score(node, earlier)[0] + passed
        passed += score(other, earlier)[0] - score(other, earlier | 1 << node)[0]
        earlier |= 1 << other
    totals[last] = score(node, earlier)[0] + passed
    return totals


def _tucked(
    order: list[int], parents: Mapping[int, Nodes], a: int, b: int, before: Relation
) -> list[int] | None:
    """The order with b, and its ancestors that follow a, just before a; None if it is barred."""
    start, stop = order.index(a), order.index(b)
    moved, ancestors = [], 1 << b
    for node in order[stop:start:-1]:
        if ancestors >> node & 1:
            moved.append(node)
            ancestors |= parents[node] | as_bits(np.flatnonzero(before[:, node]).tolist())
    if before[a, moved].any():
        return None
    return [*order[:start], *moved[::-1], *(node for node in order[start:] if node not in moved)]
