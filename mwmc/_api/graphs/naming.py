"""From a search's numbered nodes back to the columns' names."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import isnan

from ..._core.graphs import Finding, Pair, Pattern, Skeleton
from ..effects import Effects
from ..tables import TableTest
from .result import Edge, Separation
from .searches import Found


def named_copies(names: Sequence[str], stand_ins: Sequence[int]) -> tuple[tuple[str, ...], ...]:
    groups = defaultdict(list)
    for name, stand_in in sorted(zip(names, stand_ins, strict=True)):
        groups[stand_in].append(name)
    return tuple(tuple(group) for group in groups.values() if len(group) > 1)


def named_conflicts(names: Sequence[str], pattern: Pattern) -> tuple[tuple[str, str, str], ...]:
    triples = [(sorted((names[x], names[y])), names[m]) for x, m, y in pattern.conflicts]
    return tuple(sorted((x, middle, y) for (x, y), middle in triples))


def named_edges(
    names: Sequence[str], found: Found, counts: Mapping[Pair, int] | None, n_subsamples: int
) -> tuple[Edge, ...]:
    """`counts` are the numbers of subsamples in which each pair was adjacent."""
    edges = []
    for a, b in found.pattern.arrows | found.pattern.undirected:
        directed, ends = (a, b) in found.pattern.arrows, [names[a], names[b]]
        source, target = ends if directed else sorted(ends)
        stability = (counts or {}).get((min(a, b), max(a, b)), 0) / max(n_subsamples, 1)
        edges.append(Edge(source, target, directed, found.skeleton.finding(a, b).pvalue, stability))
    return tuple(sorted(edges))


def edge_effects(
    edges: Sequence[Edge], names: Sequence[str], skeleton: Skeleton, table: TableTest | None
) -> list[Effects | None]:
    """Given the set of each edge's p-value. A caller's own test has none."""
    place = {name: node for node, name in enumerate(names)}
    pairs = [(place[edge.source], place[edge.target]) for edge in edges]
    findings = {pair: f for pair in pairs if not isnan((f := skeleton.finding(*pair)).pvalue)}
    return list(map((table.effects(findings) if table else {}).get, pairs))


def named_separations(
    names: Sequence[str], findings: Mapping[Pair, Finding]
) -> tuple[Separation, ...]:
    rows = []
    for pair, (pvalue, given) in findings.items():
        x, y = sorted(names[node] for node in pair)
        rows.append(Separation(x, y, tuple(sorted(names[node] for node in given)), pvalue))
    return tuple(sorted(rows))
