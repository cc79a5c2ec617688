"""What `discover` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ..._core.messages import Message, Option, Phrase
from ..deferred import Deferred
from ..effects import Effects, effect_columns
from .dagitty import written
from .options import Method

if TYPE_CHECKING:
    import networkx as nx
    import polars as pl

MOST_PRINTED_EDGES = 40
SEARCHES = {"order": "a search for the causal order", "pc": "the PC algorithm"}


class Edge(NamedTuple):
    source: str
    target: str
    directed: bool
    pvalue: float
    stability: float


class Separation(NamedTuple):
    x: str
    y: str
    given: tuple[str, ...]
    pvalue: float


@dataclass(frozen=True, eq=False, repr=False)
class CausalGraph:
    """The outcome of `discover`: an acyclic graph in which some edges have no direction.

    Attributes
    ----------
    nodes
        The names of the columns, in the data's order.
    conflicts
        Colliders (x, middle, y) that the PC algorithm found but did not draw, since they
        contradict better supported ones or what was given as known. Many are a sign of hidden
        causes, feedback or too few rows.
    copies
        Groups of columns that hold the same information. They were tested as one.
    tiers
        Those that were given, earliest first.
    n, n_dropped
        Rows used, and rows dropped for a missing value.
    n_tests, depth
        The number of tests that the search ran, and the size of the largest set that was given.
    method, test, test_options, alpha, max_depth, n_subsamples, strata, cluster
        The options, with the last two as names.
    n_resamples, seed, backend
        What else repeats the run. With a function as the test, they are None.
    """

    nodes: tuple[str, ...]
    conflicts: tuple[tuple[str, str, str], ...]
    copies: tuple[tuple[str, ...], ...]
    tiers: tuple[tuple[str, ...], ...]
    n: int
    n_dropped: int
    n_tests: int
    depth: int
    method: Method
    test: str
    test_options: Mapping[str, object]
    alpha: float
    max_depth: int | None
    n_resamples: int | None
    n_subsamples: int
    strata: tuple[str, ...]
    cluster: tuple[str, ...]
    seed: int | None
    backend: str | None
    _edges: tuple[Edge, ...]
    _effects: Deferred[list[Effects | None]]
    _separations: Deferred[tuple[Separation, ...]]

    @property
    def edges(self) -> "pl.DataFrame":
        """One row an edge, sorted by name: `source`, `target`, `directed`, `pvalue` and more.

        The p-value is that of the test given the child's other parents or, for the PC algorithm,
        the largest of the pair's tests. With subsamples, `stability` is the share of them that
        had the edge, in any direction. Then come the effect sizes of `IndependenceResult`, with the
        same adjustment as the p-value; they are computed on first use. An undirected edge has the
        earlier name as its source.
        """
        import polars as pl

        types = (pl.String, pl.String, pl.Boolean, pl.Float64, pl.Float64)
        frame = pl.DataFrame(self._edges, list(zip(Edge._fields, types, strict=True)), orient="row")
        frame = frame if self.n_subsamples else frame.drop("stability")
        return frame.fill_nan(None).hstack(effect_columns(self._effects()))

    @property
    def separating_sets(self) -> "pl.DataFrame":
        """One row for each pair without an edge: `x`, `y`, `given` (a list) and `pvalue`.

        The default search runs these tests on first use. It drew no edge for a p-value that
        chance would give among so many pairs, so a few are below `alpha`.
        """
        import polars as pl

        types = (pl.String, pl.String, pl.List(pl.String), pl.Float64)
        rows = [(x, y, list(given), pvalue) for x, y, given, pvalue in self._separations()]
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
        for source, target, directed, pvalue, _ in self._edges:
            arcs = [(source, target)] if directed else [(source, target), (target, source)]
            graph.add_edges_from(arcs, directed=directed, pvalue=pvalue)
        return graph

    def to_dagitty(self) -> str:
        """The graph in dagitty's language: a `dag`, or a `pdag` if an edge is undirected."""
        return written(self.nodes, [edge[:3] for edge in self._edges])

    def to_bnlearn(self) -> "pl.DataFrame":
        """bnlearn's set of arcs, `from` and `to`. An undirected edge goes both ways."""
        import polars as pl

        arcs = [(edge.source, edge.target) for edge in self._edges]
        arcs += [(edge.target, edge.source) for edge in self._edges if not edge.directed]
        return pl.DataFrame(sorted(arcs), {"from": pl.String, "to": pl.String}, orient="row")

    def to_dot(self) -> str:
        """The graph in Graphviz's language."""
        lines = [f"{_quoted(node)} [label={_label(node)}];" for node in self.nodes]
        for source, target, directed, pvalue, _ in self._edges:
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
            "strata": ", ".join(self.strata),
            "cluster": ", ".join(self.cluster),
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
        kind = "largest p" if self.method == "pc" else "p"

        def stable(edge: Edge) -> str:
            return f"  stability {edge.stability:.2f}" if self.n_subsamples else ""

        return Message(
            f"Causal graph of {len(self.nodes)} variables, by {SEARCHES[self.method]}",
            *(Message(f"\n  {label:11}  ", text) for label, text in entries.items() if text),
            *(
                f"\n    {link:{width}}  {kind} {edge.pvalue:<8.2g}{stable(edge)}".rstrip()
                for link, edge in zip(links, shown, strict=True)
            ),
            rest if hidden else "",
        )


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'


def _label(text: str) -> str:
    """Graphviz reads HTML entities in a label, even a quoted one."""
    return _quoted(text.replace("&", "&amp;"))
