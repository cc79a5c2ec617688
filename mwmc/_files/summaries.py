"""Rows whose numbers are a statistic of other rows: totals, means and the like, in any language.

The evidence that a number is a statistic is -log of the chance that an observation would agree with
it as closely. A row's evidence is the sum over its columns, less the log of the number of
comparisons that were tried (Bonferroni).
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from .._core.arrays import Floats, Indices, Mask

# A summary is of at least this many rows, and has at most this many itself.
FEWEST_TERMS, MOST_ROWS = 2, 12
SMALL_GROUP, SAMPLED = 4, 300
# The end of a group is looked for within this many rows.
LONGEST_GROUP = 5000
# In a table of fewer numbers than this, the summary at its end may start with any statistic.
SMALL_TABLE = 50_000
# A total of rounded or suppressed values may be off by this share.
SUM_TOLERANCE = 0.03
# A total is at least this many times the largest of its terms.
OUTSIZED = 2
# A column's evidence counts from WEAK on, and one that disagrees costs as much.
WEAK = math.log(10)
SUSPECT, PROOF = math.log(5e3), math.log(5e4)
# Places in `_statistics`. The quantiles run from the minimum to the maximum.
SUM, MEAN, SD, QUANTILES, MAXIMUM = 0, 1, 3, 7, 11


class Summary(NamedTuple):
    """A row, by its place, that is `proved` to be a summary, or else may be one."""

    place: int
    proved: bool


@dataclass(frozen=True)
class Table:
    """Numbers with NaN for gaps, and the place of each row.

    `oddness` is the evidence in the labels and gaps of some rows that they are not data.
    """

    values: Floats
    places: Indices
    oddness: Callable[[Indices], float]

    def take(self, rows: slice | Indices) -> Self:
        return replace(self, values=self.values[rows], places=self.places[rows])


class Run(NamedTuple):
    """Consecutive rows that are statistics of one group, and whether each is so throughout."""

    evidence: float
    rows: Indices
    throughout: list[bool]
    statistic: int  # of the first row


NO_RUN = Run(0, np.empty(0, dtype=np.int64), [], SUM)


def find_summaries(table: Table) -> list[Summary]:
    """Summaries below, above or among the rows that they summarise."""
    found: list[Summary] = []
    with np.errstate(all="ignore"):
        for search in (_below, _above, _among, _outsized, _extremes):
            if len(table.places) > FEWEST_TERMS and (new := list(search(table))):
                found += new
                table = table.take(np.flatnonzero(~np.isin(table.places, [s.place for s in new])))
    return found


def _extremes(table: Table) -> Iterator[Summary]:
    """Two rows at one end that hold every column's least and greatest value.

    On a scale of few values no one column shows much, but all of them together do.
    """
    n = len(table.places)
    for ends, rest in ((np.arange(n - 2, n), table.values[:-2]), (np.arange(2), table.values[2:])):
        pair = table.values[ends]
        limits = np.array([np.fmin.reduce(rest), np.fmax.reduce(rest)])
        if any(np.array_equal(each, limits, equal_nan=True) for each in (pair, pair[::-1])):
            # An observation could also have lain beyond them, which counts as one more tie.
            chances = (1 + np.sum(rest[:, None] == limits, axis=0)) / (n - 1)
            evidence = table.oddness(table.places[ends]) - np.log(chances[np.isfinite(pair)]).sum()
            if evidence >= SUSPECT:
                yield from (Summary(place, False) for place in table.places[ends].tolist())
                return


def _above(table: Table) -> Iterator[Summary]:
    return _below(table.take(slice(None, None, -1)))


def _below(table: Table) -> Iterator[Summary]:
    n, runs = len(table.places), list(_runs(table))
    left = table.places[runs[-1].rows[-1] + 1 :] if runs else table.places
    # If every group ends in the same statistic, each supports the others.
    regular = not left.size and len({run.statistic for run in runs}) == 1
    joint = sum(run.evidence - math.log(n / len(runs)) for run in runs) if regular else -math.inf
    for run in runs:
        inner = run.rows[0] < n - MOST_ROWS
        alone = (run.evidence - math.log(n)) * any(run.throughout) if inner else run.evidence
        evidence = max(joint, alone)
        for row, throughout in zip(run.rows, run.throughout, strict=True):
            if evidence >= SUSPECT:
                yield Summary(int(table.places[row]), evidence >= PROOF and throughout)
    # Rows too few for another group may be statistics that are not known here.
    if runs and runs[-1].evidence >= PROOF and left.size < min(MOST_ROWS, n / 4):
        yield from (Summary(place, False) for place in left.tolist())


def _runs(table: Table) -> Iterator[Run]:
    """Walk down the groups. A group ends where a row is a statistic of it, or of all so far."""
    values, n = table.values, len(table.values)
    is_data, start = np.ones(n, dtype=bool), 0
    while start + FEWEST_TERMS < n:
        ending = np.arange(max(start + FEWEST_TERMS, n - MOST_ROWS), n)
        stops = start + _likely_stops(values[start : start + LONGEST_GROUP], 0)
        if values.size < SMALL_TABLE:
            stops = np.union1d(stops, ending)
        elif not start or n - start < LONGEST_GROUP:
            stops = np.union1d(stops, start + _likely_stops(values[start:], ending[0] - start))
        best = NO_RUN
        for stop in stops.tolist():
            groups = [np.arange(start, stop), *([np.flatnonzero(is_data[:stop])] if start else [])]
            run = _judge(table, np.arange(stop, min(stop + MOST_ROWS, n)), groups)
            best = max(best, run, key=lambda run: run.evidence)
            if best.evidence >= PROOF and stop < ending[0]:
                break
        if not best.rows.size:
            return
        yield best
        is_data[best.rows], start = False, best.rows[-1] + 1


def _likely_stops(values: Floats, first: int) -> Indices:
    """The rows from `first` on that are nearly the sum, mean or count of those above them."""
    rows = values[first:]
    present = np.isfinite(rows)
    terms = np.where(present, rows, 0)
    total, count = _totals(values[:first])
    total, count = total + terms.cumsum(axis=0) - terms, count + present.cumsum(axis=0) - present
    hits, slack = np.zeros(len(rows), dtype=int), _units(rows) / 2
    new = (rows != np.roll(rows, 1, axis=0)) & (rows != np.roll(rows, -1, axis=0))
    for statistic, share in ((total, SUM_TOLERANCE), (total / count, 1e-9), (count, 0)):
        near = np.abs(rows - statistic) <= slack + share * np.abs(rows)
        # Judging a long group is slow, so half of the columns are not enough there.
        enough = 2 * near.sum(axis=1) >= present.sum(axis=1) + (first > 0)
        hits = np.maximum(hits, enough * (near & new).sum(axis=1))
    hits[: max(FEWEST_TERMS - first, 0)] = 0
    likeliest = np.argsort(-hits, kind="stable")[:MOST_ROWS]
    return first + np.union1d(np.flatnonzero(hits)[:SMALL_GROUP], likeliest[hits[likeliest] > 0])


def _among(table: Table) -> Iterator[Summary]:
    """A total or an average that was sorted in among the rows."""
    values, n = table.values, len(table.values)
    total, count = _totals(values)
    for is_sum, target in ((True, total / 2), (False, total / count)):
        tried = np.array(
            [np.fmin(abs(c - t), np.inf).argmin() for c, t in zip(values.T, target, strict=True)]
        )
        slack = _units(values[tried]) / 2 + SUM_TOLERANCE * is_sum * np.abs(target)
        near = (np.abs(values[tried] - target) <= slack).sum(axis=1)
        row = tried[[near.argmax()]]
        if 2 * near.max() <= np.isfinite(values[row]).sum():
            continue
        run = _judge(table, row, [np.delete(np.arange(n), row)])
        # Only a column's largest value can be its total, but any can be its mean.
        if (evidence := run.evidence - math.log(n) * (run.statistic != SUM)) >= SUSPECT:
            # The means may have filled the gaps of an observation.
            certain = run.statistic == SUM or table.oddness(table.places[row]) >= WEAK
            yield Summary(int(table.places[row[0]]), evidence >= PROOF and certain)
            return


def _outsized(table: Table) -> Iterator[Summary]:
    """A first or last row that is the sum of a few others, or is near that of many.

    The table may not show all the rows that were summed.
    """
    n = len(table.places)
    for row, others in ((0, table.values[1:]), (-1, table.values[:-1])):
        values, highest = table.values[row], np.fmax.reduce(others)
        if n <= SMALL_GROUP or not (values > highest).any():
            continue
        share, numbers = values / np.nansum(others, axis=0), np.isfinite(values).sum()
        exact = np.isclose(share, 1, 1e-9) & ((others > 0).sum(axis=0) >= SMALL_GROUP)
        near = ((values > OUTSIZED * highest) & (share > 0.9) & (share < 2)).sum()
        if exact.sum() == numbers and (values / _units(values) >= 20).any():
            yield Summary(int(table.places[row]), bool(numbers > 1))
        elif n > 2 * SMALL_GROUP and 2 * near >= numbers:
            # Any row is the largest of a column with a chance of 1 / n.
            evidence = near * math.log(n) + table.oddness(table.places[[row]])
            if evidence >= 2 * math.log(n):
                yield Summary(int(table.places[row]), False)


def _judge(table: Table, rows: Indices, groups: list[Indices]) -> Run:
    """The leading `rows` that are statistics of one of the groups."""
    score, kind, exact = _agreement(table.values, rows, groups)
    at_end = rows[-1] == len(table.values) - 1
    # At the table's end, statistics that are not known here may stand before those that are.
    unknown = int(np.argmax((score >= PROOF) & (kind < QUANTILES))) * at_end
    known = exact | (score > 2 * WEAK)
    length = unknown + int(np.argmin([*known[unknown:], False]))
    while length > 1 and score[length - 1] <= 2 * WEAK and not (at_end and length == len(rows)):
        length -= 1  # it may as well be the next group's first row
    rows, score, kind = rows[:length], score[:length], kind[:length]
    exact, known = exact[:length], known[:length]
    if not (score > 0).any():
        return NO_RUN
    odd = table.oddness(table.places[rows])
    # Observations repeat each other's values, and so their quantiles, but not several in a row.
    several = at_end and len(set(kind[exact])) > 1 and len(groups[0]) > SMALL_GROUP
    counted = (kind < QUANTILES) | (odd >= WEAK) | several
    evidence = np.maximum(score - WEAK, 0) @ counted - 2 * WEAK * (~known).sum()
    # Where only some numbers are the mean, they may have filled gaps.
    throughout = known & (exact | (kind == SUM) | (odd >= WEAK))
    labels = len(set(kind[exact])) if several else evidence > 0
    return Run(evidence + odd * labels, rows, throughout.tolist(), int(kind[0]))


def _agreement(
    values: Floats, rows: Indices, groups: list[Indices]
) -> tuple[Floats, Indices, Mask]:
    """For each row: the evidence for its best statistic, which that is, and whether all agree."""
    row, own = values[rows, None, :], _units(values[rows, None, :])  # by row, statistic and column
    statistics = np.concatenate([_statistics(values[group]) for group in groups])
    kinds = np.arange(len(statistics)) % (len(statistics) // len(groups))
    error, is_sum = np.abs(row - statistics), (kinds == SUM)[:, None]
    exact = error <= own / 2 + 1e-9 * np.abs(row)
    numbers = np.isfinite(row).sum(axis=2)
    # In a small group, too much agrees in part by chance.
    large = len(groups[0]) > SMALL_GROUP
    near = exact | (large & is_sum & (error <= SUM_TOLERANCE * np.abs(row)))
    agrees = (1 + large) * near.sum(axis=2) >= np.maximum(numbers, 1)
    if not agrees.any():
        return np.zeros(len(rows)), rows, np.zeros(len(rows), dtype=bool)
    others = values[np.setdiff1d(np.arange(0, len(values), len(values) // SAMPLED + 1), rows)]
    neighbours = values[groups[0][-SAMPLED:]]
    # The chance is the width of the agreement over the spread, unless more other rows agree too.
    usual_unit, finest = np.sort(_units(neighbours), axis=0)[[len(neighbours) // 2, 0]]
    width = np.maximum(np.fmin(own, usual_unit), 2 * error)
    width *= np.where(own < finest, 1 / len(neighbours), 1)  # decimals that no observation has
    spread = np.fmax(statistics[SD], np.abs(row - statistics[MEAN]))
    spread = np.where(near & ~exact, np.fmin(spread, np.abs(row - statistics[MAXIMUM])), spread)
    # In a column with long tails, the values near the row's are closer than the spread suggests.
    distances = np.sort(np.abs(others - row), axis=1)
    spread = np.fmin(spread, 4 * distances[:, len(others) // 4, None])
    spread = np.fmin(spread, 2 * np.abs(row))  # and few digits prove little, wherever they lie
    ties = np.fmax(*((d <= own / 2).mean(axis=1) for d in (distances, np.abs(neighbours - row))))
    evidence = -np.log(np.maximum(width / (2 * spread), ties[:, None]).clip(1e-9))
    distinct = np.unique(statistics[MEAN], return_index=True)[1]  # a copied column adds nothing
    evidence = np.where(near & (evidence >= WEAK), evidence, 0)[..., distinct].sum(axis=2)
    scores = np.where(agrees, evidence - WEAK * (numbers - near.sum(axis=2)), -np.inf)
    best = np.arange(len(rows)), scores.argmax(axis=1)
    return scores[best], kinds[best[1]], agrees[best] & (exact[best].sum(axis=1) == numbers[:, 0])


def _totals(values: Floats) -> tuple[Floats, Indices]:
    """Each column's sum and count, without its gaps."""
    present = np.isfinite(values)
    return values.sum(axis=0, where=present), np.array(list(map(np.count_nonzero, present.T)))


def _statistics(group: Floats) -> Floats:
    """By column: the sum, mean and count, four measures of spread, and the five-number summary."""
    ordered = np.sort(np.where(np.isfinite(group), group, np.nan), axis=0)
    total, count = _totals(group)
    variance = np.nansum((ordered - total / count) ** 2, axis=0) / (count - 1)
    at = np.linspace(0, 1, 5)[:, None] * np.maximum(count - 1, 0)
    low, high = (np.take_along_axis(ordered, f(at).astype(int), 0) for f in (np.floor, np.ceil))
    spreads = np.sqrt([variance, variance * (1 - 1 / count), variance / count, variance**2])
    statistics = np.vstack([total, total / count, count, spreads, low + at % 1 * (high - low)])
    return np.where(count >= FEWEST_TERMS, statistics, np.nan)


def _units(values: Floats) -> Floats:
    """The place of each number's last decimal: 0.01 for 2.25, and 1 for a whole number."""
    powers = 10.0 ** np.arange(8)
    rounded = (values[..., None] * powers).round() / powers
    decimals = (rounded != values[..., None]).sum(axis=-1)
    return np.where(np.isfinite(values), 10.0**-decimals, np.nan)
