"""The default search: an order by the score, edges by the test, and arrows by the score again."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import log

import numpy as np

from ..arrays import FloatArray, Floats, namespace, to_device, to_host
from .candidates import Candidates
from .directions import least_loss, supported_arrows
from .knowledge import Knowledge, Pair
from .ordering import best_order, best_parents
from .orientation import Pattern, with_arrows
from .pruning import Pruning
from .questions import Questions
from .scores import Score
from .scores.grow_shrink import Nodes, as_bits
from .scores.numeric import Misfit
from .separation import Graph, separators
from .skeleton import Finding, Search, Skeleton

# The score sees at most this many rows, on the host. The tests see all.
MOST_SCORED_ROWS = 5000
_REMEMBERED_SCORES = 2**17


@dataclass(frozen=True)
class Data:
    """The nodes' columns and, if there are more, those that are always given.

    `rows_a_unit` is the mean size of a cluster, which bounds how far its rows overstate the score.
    """

    columns: Sequence[FloatArray]
    nominal: Sequence[bool]
    rows_a_unit: float = 1.0


@dataclass(frozen=True)
class Ordered:
    """`parents` is the acyclic graph that was found, over the nodes that stand in for others."""

    skeleton: Skeleton
    pattern: Pattern
    parents: Graph


def search_by_order(search: Search, data: Data, knowledge: Knowledge) -> Ordered:
    count = len(search.stand_ins)
    nodes = sorted(set(search.stand_ins))
    known = _of_stand_ins(knowledge, search.stand_ins)
    local = Score(_scored_rows(data.columns), data.nominal)
    possible = [as_bits(np.flatnonzero(column).tolist()) for column in known.possible.T]
    always = as_bits(range(count, len(data.columns)))

    @lru_cache(_REMEMBERED_SCORES)
    def score(node: int, allowed: Nodes) -> tuple[float, Nodes]:
        gain, parents = local.best(node, allowed & possible[node] | always)
        return gain, parents & ~always

    def misfit(node: int, allowed: Nodes) -> Misfit:
        return local.misfit(node, allowed | always)

    order = best_order(score, nodes, known.before, 2 * log(local.n))
    search.advance(0.25)
    parents = {
        y: best_parents(score, y, as_bits(order[:k])) | {x for x in nodes if known.required[x, y]}
        for k, y in enumerate(order)
    }
    questions, candidates = Questions(search), Candidates(data.columns, data.nominal, count)
    pruning = Pruning(questions, search.alpha, known, order, parents)
    pruning.run(candidates.evidence)
    needed = least_loss(search.alpha) * data.rows_a_unit
    arrows = supported_arrows(parents, score, misfit, local.numeric, known, needed)

    adjacent, findings = np.zeros_like(knowledge.possible), {}
    for x, y in combinations(range(count), 2):
        a, b = search.stand_ins[x], search.stand_ins[y]
        found = pruning.findings.get((a, b)) or pruning.findings.get((b, a))
        linked = a == b or a in parents[b] or b in parents[a]
        linked &= knowledge.possible[x, y] | knowledge.possible[y, x]
        adjacent[x, y] = adjacent[y, x] = linked or knowledge.required[[x, y], [y, x]].any()
        if found := found or (questions.one((a, b), ()) if adjacent[x, y] else None):
            findings[x, y] = found
    answered = [given for (_, given), pvalue in questions.answers.items() if pvalue is not None]
    separated = (pair for pair in findings if not adjacent[pair])
    skeleton = Skeleton(
        adjacent, findings, frozenset(separated), max(map(len, answered), default=0), len(answered)
    )
    of_copies = [
        (x, y)
        for x, y in np.argwhere(adjacent).tolist()
        if (search.stand_ins[x], search.stand_ins[y]) in arrows
    ]
    return Ordered(skeleton, with_arrows(skeleton, of_copies, knowledge), parents)


def separations(search: Search, found: Ordered) -> dict[Pair, Finding]:
    """For each pair without an edge, the largest p-value given the sets that the graph offers.

    They are tried from the cheapest, until one passes alpha.
    """
    skeleton, questions, nodes = found.skeleton, Questions(search), found.parents.keys()
    best = {pair: skeleton.findings[pair] for pair in skeleton.separated}
    sets = {
        (x, y): separators(found.parents, *ends, nodes)
        for x, y in np.argwhere(np.triu(~skeleton.adjacent, 1)).tolist()
        if len(set(ends := search.tested((x, y)))) == 2
    }
    for turn in (1, 0):
        pending = {
            search.tested(pair): offered[turn]
            for pair, offered in sets.items()
            if offered and not (pair in best and best[pair].pvalue > search.alpha)
        }
        answers = questions.ask(pending)
        for pair in sets:
            if finding := answers.get(search.tested(pair)):
                best[pair] = max(best.get(pair, finding), finding)
    return best


def _of_stand_ins(knowledge: Knowledge, stand_ins: Sequence[int]) -> Knowledge:
    """An arrow between groups of copies is possible if it is for any two of their members."""
    possible = np.zeros_like(knowledge.possible)
    np.logical_or.at(possible, np.ix_(stand_ins, stand_ins), knowledge.possible)
    return Knowledge(knowledge.required, possible, knowledge.before)


def _scored_rows(columns: Sequence[FloatArray]) -> list[Floats]:
    n = columns[0].shape[0]
    rows = np.random.default_rng(0).choice(n, min(n, MOST_SCORED_ROWS), replace=False)
    chosen = to_device(sorted(rows.tolist()), columns[0])
    return [to_host(namespace(column).take(column, chosen)) for column in columns]
