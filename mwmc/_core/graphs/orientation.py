"""Directing the skeleton's edges: by knowledge, by colliders, then by Meek's (1995) rules.

Tests that err can contradict each other. So an arrow is only drawn if it makes no cycle and no
collider that the tests deny.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .colliders import Triple, Triples
from .knowledge import Knowledge, Pair, with_arrow
from .skeleton import Skeleton


@dataclass(frozen=True)
class Pattern:
    """The arrows, the undirected edges (lower node first), and the colliders not drawn."""

    arrows: frozenset[Pair]
    lines: frozenset[Pair]
    conflicts: tuple[Triple, ...]


def orient(skeleton: Skeleton, triples: Triples, knowledge: Knowledge) -> Pattern:
    graph = _Graph(skeleton, triples.open, knowledge)
    # Forbidden directions can force a cycle. Its weakest edge then has no direction left, and goes.
    for x, y in sorted(graph.lines(), key=lambda pair: skeleton.findings[pair].pvalue):
        forward, backward = knowledge.possible[x, y], knowledge.possible[y, x]
        if forward != backward:
            graph.force(*((x, y) if forward else (y, x)))

    conflicts = []
    for x, m, y in triples.colliders:
        if graph.allows(x, m) and graph.allows(y, m):
            graph.force(x, m)
            graph.force(y, m)
        else:
            conflicts.append((x, m, y))

    while arrows := graph.next_arrows():
        for a, b in arrows:
            if not graph.before[b, a]:
                graph.force(a, b)
    return Pattern(frozenset(graph.arrows), frozenset(graph.lines()), tuple(conflicts))


class _Graph:
    """A partly directed graph, with the order that its arrows and the tiers imply."""

    def __init__(self, skeleton: Skeleton, through: Collection[Triple], known: Knowledge) -> None:
        self.neighbours = [set(np.flatnonzero(row).tolist()) for row in skeleton.adjacent]
        self.arrows: set[Pair] = set()
        self.before, self.through = known.before, through

    def lines(self) -> Iterator[Pair]:
        for a, neighbours in enumerate(self.neighbours):
            for b in sorted(neighbours):
                if a < b and (a, b) not in self.arrows and (b, a) not in self.arrows:
                    yield a, b

    def force(self, a: int, b: int) -> None:
        if self.before[b, a]:
            self.neighbours[a].remove(b)
            self.neighbours[b].remove(a)
        else:
            self.arrows.add((a, b))
            self.before = with_arrow(self.before, a, b)

    def passes(self, x: int, m: int, y: int) -> bool:
        """Whether the tests found x and y separated, with no collider at m."""
        return (min(x, y), m, max(x, y)) in self.through

    def allows(self, a: int, b: int, rivals: Collection[Pair] = ()) -> bool:
        if (a, b) in self.arrows:
            return True
        if b not in self.neighbours[a] or self.before[b, a] or (b, a) in rivals:
            return False
        heads = (w for w in self.neighbours[b] if self.before[w, b] or (w, b) in rivals)
        return not any(self.passes(a, b, w) for w in heads)

    def next_arrows(self) -> list[Pair]:
        """All that the rules imply now. Where two implications clash, neither is followed."""
        both_ways = [arrow for x, y in self.lines() for arrow in ((x, y), (y, x))]
        # An edge that closes a path must follow it, whatever else it does (rule 2).
        if closing := [arrow for arrow in both_ways if self.before[arrow]]:
            return closing
        implied = {arrow for arrow in both_ways if self._implied(*arrow)}
        return sorted(arrow for arrow in implied if self.allows(*arrow, implied))

    def _implied(self, a: int, b: int) -> bool:
        """Whether an arrow from b to a would make a collider at a that the tests deny."""
        heads = [w for w in self.neighbours[a] if self.before[w, a] or self.before[w, b]]
        # Rules 1 and 4 pair b with such a node, and rule 3 pairs two of them.
        with_b = any(self.passes(w, a, b) for w in heads)
        return with_b or any(
            self.passes(v, a, w) and not (self.before[v, a] and self.before[w, a])
            for v, w in combinations(heads, 2)
        )
