"""The default test by permutation: free, within strata, or by circular shifts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import FloatArray, Floats, Indices, namespace
from ..bases.feature_maps import Features, centred_within
from ..execution import Execution
from ..nulls.permutation.designs import Design, free_design, serial_design, stratified_design
from ..nulls.permutation.engine import Problem, resample
from ..nulls.permutation.orientation import swapped
from .combination import inverse_pvalues
from .lenses import Lens, Side, best_score
from .patches import Patches, find_patches
from .sides import (
    Binned,
    build_side,
    coordinates,
    in_canonical_order,
    ranked_within,
    side_by_side,
    with_stratum_trends,
)
from .terms import Term, recipe


@dataclass(frozen=True)
class Exchange:
    """Which rows are exchangeable: all, those in one of `strata`, or none (`lags` are given)."""

    strata: Indices | None = None
    lags: int | None = None

    def design(self, problem: Problem, draws: int, rng: np.random.Generator) -> Design:
        like, workload = problem.x.anchor, problem.workload
        if self.strata is not None:
            return stratified_design(like, draws, workload, rng, strata=self.strata)
        return (free_design if self.lags is None else serial_design)(like, draws, workload, rng)


@dataclass(frozen=True)
class Outcome:
    """The combined statistic, the sample's first; the lag with most evidence; and the patches.

    A positive `lag` pairs x with y that many rows later.
    """

    statistics: Floats
    lag: int
    patches: Patches


@dataclass(frozen=True)
class Meeting:
    term: Term
    x: Lens
    y: Lens

    @property
    def ranges(self) -> tuple[range, range]:
        return self.x.features, self.y.features


def permutation_test(
    x: Sequence[Binned],
    y: Sequence[Binned],
    exchange: Exchange,
    n_resamples: int,
    rng: np.random.Generator,
    execution: Execution,
) -> Outcome:
    n, strata = x[0].bins.codes.shape[0], exchange.strata
    x, y = in_canonical_order(x), in_canonical_order(y)
    swap = swapped(coordinates(x), coordinates(y), n, rng)
    x, y = (y, x) if swap else (x, y)
    freedom = n - (1 if strata is None else int(strata.max()) + 1)
    problem, meetings = _problem(_views(x, y, strata, rng, execution.portion(0)), freedom)
    if strata is not None:
        problem = replace(problem, y=centred_within(problem.y, strata, execution))
    design = exchange.design(problem, n_resamples + 1, rng)

    reach = exchange.lags or 0
    lags = np.arange(-reach, reach + 1)
    runs = [
        resample(_lagged(problem, lag), design, execution.portion(1 / len(lags)))
        for lag in lags.tolist()
    ]
    by_lag = np.stack([run.statistics for run in runs], axis=1)
    # All lags have one null distribution, so a term's values at every lag are ranked together.
    evidence = inverse_pvalues(by_lag.reshape(len(meetings), -1)).reshape(by_lag.shape)
    # Near lags count most. A shift that merely moves a finding to a farther lag then scores less.
    lag_weights = 1 / (1.0 + np.abs(lags))
    weights = np.outer([meeting.term.weight for meeting in meetings], lag_weights)
    weights /= weights.sum()
    _, at = np.unravel_index(np.argmax(weights * evidence[:, :, 0]), weights.shape)

    local = next(i for i, meeting in enumerate(meetings) if meeting.term.x == "patches")
    block = problem.blocks.index(_block(meetings[local].ranges))
    patches = find_patches(
        np.stack([run.tables[block] for run in runs], axis=2),
        by_lag[local],
        (meetings[local].x, meetings[local].y),
        (x, y),
        lags,
        -2 * np.log(lag_weights),
        freedom,
    )
    return Outcome(
        np.log(weights.ravel() @ evidence.reshape(weights.size, -1)),
        int(-lags[at] if swap else lags[at]),
        patches.transposed() if swap else patches,
    )


def _views(
    x: Sequence[Binned],
    y: Sequence[Binned],
    strata: Indices | None,
    rng: np.random.Generator,
    execution: Execution,
) -> list[tuple[Side, Side]]:
    """The variables as they are and, with strata, ranked within each as well."""

    def view(x: Sequence[Binned], y: Sequence[Binned]) -> tuple[Side, Side]:
        return build_side(x, y, strata, rng, execution), build_side(y, x, strata, rng, execution)

    if strata is None:
        return [view(x, y)]
    of_x, of_y = view(*([ranked_within(column, strata) for column in v] for v in (x, y)))
    return [view(x, y), (with_stratum_trends(of_x, strata), of_y)]


def _problem(views: Sequence[tuple[Side, Side]], freedom: int) -> tuple[Problem, list[Meeting]]:
    of_x, x_lenses = side_by_side([x for x, _ in views])
    of_y, y_lenses = side_by_side([y for _, y in views])
    meetings = [
        Meeting(term, x[term.x], y[term.y])
        for x, y in zip(x_lenses, y_lenses, strict=True)
        for term in recipe(of_x.n)
        if term.x in x and term.y in y
    ]
    ranges = list(dict.fromkeys(meeting.ranges for meeting in meetings))

    def statistics(tables: list[FloatArray]) -> FloatArray:
        scores = [best_score(tables[ranges.index(m.ranges)], m.x, m.y, freedom) for m in meetings]
        return namespace(scores[0]).stack(scores)

    return Problem(of_x, of_y, [_block(r) for r in ranges], statistics, len(meetings)), meetings


def _block(ranges: tuple[range, range]) -> tuple[slice, slice]:
    return slice(ranges[0].start, ranges[0].stop), slice(ranges[1].start, ranges[1].stop)


def _lagged(problem: Problem, lag: int) -> Problem:
    """Each row of y meets the x of `lag` rows before it, around the circle."""
    x = problem.x
    if lag == 0:
        return problem
    return replace(problem, x=Features(x.size, lambda rows: x.at((rows - lag) % x.n), x.anchor))
