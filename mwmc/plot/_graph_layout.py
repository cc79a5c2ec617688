"""Where a graph's nodes go and how its edges bend, for Python's plot and for R's."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from .._api.graphs.result import CausalGraph

_BEND = 0.35


class Layout(NamedTuple):
    """Places lie within [-1, 1]. With tiers, `headings` name the columns, which span that range.

    An edge is a parabola. Its bend is how far to its right the control point lies, as a share of
    its length.
    """

    places: dict[str, tuple[float, float]]
    bends: list[float]
    headings: list[str]


def layout(graph: CausalGraph) -> Layout:
    return _in_tiers(graph) if len(graph.tiers) > 1 else _on_a_circle(graph)


def _in_tiers(graph: CausalGraph) -> Layout:
    """A column for each tier and one for the rest, each sorted by its neighbours' mean height."""
    columns = [sorted(tier) for tier in graph.tiers]
    headings = [f"tier {number + 1}" for number in range(len(columns))]
    if rest := sorted(set(graph.nodes).difference(*columns)):
        columns, headings = [*columns, rest], [*headings, "no tier"]
    neighbours = defaultdict(list)
    for edge in graph._edges:
        neighbours[edge.source].append(edge.target)
        neighbours[edge.target].append(edge.source)
    heights = dict.fromkeys(graph.nodes, 0.0)
    for column in columns * 4:
        column.sort(key=lambda node: -np.mean([heights[k] for k in (node, *neighbours[node])]))
        heights |= {node: 1 - (2 * k + 1) / len(column) for k, node in enumerate(column)}
    across = np.linspace(-1, 1, len(columns)).tolist()
    places = {
        node: (x, heights[node]) for x, own in zip(across, columns, strict=True) for node in own
    }

    def bend(source: str, target: str) -> float:
        """Only an edge that would run through another node is bent."""
        start, end = complex(*places[source]), complex(*places[target])
        others = [complex(*places[node]) for node in places if node not in (source, target)]
        along = (np.array(others) - start) / (end - start)
        near = (along.real > 0) & (along.real < 1) & (abs(along.imag * (end - start)) < 0.05)
        return min(_BEND, 0.3 / abs(end - start)) * bool(near.any())

    return Layout(places, [bend(edge.source, edge.target) for edge in graph._edges], headings)


def _on_a_circle(graph: CausalGraph) -> Layout:
    """The nodes on the unit circle, in reverse Cuthill-McKee order, which keeps edges short."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    names = sorted(graph.nodes)
    linked = np.zeros((len(names), len(names)))
    for edge in graph._edges:
        linked[names.index(edge.source), names.index(edge.target)] = 1
    order = reverse_cuthill_mckee(csr_array(linked + linked.T), symmetric_mode=True)
    # A quarter step keeps every node off the vertical axis, where a label has no side.
    angles = 2 * np.pi * (np.arange(len(names)) + 0.25) / len(names)
    places = {names[j]: (np.sin(a), np.cos(a)) for j, a in zip(order, angles, strict=True)}
    # A short chord bends inwards, away from the nodes that it passes.
    turns = [
        np.angle(complex(*places[e.source]) / complex(*places[e.target])) for e in graph._edges
    ]
    return Layout(places, [np.sign(turn) * _BEND * (1 - abs(turn) / np.pi) for turn in turns], [])
