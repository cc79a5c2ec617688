"""`mwmc screen`."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

import polars as pl

from ..._api.results import listed
from ..._api.screen.options import Options, Selection
from ..._api.screen.run import Screening, run_screen
from ..._core.messages import Message
from ..._files.request import find_columns
from ..._inputs.roles import Role
from ..._inputs.tables import annotated_columns
from ..destinations import chosen_format
from ..reports import Report, aligned, page, to_csv
from ..source import load, require_values

if TYPE_CHECKING:
    from matplotlib.figure import Figure, SubFigure

SHOWN_PAIRS = 20
_ROLES: tuple[Role, ...] = ("target", "given", "strata", "cluster")
_PREPOSITIONS: dict[Role, str] = {"given": "given", "strata": "within", "cluster": "in clusters of"}


def report(arguments: Namespace) -> Report:
    read = _annotated_matrix if arguments.file.lower().endswith(".h5ad") else _table
    data, names = read(arguments)
    shown = arguments.top or SHOWN_PAIRS
    printed = arguments.effects is None and chosen_format(arguments) == "table"
    effects = shown if printed else arguments.effects
    screening = run_screen(
        data,
        {role: columns or None for role, columns in names.items()},
        Selection.of(arguments.fdr, arguments.top, arguments.max_qvalue, effects),
        Options.of(
            nan_policy="omit",
            rng=arguments.seed,
            backend=arguments.backend,
            workers=arguments.workers,
            executor=None,
            progress=None if sys.stderr.isatty() else False,
            n_resamples=arguments.n_resamples,
        ),
    )
    pairs = screening.pairs

    def table() -> str:
        rest = pairs.height - shown
        more = f"\nand {rest:,} more: use --top, or --format csv for all" * (rest > 0)
        body = aligned(_summarised(pairs.head(shown))) + more
        return page(body, _conclusion(screening, names, arguments))

    def figure() -> "Figure | SubFigure":
        from ...plot import heatmap

        return heatmap(pairs, max_qvalue=arguments.alpha).figure

    formats = {
        "table": table,
        "csv": lambda: to_csv(pairs),
        "json": lambda: pairs.write_json() + "\n",
    }
    return Report(formats, figure)


def _table(arguments: Namespace) -> tuple[object, dict[Role, list[str]]]:
    """The columns to be used, and the names of those that have a role."""
    chosen = [*arguments.columns, *(name for role in _ROLES for name in getattr(arguments, role))]
    reading = load(arguments, chosen if arguments.columns else None)
    names = _roles(arguments, reading.frame.columns)
    require_values(reading, [*names["target"], *names["given"]])
    unread = {
        name: reason
        for name, reason in reading.unread.items()
        if name not in (*names["strata"], *names["cluster"])  # any text will do for a label
    }
    for reason in unread.values():
        warnings.warn(Message("left out: ", reason), stacklevel=1)
    if reading.frame.width - len(unread) < 2:
        require_values(reading, reading.frame.columns)
    return reading.frame[[name for name in reading.frame.columns if name not in unread]], names


def _annotated_matrix(arguments: Namespace) -> tuple[object, dict[Role, list[str]]]:
    """The same of an AnnData file."""
    try:
        anndata = import_module("anndata")
    except ImportError as error:
        raise ImportError("a .h5ad file needs anndata: pip install anndata") from error
    data = anndata.read_h5ad(arguments.file)
    for name in find_columns("--categorical", arguments.categorical, list(data.obs.columns)):
        data.obs[name] = data.obs[name].astype("category")
    variables, annotations = annotated_columns(data)
    every = variables | annotations
    names = _roles(arguments, list(every))
    chosen = find_columns("--columns", arguments.columns, list(every)) or list(variables)
    excluded = find_columns("--exclude", arguments.exclude, list(every))
    used = [
        *(name for name in chosen if name not in excluded),
        *(n for each in names.values() for n in each),
    ]
    return {name: every[name] for name in used}, names


def _roles(arguments: Namespace, known: Sequence[str]) -> dict[Role, list[str]]:
    return {role: find_columns("screen", getattr(arguments, role), known) for role in _ROLES}


def _summarised(pairs: pl.DataFrame) -> pl.DataFrame:
    """The columns that fit on a line."""
    ends = pairs.select("strength_low", "strength_high").rows()
    intervals = [None if low is None else f"{low:.2f} to {high:.2f}" for low, high in ends]
    columns = [
        "x",
        "y",
        "n",
        "pvalue",
        "qvalue",
        "strength",
        pl.Series("95% interval", intervals, pl.String),
        "trend",
    ]
    untested = "testable" in pairs.columns and not pairs["testable"].all()
    return pairs.select(*columns, *["testable"] * untested)


def _conclusion(
    screening: Screening, names: Mapping[Role, Sequence[str]], arguments: Namespace
) -> str:
    """Of all the pairs that were tested, however many are kept."""
    found, total = screening.findings(arguments.fdr, arguments.alpha), len(screening.logs)
    held = "".join(
        f" {word} {listed(tuple(names[role]))}"
        for role, word in _PREPOSITIONS.items()
        if names[role]
    )
    conclusion = (
        f"Evidence of dependence{held} in {found:,} of the {total:,} pair{'s' * (total != 1)} "
        f"tested, at a false discovery rate of {arguments.alpha:g}."
    )
    if screening.untestable:
        conclusion += (
            f" {screening.untestable:,} could not be tested, which is no sign of independence."
        )
    return conclusion
