"""Each command's result in every format, with its conclusion in plain words."""

import json
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from .._api.results import listed
from .wording import for_command_line, printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure, SubFigure

    from .._api.graphs.result import CausalGraph
    from .._api.independence.result import IndependenceResult

SHOWN_PAIRS = 20
# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
FORMULA = r"^([=+\-@\t\r])"


@dataclass(frozen=True)
class Report:
    """Only the format that is asked for is made."""

    formats: Mapping[str, Callable[[], str]]
    figure: Callable[[], "Figure | SubFigure"]


def of_test(result: "IndependenceResult", frame: pl.DataFrame, alpha: float) -> Report:
    def as_json() -> str:
        (row,) = _records(result.to_polars())
        return _json({**row, "regions": _records(result.regions_at(alpha))})

    def figure() -> "Figure":
        from ..plot import summary

        return summary(result, frame[list(result.x)], frame[list(result.y)])

    formats = {
        "table": lambda: _page(repr(result), _test_conclusion(result, alpha)),
        "csv": lambda: _csv(result.to_polars()),
        "json": as_json,
    }
    return Report(formats, figure)


def _test_conclusion(result: "IndependenceResult", alpha: float) -> str:
    claim = f"{listed(result.x)} and {listed(result.y)} are dependent"
    claim += f" given {listed(result.given)}" * bool(result.given)
    claim += f" within {listed(result.strata)}" * bool(result.strata)
    figures = f"(p = {result.pvalue:.3g}, alpha = {alpha:g})"
    if not result.testable:
        return f"No conclusion: these data cannot show whether {claim}."
    if result.pvalue <= alpha:
        return f"There is evidence that {claim} {figures}."
    if result.n_resamples and 1 / (1 + result.n_resamples) > alpha:
        return (
            f"No conclusion: {result.n_resamples:,} permutations give no p-value as small as "
            f"alpha {figures}. Raise --n-resamples or --alpha."
        )
    return f"There is no evidence that {claim} {figures}. That does not prove them independent."


def of_screen(
    pairs: pl.DataFrame, given: Sequence[str], alpha: float, top: int | None, cut: bool
) -> Report:
    """`cut` says that `pairs` may not be all that were tested."""

    def table() -> str:
        shown = pairs.head(top or SHOWN_PAIRS)
        more = f"\nand {pairs.height - shown.height:,} more: use --top, or --format csv for all"
        found = int((pairs["qvalue"] <= alpha).sum())
        conclusion = (
            f"Evidence of dependence{f' given {listed(tuple(given))}' * bool(given)} in {found:,} "
            f"of the {pairs.height:,} pair{'s' * (pairs.height != 1)} {'kept' if cut else 'tested'}"
            f", at a false discovery rate of {alpha:g}."
        )
        if untested := int((~pairs["testable"]).sum()) if given else 0:
            conclusion += f" {untested:,} could not be tested, which is no sign of independence."
        return _page(_aligned(shown) + more * (pairs.height > shown.height), conclusion)

    def figure() -> "Figure | SubFigure":
        from ..plot import heatmap

        return heatmap(pairs, max_qvalue=alpha).figure

    formats = {
        "table": table,
        "csv": lambda: _csv(pairs),
        "json": lambda: pairs.write_json() + "\n",
    }
    return Report(formats, figure)


def of_graph(graph: "CausalGraph") -> Report:
    def table() -> str:
        count, arrows = graph.edges.height, int(graph.edges["directed"].sum())
        conclusion = (
            f"{count} pair{'s' * (count != 1)} of columns stayed dependent in every test, and "
            f"{arrows} of them could be given a direction. a -> b suggests that a causes b, if "
            "there is no hidden common cause and no feedback; a -- b leaves the direction open."
        )
        return _page(repr(graph), conclusion if count else "No pair of columns stayed dependent.")

    def as_json() -> str:
        facts = "nodes", "n", "n_dropped", "alpha", "max_depth", "n_resamples", "seed", "conflicts"
        return _json({"edges": _records(graph.edges), **{f: getattr(graph, f) for f in facts}})

    def figure() -> "Figure | SubFigure":
        from .. import plot

        return plot.graph(graph).figure

    formats = {"table": table, "csv": lambda: _csv(graph.edges), "json": as_json}
    return Report({**formats, "dot": graph.to_dot}, figure)


def _page(body: str, conclusion: str) -> str:
    wrapped = textwrap.fill(conclusion, 100, break_long_words=False, break_on_hyphens=False)
    return printable(f"{for_command_line(body)}\n\n{wrapped}\n")


def _aligned(frame: pl.DataFrame) -> str:
    def cells(column: pl.Series) -> list[str]:
        style = ".3g" if column.name.endswith("value") else ".3f" if column.dtype.is_float() else ""
        texts = [column.name, *("" if value is None else format(value, style) for value in column)]
        width = max(map(len, texts))
        return [t.ljust(width) if column.dtype == pl.String else t.rjust(width) for t in texts]

    return "\n".join("  ".join(row).rstrip() for row in zip(*map(cells, frame), strict=True))


def _csv(frame: pl.DataFrame) -> str:
    return frame.with_columns(pl.col(pl.String).str.replace(FORMULA, "'${1}")).write_csv()


def _records(frame: pl.DataFrame) -> list[dict[str, object]]:
    """Through Polars' JSON, which spells dates as text and NaN as null."""
    records: list[dict[str, object]] = json.loads(frame.write_json())
    return records


def _json(content: object) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
