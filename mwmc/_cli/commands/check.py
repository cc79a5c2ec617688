"""`mwmc check`."""

import os
import re
import sys
from argparse import Namespace
from pathlib import Path

import polars as pl

from ..._api.check_graph.call import check_graph
from ..._api.check_graph.drawing import Edges, drawing_of
from ..._api.results import listed
from ..._files import read_table
from ..reports import Report, aligned, page, to_csv
from ..source import load, require_values
from .grouping import groups

SHOWN_ROWS = 20
_ARROW = re.compile("->|<-|--|{")


def report(arguments: Namespace) -> Report:
    edges, reading = _edges(arguments.graph), load(arguments, None)
    nodes = drawing_of(edges).names()
    measured = [n for n in nodes if n in reading.frame.columns and n not in arguments.unmeasured]
    require_values(reading, measured)
    found = check_graph(
        reading.frame,
        edges,
        unmeasured=arguments.unmeasured,
        **groups(arguments, reading),
        n_resamples=arguments.n_resamples,
        rng=arguments.seed,
        backend=arguments.backend,
        workers=arguments.workers,
        progress=None if sys.stderr.isatty() else False,
    )
    flat = found.with_columns(pl.col("given").list.join(", "))

    def table() -> str:
        shown = flat.head(SHOWN_ROWS)[
            "x", "y", "given", "pvalue", "adjusted_pvalue", "n", "strength"
        ]
        more = f"\nand {found.height - shown.height:,} more: use --format csv for all"
        conclusion = _conclusion(found, arguments.alpha)
        if unmeasured := tuple(node for node in nodes if node not in measured):
            conclusion += f" Taken as unmeasured: {listed(unmeasured)}."
        body = aligned(shown) + more * (found.height > shown.height) if found.height else ""
        return page(body, conclusion).lstrip()

    formats = {
        "table": table,
        "csv": lambda: to_csv(flat),
        "json": lambda: found.write_json() + "\n",
    }
    return Report(formats)


def _edges(graph: str) -> Edges:
    """Text with an arrow or a brace is the graph itself, and any other names its file."""
    if _ARROW.search(graph) and not os.path.isfile(graph):
        return graph
    if Path(graph).suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet"):
        return read_table(graph, header=True)
    return Path(graph).read_text(encoding="utf-8-sig")


def _conclusion(found: pl.DataFrame, alpha: float) -> str:
    if found.is_empty():
        return "The graph implies no independence among these columns, so they cannot refute it."
    tested, failed = int(found["testable"].sum()), int((found["adjusted_pvalue"] <= alpha).sum())
    outcome = (
        f"of its {tested:,} tested independence{'s' * (tested != 1)} failed at a family-wise level "
        f"of {alpha:g}"
    )
    conclusion = (
        f"The data contradict the graph: {failed:,} {outcome}."
        if failed
        else f"None {outcome}, which does not prove the graph."
    )
    return conclusion + f" {found.height - tested:,} could not be tested." * (found.height > tested)
