"""Which nodes are adjacent: the order-independent search of Colombo and Maathuis (2014)."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, count
from math import comb
from typing import NamedTuple, TypeAlias

import numpy as np

from ..execution import silent
from ..messages import Message, Option
from .knowledge import Knowledge, Pair, Relation

Given: TypeAlias = tuple[int, ...]
Answers: TypeAlias = Iterator[tuple[Pair, float]]
# The p-values of several pairs given one set, so that a test need regress on that set only once.
Test: TypeAlias = Callable[[Given, Sequence[Pair]], Answers]

# Listing this many tests takes about 1 GB, and running them some hours.
MOST_TESTS_AT_ONE_DEPTH = 5 * 10**6
# The number of depths is not known in advance. Each is shown as this fraction of the rest.
_FRACTION_PER_DEPTH = 0.3


class Finding(NamedTuple):
    """A pair's largest p-value, and the conditioning set that gave it."""

    pvalue: float
    given: Given


@dataclass(frozen=True)
class Search:
    """A test of conditional independence, and its significance level.

    `stand_ins` names the node that is tested in place of each: itself, or one of which it is a
    copy. Copies are never conditioned on one another, which would cut both from the graph.
    """

    test: Test
    alpha: float
    stand_ins: Sequence[int]
    advance: Callable[[float], None] = silent

    def tested(self, pair: Pair) -> Pair:
        x, y = sorted(self.stand_ins[node] for node in pair)
        return x, y

    def run(
        self, queries: Iterable[tuple[Pair, Given]], fraction: float
    ) -> Iterator[tuple[Pair, Finding]]:
        """Test each distinct query once, set by set. They are this `fraction` of the whole job."""
        groups: dict[Given, set[Pair]] = defaultdict(set)
        for pair, given in queries:
            groups[given].add(pair)
        total = sum(map(len, groups.values()))
        for given in sorted(groups):
            for pair, pvalue in self.test(given, sorted(groups[given])):
                self.advance(fraction / total)
                yield pair, Finding(pvalue, given)


@dataclass(frozen=True)
class Skeleton:
    """The adjacencies, and a finding for each pair that was tested, lower node first.

    `separated` holds the pairs that are not adjacent because their finding's set separates them.
    """

    adjacent: Relation
    findings: Mapping[Pair, Finding]
    separated: frozenset[Pair]
    depth: int
    n_tests: int

    def finding(self, a: int, b: int) -> Finding:
        """Its p-value is NaN if no test of the pair was possible."""
        return self.findings.get((min(a, b), max(a, b)), Finding(np.nan, ()))


def find_skeleton(search: Search, knowledge: Knowledge, max_depth: int | None) -> Skeleton:
    """PC-stable: all sets of one size are tried before any edge goes, so order plays no part."""
    adjacent = knowledge.possible | knowledge.possible.T
    required = knowledge.required | knowledge.required.T
    pending = list(combinations(range(len(adjacent)), 2))
    findings: dict[Pair, Finding] = {}
    deepest = n_tests = 0
    for depth in count() if max_depth is None else range(max_depth + 1):
        # A forbidden pair's separating set only serves to orient edges at a common neighbour.
        pending = [(x, y) for x, y in pending if adjacent[x, y] or any(adjacent[x] & adjacent[y])]
        parents = [
            {search.stand_ins[node] for node in np.flatnonzero(column).tolist()}
            for column in (adjacent & knowledge.possible).T
        ]
        queries = list(_queries(search, pending, parents, depth))
        if not queries:
            break
        fraction = (
            _FRACTION_PER_DEPTH * (1 - _FRACTION_PER_DEPTH) ** depth if max_depth != 0 else 1.0
        )
        best: dict[Pair, Finding] = {}
        for pair, finding in search.run(queries, fraction):
            best[pair] = _larger(best.get(pair), finding)
            deepest, n_tests = depth, n_tests + 1
        # A pair that no set of this size could test goes on to the next.
        asked, settled = {pair for pair, _ in queries}, set()
        for x, y in pending:
            if found := best.get(search.tested((x, y))):
                findings[x, y] = _larger(findings.get((x, y)), found)
                if found.pvalue > search.alpha:
                    adjacent[x, y] = adjacent[y, x] = adjacent[x, y] and required[x, y]
                    settled.add((x, y))
        pending = [p for p in pending if p not in settled and search.tested(p) in asked]
    separated = (p for p, f in findings.items() if f.pvalue > search.alpha and not adjacent[p])
    return Skeleton(adjacent, findings, frozenset(separated), deepest, n_tests)


def _larger(known: Finding | None, new: Finding) -> Finding:
    return new if known is None or new.pvalue > known.pvalue else known


def _queries(
    search: Search, pairs: Sequence[Pair], parents: Sequence[set[int]], depth: int
) -> Iterator[tuple[Pair, Given]]:
    """Each pair with each set of `depth` possible parents of one of its ends."""

    def pools() -> Iterator[tuple[Pair, set[int]]]:
        for pair in pairs:
            x, y = search.tested(pair)
            for end in pair if x != y or not depth else ():
                yield (x, y), parents[end] - {x, y} if depth else set()

    total = 0
    for _, pool in pools():
        total += comb(len(pool), depth)
        if total > MOST_TESTS_AT_ONE_DEPTH:
            raise ValueError(
                Message(
                    f"the graph is so dense that depth {depth} needs more than "
                    f"{MOST_TESTS_AT_ONE_DEPTH:,} tests; pass ",
                    Option("max_depth", depth - 1),
                    ", a lower alpha, tiers or fewer columns",
                )
            )
    return ((pair, given) for pair, pool in pools() for given in combinations(sorted(pool), depth))
