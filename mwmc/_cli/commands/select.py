"""`mwmc select`."""

import sys
from argparse import Namespace

from ..._api.select.call import select
from ..._files.request import find_columns
from ..reports import Report, aligned, page, to_csv
from .grouping import groups, load_chosen


def report(arguments: Namespace) -> Report:
    reading = load_chosen(arguments, [arguments.target, *arguments.given])
    target = find_columns("--target", [arguments.target], reading.frame.columns)
    found = select(
        reading.frame,
        target=target,
        given=find_columns("--given", arguments.given, reading.frame.columns),
        **groups(arguments, reading),
        alpha=arguments.alpha,
        max_columns=arguments.max_columns,
        n_resamples=arguments.n_resamples,
        rng=arguments.seed,
        backend=arguments.backend,
        workers=arguments.workers,
        progress=None if sys.stderr.isatty() else False,
    )

    def table() -> str:
        shown = found["column", "pvalue", "n", "strength", "strength_low", "strength_high", "trend"]
        conclusion = (
            f"Each of these tells about {target[0]} beyond the others. A column that is left out "
            "may carry the same information as one that was chosen."
        )
        return page(aligned(shown), conclusion) if found.height else "No column was chosen.\n"

    formats = {
        "table": table,
        "csv": lambda: to_csv(found),
        "json": lambda: found.write_json() + "\n",
    }
    return Report(formats)
