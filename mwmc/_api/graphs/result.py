"""What `discover` returns."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..._core.graphs import Pattern, Skeleton
from ..._core.messages import Message, Option, Phrase
from ..._inputs.backends import Backend

if TYPE_CHECKING:
    import networkx as nx
    import polars as pl

MOST_PRINTED_EDGES = 40


class Edge(NamedTuple):
    source: str
    target: str
    directed: bool
    pvalue: float


class Separation(NamedTuple):
    x: str
    y: str
    given: tuple[str, ...]
    pvalue: float


@dataclass(frozen=True, eq=False, repr=False)
class CausalGraph:
    """The outcome of `discover`: a completed partially directed acyclic graph (CPDAG).

    Attributes
    ----------
    nodes
        The names of the columns, in the data's order.
    conflicts
        Colliders (x, middle, y) that the tests found but that were not drawn, since they
        contradict better supported ones or what was given as known. Many are a sign of hidden
        causes, feedback or too few rows.
    copies
        Groups of columns that hold the same information. They were tested as one.
    n, n_dropped
        Rows used, and rows dropped for a missing value.
    n_tests, depth
        The number of tests run, and the size of the largest set tried for separating a pair.
    test, test_options, alpha, max_depth, n_resamples, seed, backend
        What repeats the run. With a function as the test, the last three are None.
    """

    nodes: tuple[str, ...]
    conflicts: tuple[tuple[str, str, str], ...]
    copies: tuple[tuple[str, ...], ...]
    n: int
    n_dropped: int
    n_tests: int
    depth: int
    test: str
    test_options: Mapping[str, object]
    alpha: float
    max_depth: int | None
    n_resamples: int | None
    seed: int | None
    backend: Backend | None
    _edges: tuple[Edge, ...]
    _separations: tuple[Separation, ...]

    @property
    def edges(self) -> "pl.DataFrame":
        """One row an edge, sorted by name: `source`, `target`, `directed` and `pvalue`.

        The p-value is the largest of all the pair's tests. An undirected edge has the earlier
        name as its source.
        """
        import polars as pl

        types = (pl.String, pl.String, pl.Boolean, pl.Float64)
        return pl.DataFrame(self._edges, list(zip(Edge._fields, types, strict=True)), orient="row")

    @property
    def separating_sets(self) -> "pl.DataFrame":
        """One row for each pair that a test separated: `x`, `y`, `given` (a list) and `pvalue`."""
        import polars as pl

        types = (pl.String, pl.String, pl.List(pl.String), pl.Float64)
        rows = [(x, y, list(given), pvalue) for x, y, given, pvalue in self._separations]
        return pl.DataFrame(rows, list(zip(Separation._fields, types, strict=True)), orient="row")

    def to_polars(self) -> "pl.DataFrame":
        """`edges`."""
        return self.edges

    def to_networkx(self) -> "nx.DiGraph[str]":
        """An undirected edge becomes two arcs. Each arc holds `directed` and `pvalue`."""
        try:
            import networkx as nx
        except ImportError as error:
            raise ImportError("to_networkx needs networkx: pip install networkx") from error
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(self.nodes)
        for source, target, directed, pvalue in self._edges:
            arcs = [(source, target)] if directed else [(source, target), (target, source)]
            graph.add_edges_from(arcs, directed=directed, pvalue=pvalue)
        return graph

    def to_dot(self) -> str:
        """The graph in Graphviz's language."""
        lines = [f"{_quoted(node)} [label={_label(node)}];" for node in self.nodes]
        for source, target, directed, pvalue in self._edges:
            style = f'{"" if directed else "dir=none, "}tooltip="p = {pvalue:.3g}"'
            lines.append(f"{_quoted(source)} -> {_quoted(target)} [{style}];")
        return "digraph {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"

    def __repr__(self) -> str:
        arrows = sum(edge.directed for edge in self._edges)
        linked = {node for edge in self._edges for node in (edge.source, edge.target)}
        entries = {
            "rows": f"{self.n:,} used, {self.n_dropped:,} dropped as incomplete",
            "tests": f"{self.n_tests:,} of {self.test} at alpha = {self.alpha:g}, "
            f"to depth {self.depth}",
            "edges": f"{arrows} directed, {len(self._edges) - arrows} undirected",
            "isolated": ", ".join(node for node in self.nodes if node not in linked),
            "copies": "; ".join(" = ".join(group) for group in self.copies),
            "conflicts": f"{len(self.conflicts)} colliders not drawn" if self.conflicts else "",
            "repeat with": "" if self.seed is None else Option("rng", self.seed),
        }
        shown = self._edges[:MOST_PRINTED_EDGES]
        links = [f"{e.source} {'->' if e.directed else '--'} {e.target}" for e in shown]
        width, hidden = max(map(len, links), default=0), len(self._edges) - len(shown)
        rest = Message(f"\n    and {hidden:,} more", Phrase(" in .edges", ": use --format csv"))
        return Message(
            f"Causal graph of {len(self.nodes)} variables, by the PC algorithm",
            *(Message(f"\n  {label:11}  ", text) for label, text in entries.items() if text),
            *(
                f"\n    {link:{width}}  largest p {edge.pvalue:.2g}"
                for link, edge in zip(links, shown, strict=True)
            ),
            rest if hidden else "",
        )


def named_copies(names: Sequence[str], stand_ins: Sequence[int]) -> tuple[tuple[str, ...], ...]:
    groups = defaultdict(list)
    for name, stand_in in sorted(zip(names, stand_ins, strict=True)):
        groups[stand_in].append(name)
    return tuple(tuple(group) for group in groups.values() if len(group) > 1)


def named_edges(names: Sequence[str], skeleton: Skeleton, pattern: Pattern) -> tuple[Edge, ...]:
    edges = []
    for a, b in pattern.arrows | pattern.undirected:
        directed, ends = (a, b) in pattern.arrows, [names[a], names[b]]
        source, target = ends if directed else sorted(ends)
        edges.append(Edge(source, target, directed, skeleton.findings[min(a, b), max(a, b)].pvalue))
    return tuple(sorted(edges))


def named_separations(names: Sequence[str], skeleton: Skeleton) -> tuple[Separation, ...]:
    rows = []
    for pair in skeleton.separated:
        x, y = sorted(names[node] for node in pair)
        pvalue, given = skeleton.findings[pair]
        rows.append(Separation(x, y, tuple(sorted(names[node] for node in given)), pvalue))
    return tuple(sorted(rows))


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'


def _label(text: str) -> str:
    """Graphviz reads HTML entities in a label, even a quoted one."""
    return _quoted(text.replace("&", "&amp;"))
