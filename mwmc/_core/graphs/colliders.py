"""Which of the paths x - m - y, with x and y separated, meet head to head."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from .knowledge import Pair
from .skeleton import Given, Search, Skeleton

# The lower end, the middle and the higher end.
Triple: TypeAlias = tuple[int, int, int]


@dataclass(frozen=True)
class Triples:
    """The colliders, best supported first, and the triples that are not colliders."""

    colliders: tuple[Triple, ...]
    open: frozenset[Triple]
    n_tests: int


def find_colliders(search: Search, skeleton: Skeleton, max_depth: int | None) -> Triples:
    """A middle node is a collider if the ends are separated without it, and less so with it.

    Without the second part, every chain whose ends are too weakly dependent to be noticed passes
    for a collider. It costs a test with one more node given, and is assumed past `max_depth`.
    """
    through: set[Triple] = set()
    doubts: dict[Triple, tuple[Pair, Given]] = {}
    for x, y in skeleton.separated:
        given, ends = skeleton.findings[x, y].given, search.tested((x, y))
        for m in np.flatnonzero(skeleton.adjacent[x] & skeleton.adjacent[y]).tolist():
            if search.stand_ins[m] in given:
                through.add((x, m, y))
            elif search.stand_ins[m] not in ends:
                doubts[x, m, y] = ends, tuple(sorted((*given, search.stand_ins[m])))
    asked = [(ends, z) for ends, z in doubts.values() if max_depth is None or len(z) <= max_depth]
    answers = {(ends, found.given): found.pvalue for ends, found in search.run(asked, 0.0)}
    ratios = {
        (x, m, y): answers.get(question, search.alpha) / skeleton.findings[x, y].pvalue
        for (x, m, y), question in doubts.items()
    }
    colliders = sorted((ratio, triple) for triple, ratio in ratios.items() if ratio < 1)
    through |= {triple for triple, ratio in ratios.items() if ratio >= 1}
    return Triples(tuple(triple for _, triple in colliders), frozenset(through), len(answers))
