"""From the arguments, through one call of the library, to a report."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence

from .._core.messages import Message
from .._files.request import find_columns
from .._inputs.options import real_number
from . import reports
from .destinations import check_destinations, deliver
from .source import load, require_values

# A test of fewer rows or permutations ends before a progress bar could be read.
LONG_TEST = 500_000


def run(arguments: Namespace) -> None:
    real_number("alpha", arguments.alpha, 0, 1)
    check_destinations(arguments)
    command = {"test": _test, "screen": _screen, "discover": _discover}[arguments.command]
    deliver(command(arguments), arguments)


def _test(arguments: Namespace) -> reports.Report:
    from .._api.independence.call import independence_test

    wanted = [[arguments.x], [arguments.y], arguments.given, arguments.strata]
    reading = load(arguments, [name for names in wanted for name in names])
    frame = reading.frame
    x, y, given, strata = (find_columns("test", names, frame.columns) for names in wanted)
    require_values(reading, [*x, *y, *given])
    result = independence_test(
        frame[x],
        frame[y],
        given=frame[given] if given else None,
        strata=frame[strata] if strata else None,
        serial=arguments.serial,
        max_lag=arguments.max_lag,
        n_resamples=arguments.n_resamples,
        rng=arguments.seed,
        backend=arguments.backend,
        workers=arguments.workers,
        progress=sys.stderr.isatty() and max(frame.height, arguments.n_resamples) >= LONG_TEST,
    )
    return reports.of_test(result, frame, arguments.alpha)


def _screen(arguments: Namespace) -> reports.Report:
    from .._api.screen.call import screen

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
    return reports.of_screen(pairs, given, arguments.alpha, arguments.top, cut)


def _discover(arguments: Namespace) -> reports.Report:
    from .._api.graphs.call import discover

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
    return reports.of_graph(graph)
