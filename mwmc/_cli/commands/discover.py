"""`mwmc discover`."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..._api.graphs.call import discover
from ..._api.graphs.result import CausalGraph
from ..._files.request import find_columns
from ..reports import Report, page, records, to_csv, to_json
from ..source import load, require_values

if TYPE_CHECKING:
    from matplotlib.figure import Figure, SubFigure


def report(arguments: Namespace) -> Report:
    reading = load(arguments, arguments.columns or None)
    require_values(reading, reading.frame.columns)

    def named(option: str, groups: Sequence[Sequence[str]]) -> list[list[str]]:
        return [find_columns(option, names, reading.frame.columns) for names in groups]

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
    )
    return _of_graph(graph)


def _of_graph(graph: CausalGraph) -> Report:
    def table() -> str:
        count, arrows = graph.edges.height, int(graph.edges["directed"].sum())
        conclusion = (
            f"{count} pair{'s' * (count != 1)} of columns stayed dependent in every test, and "
            f"{arrows} of them could be given a direction. a -> b suggests that a causes b, if "
            "there is no hidden common cause and no feedback; a -- b leaves the direction open."
        )
        return page(repr(graph), conclusion if count else "No pair of columns stayed dependent.")

    def as_json() -> str:
        facts = "nodes", "n", "n_dropped", "alpha", "max_depth", "n_resamples", "seed", "conflicts"
        return to_json({"edges": records(graph.edges), **{f: getattr(graph, f) for f in facts}})

    def figure() -> "Figure | SubFigure":
        from ... import plot

        return plot.graph(graph).figure

    formats = {"table": table, "csv": lambda: to_csv(graph.edges), "json": as_json}
    return Report({**formats, "dot": graph.to_dot}, figure)
