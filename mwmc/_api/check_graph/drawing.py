"""From any way of giving a graph to a directed acyclic one on numbered nodes."""

import difflib
import warnings
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Protocol, TypeAlias, runtime_checkable

from ..._core.graphs.separation import Graph, directed
from ..._core.messages import Message, Option
from ..._inputs.variables import HasColumns
from ..graphs.dagitty import Drawing, parsed
from ..graphs.nodes import MOST_NODES
from ..graphs.result import CausalGraph


@runtime_checkable
class Network(Protocol):
    """A graph of networkx, described without importing it."""

    @property
    def nodes(self) -> Iterable[Hashable]: ...

    @property
    def edges(self) -> Iterable[Sequence[Hashable]]: ...

    def is_directed(self) -> bool: ...


Edges: TypeAlias = str | Iterable[Sequence[str]] | HasColumns | Network | CausalGraph


@dataclass(frozen=True)
class Claim:
    """The first nodes are the `measured` ones, in the order of their names."""

    measured: list[str]
    unmeasured: list[str]
    parents: Graph


def read_claim(edges: Edges, columns: Collection[str], unmeasured: Iterable[str] | None) -> Claim:
    drawing = drawing_of(edges)
    names = drawing.names()
    if len(names) > MOST_NODES:
        raise ValueError(f"the graph has {len(names):,} nodes, and the limit is {MOST_NODES:,}")
    declared = {unmeasured} if isinstance(unmeasured, str) else set(map(str, unmeasured or ()))
    if unknown := sorted(declared.difference(names)):
        raise ValueError(Message(Option("unmeasured"), f": the graph has no node {unknown[0]!r}"))
    declared |= drawing.unmeasured
    measured = [name for name in names if name in columns and name not in declared]
    hidden = sorted(set(names).difference(measured))
    if len(measured) < 2:
        raise ValueError(
            f"data has {len(measured)} of the graph's {len(names)} nodes, and a check needs two; "
            f"name the nodes as the columns: {', '.join(map(repr, list(columns)[:12]))}"
        )
    _warn_of_misspellings([name for name in hidden if name not in declared], {*columns} - {*names})
    return Claim(measured, hidden, _numbered([*measured, *hidden], drawing.links))


def drawing_of(edges: object) -> Drawing:
    if isinstance(edges, CausalGraph):
        links = [(e.source, "->" if e.directed else "--", e.target) for e in edges._edges]
        return Drawing([*edges.nodes], links)
    if isinstance(edges, str):
        return parsed(edges)
    if isinstance(edges, Network):
        if not edges.is_directed():
            raise ValueError("edges is an undirected graph; give a networkx.DiGraph")
        # pgmpy's graphs are networkx's, with a set of latent nodes.
        latent = set(map(str, getattr(edges, "latents", ())))
        pairs = _of_pairs(edge[:2] for edge in edges.edges)
        return Drawing([*map(str, edges.nodes)], pairs.links, latent)
    if hasattr(edges, "columns"):
        return _of_pairs(_arcs(edges))
    if isinstance(edges, Mapping) or not isinstance(edges, Iterable):
        raise TypeError(
            "edges must be (cause, effect) pairs, a frame of them, a networkx graph or a dagitty "
            f"string, not {type(edges).__name__}"
        )
    return _of_pairs(edges)


def _arcs(frame: object) -> Sequence[Sequence[object]]:
    """The rows of two columns; or of `discover`'s edges, with the undirected ones both ways."""
    from ..._inputs.frames import as_frame, frame_rows

    names = as_frame(frame, "a frame").collect_schema().names()
    rows = frame_rows(frame)
    if names[:3] != ["source", "target", "directed"]:
        return rows
    return [row[:2] for row in rows] + [row[1::-1] for row in rows if not row[2]]


def _of_pairs(pairs: Iterable[object]) -> Drawing:
    """A pair that goes both ways is undirected, as in bnlearn and `to_networkx`."""
    nodes, arcs = list[str](), dict[tuple[str, str], None]()
    for pair in pairs:
        ends = [] if isinstance(pair, str | Set) or not isinstance(pair, Iterable) else list(pair)
        if len(ends) not in (1, 2) or any(end is None or end != end for end in ends):
            raise ValueError(
                f'edges must hold pairs of names, as in [("cause", "effect")], not {pair!r}'
            )
        nodes += map(str, ends)
        if len(ends) == 2:
            arcs[nodes[-2], nodes[-1]] = None
    return Drawing(nodes, [(a, "--" if (b, a) in arcs else "->", b) for a, b in arcs])


def _numbered(names: Sequence[str], links: Sequence[tuple[str, str, str]]) -> Graph:
    """A bidirected edge becomes a hidden cause, and undirected ones get any valid direction."""
    place = {name: node for node, name in enumerate(names)}
    parents: dict[int, set[int]] = {node: set() for node in place.values()}
    for a, kind, b in links:
        if a == b:
            raise ValueError(f"the graph has an edge from {a!r} to itself; leave it out")
        if kind == "->":
            parents[place[b]].add(place[a])
        if kind == "<->":
            parents[place[a]].add(cause := len(parents))
            parents[place[b]].add(cause)
            parents[cause] = set()
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        cycle = " -> ".join(names[node] for node in error.args[1])
        raise ValueError(
            f"the graph has the cycle {cycle}; give each variable a node for each time"
        ) from None
    undirected = [(place[a], place[b]) for a, kind, b in links if kind == "--"]
    if (found := directed(parents, undirected) if undirected else parents) is None:
        raise ValueError(
            "the graph's undirected edges cannot be directed without a cycle or a new collider, so "
            "it is open what it implies; give them directions"
        )
    return found


def _warn_of_misspellings(absent: Sequence[str], unused: Collection[str]) -> None:
    by_case = {name.lower(): name for name in unused}
    for name in absent:
        if near := difflib.get_close_matches(name.lower(), by_case, n=1, cutoff=0.8):
            message = Message(
                f"data has no column {name!r}, so that node counts as unmeasured; did you mean "
                f"{by_case[near[0]]!r}? If not, list it in ",
                Option("unmeasured"),
            )
            warnings.warn(message, stacklevel=5)
