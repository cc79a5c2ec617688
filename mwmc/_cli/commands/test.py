"""`mwmc test`."""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from ..._api.independence.call import independence_test
from ..._api.independence.result import IndependenceResult
from ..._api.results import listed
from ..._files.request import find_columns
from ..reports import Report, page, records, to_csv, to_json
from ..source import load, require_values

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A test of fewer rows or permutations ends before a progress bar could be read.
LONG_TEST = 500_000


def report(arguments: Namespace) -> Report:
    wanted = [[arguments.x], [arguments.y], arguments.given, arguments.strata, arguments.cluster]
    reading = load(arguments, [name for names in wanted for name in names])
    frame = reading.frame
    x, y, given, strata, cluster = (find_columns("test", names, frame.columns) for names in wanted)
    require_values(reading, [*x, *y, *given])
    result = independence_test(
        frame[x],
        frame[y],
        given=frame[given] if given else None,
        strata=frame[strata] if strata else None,
        cluster=frame[cluster] if cluster else None,
        serial=arguments.serial,
        max_lag=arguments.max_lag,
        n_resamples=arguments.n_resamples,
        rng=arguments.seed,
        backend=arguments.backend,
        workers=arguments.workers,
        progress=sys.stderr.isatty() and max(frame.height, arguments.n_resamples) >= LONG_TEST,
    )
    return _of_test(result, arguments.alpha)


def _of_test(result: IndependenceResult, alpha: float) -> Report:
    def as_json() -> str:
        (row,) = records(result.to_polars())
        return to_json({**row, "regions": records(result.regions_at(alpha))})

    def figure() -> "Figure":
        from ...plot import summary

        return summary(result)

    formats = {
        "table": lambda: page(
            result._printed(result.pvalue <= alpha), _test_conclusion(result, alpha)
        ),
        "csv": lambda: to_csv(result.to_polars()),
        "json": as_json,
    }
    return Report(formats, figure)


def _test_conclusion(result: IndependenceResult, alpha: float) -> str:
    claim = f"{listed(result.x)} and {listed(result.y)} are dependent"
    claim += f" given {listed(result.given)}" * bool(result.given)
    claim += f" within {listed(result.strata)}" * bool(result.strata)
    figures = f"({result._p}, alpha = {alpha:g})"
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
