"""Directing the skeleton's edges: by knowledge, by colliders, then by Meek's (1995) rules.

The state is a partial order of the nodes, kept transitive. An edge between ordered nodes follows
that order, which is Meek's rule 2. Tests that err can contradict each other, so an arrow is added
only if it makes no cycle, and no collider of a triple that the tests found to be a non-collider.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..arrays import Mask
from .colliders import Triple, Triples
from .knowledge import Knowledge, Pair, Relation, with_arrow
from .skeleton import Skeleton


@dataclass(frozen=True)
class Pattern:
    """A partially directed graph, and the colliders that conflict with it and were left out.

    An undirected edge has its lower node first.
    """

    arrows: frozenset[Pair]
    undirected: frozenset[Pair]
    conflicts: tuple[Triple, ...]


def orient(skeleton: Skeleton, triples: Triples, knowledge: Knowledge) -> Pattern:
    adjacent, before = _by_knowledge(skeleton, knowledge)
    rules = _Rules(adjacent, triples.non_colliders)
    conflicts = []
    for x, m, y in triples.colliders:
        extended = rules.extend(before, [(x, m), (y, m)])
        if extended is None:
            conflicts.append((x, m, y))
        else:
            before = extended
    while arrows := rules.next_arrows(before):
        for arrow in arrows:
            extended = rules.extend(before, [arrow])
            before = before if extended is None else extended
    return _pattern(adjacent, before, conflicts)


def with_arrows(skeleton: Skeleton, arrows: Collection[Pair], knowledge: Knowledge) -> Pattern:
    """The pattern of the knowledge, those arrows that agree with it, and what avoids a cycle."""
    adjacent, before = _by_knowledge(skeleton, knowledge)
    for a, b in sorted(arrows):
        if adjacent[a, b] and not before[a, b] and not before[b, a]:
            before = with_arrow(before, a, b)
    return _pattern(adjacent, before, ())


def _pattern(adjacent: Relation, before: Relation, conflicts: Collection[Triple]) -> Pattern:
    undirected = np.triu(adjacent & ~before & ~before.T)
    return Pattern(
        frozenset(_pairs(adjacent & before)), frozenset(_pairs(undirected)), tuple(conflicts)
    )


def _pairs(relation: Relation) -> list[Pair]:
    return [(a, b) for a, b in np.argwhere(relation).tolist()]


def _by_knowledge(skeleton: Skeleton, knowledge: Knowledge) -> tuple[Relation, Relation]:
    """The adjacencies and the order, once each edge with a forbidden direction takes the other.

    If those arrows make a cycle, its edge with the largest p-value is removed.
    """
    adjacent, before = skeleton.adjacent.copy(), knowledge.before
    one_way = _pairs(adjacent & ~knowledge.possible.T)
    for a, b in sorted(one_way, key=lambda pair: skeleton.finding(*pair).pvalue):
        if before[b, a]:
            adjacent[a, b] = adjacent[b, a] = False
        elif not before[a, b]:
            before = with_arrow(before, a, b)
    return adjacent, before


class _Rules:
    """Meek's rules, from the non-colliders x - m - y, each of which is listed both ways."""

    def __init__(self, adjacent: Relation, non_colliders: Collection[Triple]) -> None:
        listed = [(x, m, y) for x, m, y in non_colliders if adjacent[x, m] and adjacent[m, y]]
        triples = np.array(listed, dtype=np.int64).reshape(-1, 3)
        self.x, self.m, self.y = np.concatenate([triples, triples[:, ::-1]]).T
        self.adjacent = adjacent

    def violated(self, before: Relation) -> Mask:
        """For each non-collider, whether this order makes it a collider."""
        violated: Mask = before[self.x, self.m] & before[self.y, self.m]
        return violated

    def extend(self, before: Relation, arrows: Collection[Pair]) -> Relation | None:
        """The order with these arrows; None if they contradict it or the tests."""
        after = before
        for a, b in arrows:
            if after[b, a] or not self.adjacent[a, b]:
                return None
            after = with_arrow(after, a, b)
        return None if np.any(self.violated(after) != self.violated(before)) else after

    def next_arrows(self, before: Relation) -> list[Pair]:
        """The arrows that the rules imply, but for those that contradict each other."""
        x, m, y = self.x, self.m, self.y
        # Rules 1, 3 and 4 in one: m precedes b if the opposite would bring both x and y before m.
        reach = before | np.eye(len(before), dtype=bool)
        causes = [reach[end] | before[end, m][:, None] for end in (x, y)]
        implied = np.zeros_like(before)
        np.logical_or.at(implied, m, causes[0] & causes[1] & ~self.violated(before)[:, None])
        implied &= self.adjacent & ~before & ~before.T
        clashing = implied & implied.T
        new_collider = implied[x, m] & implied[y, m]
        clashing[x[new_collider], m[new_collider]] = True
        return [a for a in _pairs(implied & ~clashing) if self.extend(before, [a]) is not None]
