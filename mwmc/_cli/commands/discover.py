"""`mwmc discover`."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..._api.graphs.call import discover
from ..._api.graphs.result import CausalGraph
from ..._files.request import find_columns
from ..reports import Report, page, records, to_csv, to_json
from .grouping import groups, load_chosen

if TYPE_CHECKING:
    from matplotlib.figure import Figure, SubFigure


def report(arguments: Namespace) -> Report:
    reading = load_chosen(arguments)

    def named(option: str, lists: Sequence[Sequence[str]]) -> list[list[str]]:
        return [find_columns(option, names, reading.frame.columns) for names in lists]

    graph = discover(
        reading.frame,
        alpha=arguments.alpha,
        max_depth=arguments.max_depth,
        required=named("--require", arguments.require),
        forbidden=named("--forbid", arguments.forbid),
        tiers=named("--tier", arguments.tier),
        n_resamples=arguments.n_resamples,
        rng=arguments.seed,
        backend=arguments.backend,
        workers=arguments.workers,
        progress=sys.stderr.isatty(),
        method=arguments.method,
        n_subsamples=arguments.n_subsamples or 0,
        **groups(arguments, reading),
    )
    return _of_graph(graph)


def _of_graph(graph: CausalGraph) -> Report:
    def table() -> str:
        count, arrows = len(graph._edges), sum(edge.directed for edge in graph._edges)
        conclusion = (
            f"{count} pair{'s' * (count != 1)} of columns stayed dependent in every test, and "
            f"{arrows} of them could be given a direction. a -> b suggests that a causes b, if "
            "there is no hidden common cause and no feedback; a -- b leaves the direction open."
        )
        return page(repr(graph), conclusion if count else "No pair of columns stayed dependent.")

    def as_json() -> str:
        facts = "nodes n n_dropped method alpha max_depth n_resamples n_subsamples seed conflicts"
        return to_json(
            {"edges": records(graph.edges), **{f: getattr(graph, f) for f in facts.split()}}
        )

    def figure() -> "Figure | SubFigure":
        from ... import plot

        return plot.graph(graph).figure

    formats = {"table": table, "csv": lambda: to_csv(graph.edges), "json": as_json}
    formats |= {"dot": graph.to_dot, "dagitty": graph.to_dagitty}
    return Report({**formats, "bnlearn": lambda: to_csv(graph.to_bnlearn())}, figure)
