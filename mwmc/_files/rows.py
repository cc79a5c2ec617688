"""Rows under the header that are not data.

A row is dropped, with a note, only where the table itself proves that it is no observation. Where
it may be either, the file is refused, with the value of `rows` for each reading.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from .._core.arrays import Indices, Mask
from .._core.messages import Message, Option
from .body import ROW_NAMES, Body
from .cells import Typing
from .kinds import MOST_COLUMNS, Contrast, Sample, shown
from .summaries import MOST_ROWS, Table, find_summaries

# A suspect row is compared with this many others, and only so many are looked at.
SAMPLED_ROWS, MOST_SUSPECTS = 100, 200
# Long tables are searched for summaries in fewer columns, of about this many numbers in all.
SEARCHED_NUMBERS = 10**6


class Finding(NamedTuple):
    """What the rows from `place` up to `stop` are, if that is `proved`, or else may be."""

    place: int
    stop: int
    what: str
    proved: bool


def data_rows(body: Body, typing: Typing) -> tuple[Mask, list[str]]:
    """Which rows of the body are data, and a note for each kind of row that is not."""
    typed = [typing.columns.get(column.name, column) for column in body.frame]
    kept, findings = np.ones(len(body.rows), dtype=bool), list(_unlike_the_others(body, typing))
    for finding in findings:
        kept[finding.place : finding.stop] = False
    findings += _summaries(body, typed, np.flatnonzero(kept))
    summaries = {finding.place for finding in findings if finding.proved}
    findings += _unexplained(body, typing, summaries | set(np.flatnonzero(~kept).tolist()))
    doubtful, by_kind = np.zeros_like(kept), dict[str, list[int]]()
    for place, stop, what, proved in findings:
        kept[place:stop], doubtful[place:stop] = False, not proved
        by_kind.setdefault(what, []).append(place)

    def described(place: int) -> str:
        return f"row {body.rows[place]} ({shown(body.frame.row(place))})"

    if doubt := min((finding for finding in findings if not finding.proved), default=None):
        raise ValueError(
            Message(
                f"{described(doubt.place)} may be {doubt.what}; pass ",
                Option("rows", _ranges(body.rows, kept)),
                " if so, or ",
                Option("rows", _ranges(body.rows, kept | doubtful)),
                " if it is data",
            )
        )
    return kept, [
        Message(
            f"{described(places[0])} is {what}, and was skipped",
            f", as were {len(places) - 1:,} more" * (len(places) > 1),
            "; ",
            Option("rows", ...),
            " names the rows to read",
        )
        for what, places in by_kind.items()
    ]


def _unlike_the_others(body: Body, typing: Typing) -> Iterator[Finding]:
    """Further headings, notes under the data, and the header of a second table."""
    n, names, first = len(body.rows), body.frame.columns, body.frame.to_series()
    apart = body.after_empty_rows().tolist()
    repeated = (first == names[0]).arg_true().to_list() if first.dtype == pl.String else []
    strays = [place for places in typing.strays.values() for place in places[:3]]
    suspects = sorted({*[*repeated[:1], *strays, *apart][:MOST_SUSPECTS]})
    edges = [*range(min(MOST_ROWS, n)), *range(max(n - MOST_ROWS, 0), n)]
    following = [place + 1 for place in suspects if place + 1 < n]
    places = sorted({*range(0, n, n // SAMPLED_ROWS + 1), *edges, *suspects, *following})
    texts = body.frame[:, :MOST_COLUMNS][places].rows()
    sample = Sample.of([["" if c is None else str(c).strip() for c in row] for row in texts])

    def contrast(place: int) -> Contrast:
        return sample.contrast(places.index(place))

    top, end = 0, n
    while top < min(MOST_ROWS, n - 2) and not (found := contrast(top)).alike:
        # One word among numbers may be a value, unless the rest of its row is out of place too.
        if found.words + found.labels + min(found.words, found.blanks) < 2:
            break
        yield Finding(top, top + 1, "a further row of headings", found.words > 0)
        top += 1
    while end > max(top + 2, n - MOST_ROWS) and not (found := contrast(end - 1)).alike:
        label, *cells = sample.rows[places.index(end - 1)]
        below_gap = apart and n - MOST_ROWS <= apart[-1] < end
        set_apart = body.is_short(end - 1) or (below_gap and found.labels)
        remark = cells and label and not any(cells) and (found.words or set_apart)
        if not remark and not (found.words and found.words + found.labels > 1):
            break
        end -= 1
        yield Finding(end, end + 1, "a note under the data", True)
    for place in (place for place in suspects if top < place < end):
        found = contrast(place)
        if sample.rows[places.index(place)] == names[:MOST_COLUMNS] and len(names) > 1:
            yield from (Finding(i, i + 1, "the header again", False) for i in repeated)
            return
        # After an empty row, one word among numbers is enough, or two new labels.
        below_gap = any(0 <= place - start <= 2 for start in apart)
        weight = 2 * found.words + found.labels if below_gap else found.words
        if weight > 1 and not found.alike:
            start = max(start for start in apart if start <= place) if below_gap else place
            yield Finding(start, n, "the start of another table", False)
            return


def _summaries(body: Body, typed: Sequence[pl.Series], places: Indices) -> Iterator[Finding]:
    numeric = [column for column in typed if column.dtype.is_numeric() and column.count()]
    numeric = [column for column in numeric if column.name != ROW_NAMES]
    most = min(MOST_COLUMNS, max(SEARCHED_NUMBERS // len(body.rows), 2))
    # Identifiers have no total, and tend to come first.
    searched = sorted(numeric[MOST_COLUMNS::-1], key=lambda c: c[-1] is None)[:most]
    if not searched or not places.size:
        return
    values = pl.DataFrame([column.cast(pl.Float64) for column in searched]).to_numpy()

    @cache
    def odd_cells() -> list[Mask]:
        """In each column, the labels that occur once, or the gaps."""
        odd = (c.is_null() | c.is_unique() if c.dtype == pl.String else c.is_null() for c in typed)
        return [cells.to_numpy() for cells in islice(odd, MOST_COLUMNS)]

    def oddness(rows: Indices) -> float:
        """-log of the share of such cells among the others (Good and Turing's estimate)."""
        others = [cells.sum() - len(rows) for cells in odd_cells() if cells[rows].all()]
        return -math.log((1 + min(others)) / len(body.rows)) if others else 0

    table = Table(values if len(places) == len(values) else values[places], places, oddness)
    for place, proved in find_summaries(table):
        yield Finding(place, place + 1, "a summary of other rows", proved)


def _unexplained(body: Body, typing: Typing, known: set[int]) -> Iterator[Finding]:
    """Rows with values under the data, labelled as no observation is, that follow from none."""
    n, first, apart = len(body.rows), body.frame.to_series(), body.after_empty_rows()
    strays = typing.strays.get(first.name, [])
    last = bool(strays) and strays[0] >= n - len(known) - len(strays)
    unlike = set(strays) if last and first.gather(strays).is_unique().all() else set()
    if apart.size == 1 and (footer := int(apart[0])) >= max(n - MOST_ROWS, n // 2 + 1):
        above, below = set(first.head(footer).tail(SAMPLED_ROWS)), first.tail(n - footer)
        few = first.dtype == pl.String and 4 * len(above) <= min(footer, SAMPLED_ROWS)
        if body.is_short(footer) or (few and below.is_unique().all() and not above & set(below)):
            unlike |= set(range(footer, n))
    for place in sorted(unlike - known) if body.frame.width > 1 else ():
        yield Finding(place, place + 1, "a summary or a note", False)


def _ranges(rows: Indices, kept: Mask) -> str:
    """Such as "2-9,11-20"."""
    edges = np.flatnonzero(np.diff(kept, prepend=False, append=False)).reshape(-1, 2)
    return ",".join(f"{rows[first]}-{rows[stop - 1]}" for first, stop in edges)
