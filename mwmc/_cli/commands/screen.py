"""`mwmc screen`."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from ..._api.results import listed
from ..._api.screen.call import screen
from ..._core.messages import Message
from ..._files.request import find_columns
from ..reports import Report, aligned, page, to_csv
from ..source import load, require_values

if TYPE_CHECKING:
    from matplotlib.figure import Figure, SubFigure

SHOWN_PAIRS = 20


def report(arguments: Namespace) -> Report:
    wanted = [arguments.target, arguments.given]
    chosen = [*arguments.columns, *arguments.target, *arguments.given]
    reading = load(arguments, chosen if arguments.columns else None)
    target, given = (find_columns("screen", names, reading.frame.columns) for names in wanted)
    require_values(reading, [*target, *given])
    for reason in reading.unread.values():
        warnings.warn(Message("left out: ", reason), stacklevel=1)
    if reading.frame.width - len(reading.unread) < 2:
        require_values(reading, reading.frame.columns)
    pairs = screen(
        reading.frame[[name for name in reading.frame.columns if name not in reading.unread]],
        target=target or None,
        given=given or None,
        fdr=arguments.fdr,
        top=arguments.top,
        max_qvalue=arguments.max_qvalue,
        n_resamples=arguments.n_resamples,
        rng=arguments.seed,
        backend=arguments.backend,
        workers=arguments.workers,
        progress=None if sys.stderr.isatty() else False,
    )
    cut = arguments.top is not None or arguments.max_qvalue is not None
    return _of_screen(pairs, given, arguments.alpha, arguments.top, cut)


def _of_screen(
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
        return page(aligned(shown) + more * (pairs.height > shown.height), conclusion)

    def figure() -> "Figure | SubFigure":
        from ...plot import heatmap

        return heatmap(pairs, max_qvalue=alpha).figure

    formats = {
        "table": table,
        "csv": lambda: to_csv(pairs),
        "json": lambda: pairs.write_json() + "\n",
    }
    return Report(formats, figure)
