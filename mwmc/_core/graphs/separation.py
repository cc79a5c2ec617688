"""What a directed acyclic graph implies: which sets separate two nodes."""

from collections.abc import Collection, Iterable, Mapping, Set
from itertools import combinations
from typing import TypeAlias

from .knowledge import Pair

# Each node's parents.
Graph: TypeAlias = Mapping[int, Set[int]]


def ancestors(parents: Graph, nodes: Iterable[int]) -> set[int]:
    """With the nodes themselves."""
    found = set(nodes)
    pending = list(found)
    while pending:
        new = parents[pending.pop()] - found
        found |= new
        pending += new
    return found


def adjacent(parents: Graph, a: int, b: int) -> bool:
    return a in parents[b] or b in parents[a]


def separators(parents: Graph, x: int, y: int, measured: Set[int]) -> list[set[int]]:
    """Sets of measured nodes that d-separate x and y: one next to an end, and a minimal part of it.

    There are none if no such set exists. A set separates them if it cuts the moral graph of their
    ancestors (Lauritzen et al. 1990). The first is next to the descendant, or else the larger of
    the two. If all is measured, it is that end's parents, which leave it the least noise.
    """
    lineages = {end: ancestors(parents, [end]) for end in (x, y)}
    moral: dict[int, set[int]] = {node: set() for node in lineages[x] | lineages[y]}
    for node in moral:
        for member in (family := {node, *parents[node]}):
            moral[member] |= family
    options = [
        (_first_reached(moral, end, measured), other)
        for end, other in ((y, x), (x, y))
        if end not in lineages[other]
    ]
    nearest, other = max(options, key=lambda option: len(option[0]))
    return [] if other in nearest else [nearest, _first_reached(moral, other, nearest)]


def _first_reached(moral: Graph, start: int, stops: Set[int]) -> set[int]:
    seen, pending = {start}, [start]
    while pending:
        new = moral[pending.pop()] - seen
        seen |= new
        pending += new - stops
    return (seen & stops) - {start}


def directed(parents: Graph, undirected: Collection[Pair]) -> Graph | None:
    """The acyclic graph with these edges directed and no new collider; None if there is none.

    Sinks are taken off one by one (Dor and Tarsi 1992), the last in `parents` first. So the result
    keeps to that order where it can.
    """
    found = {node: set(own) for node, own in parents.items()}
    links: dict[int, set[int]] = {node: set() for node in parents}
    for a, b in undirected:
        links[a].add(b)
        links[b].add(a)
    left = set(parents)

    def may_be_last(node: int) -> bool:
        return all(
            adjacent(parents, a, b) or a in links[b]
            for a, b in combinations((parents[node] | links[node]) & left, 2)
            if a in links[node] or b in links[node]
        )

    while left:
        sinks = left.difference(*(parents[node] for node in left))
        latest = (node for node in reversed(found) if node in sinks)
        if (last := next(filter(may_be_last, latest), None)) is None:
            return None
        left.remove(last)
        found[last] |= links[last] & left
    return found
