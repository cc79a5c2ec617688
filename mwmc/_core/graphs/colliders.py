"""Which unshielded triples x - m - y, with x and y not adjacent, are colliders x -> m <- y."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from .knowledge import Pair
from .skeleton import Given, Search, Skeleton

# The lower end, the middle and the higher end.
Triple: TypeAlias = tuple[int, int, int]


@dataclass(frozen=True)
class Triples:
    """The colliders, best supported first, the non-colliders, and the tests that this took."""

    colliders: tuple[Triple, ...]
    non_colliders: frozenset[Triple]
    n_tests: int


def find_colliders(search: Search, skeleton: Skeleton, max_depth: int | None) -> Triples:
    """m is a collider if it is not in the ends' separating set, and adding it lowers their p-value.

    The first condition is the PC algorithm's. Without the second, every chain whose ends are too
    weakly dependent to be noticed would pass for a collider. It costs a test with one more node
    given, and is assumed to hold past `max_depth`. If that test cannot be made, m is neither.
    """
    non_colliders: set[Triple] = set()
    unshielded: dict[Triple, tuple[Pair, Given]] = {}
    for x, y in skeleton.separated:
        given, ends = skeleton.findings[x, y].given, search.tested((x, y))
        for m in np.flatnonzero(skeleton.adjacent[x] & skeleton.adjacent[y]).tolist():
            if search.stand_ins[m] in given:
                non_colliders.add((x, m, y))
            elif search.stand_ins[m] not in ends:
                unshielded[x, m, y] = ends, tuple(sorted((*given, search.stand_ins[m])))
    asked = {q for q in unshielded.values() if max_depth is None or len(q[1]) <= max_depth}
    answers = {(ends, found.given): found.pvalue for ends, found in search.run(asked, 0.0)}
    ratios = {
        (x, m, y): answers.get(query, search.alpha) / skeleton.findings[x, y].pvalue
        for (x, m, y), query in unshielded.items()
        if query in answers or query not in asked
    }
    colliders = sorted((ratio, triple) for triple, ratio in ratios.items() if ratio < 1)
    non_colliders |= {triple for triple, ratio in ratios.items() if ratio >= 1}
    return Triples(tuple(triple for _, triple in colliders), frozenset(non_colliders), len(answers))
