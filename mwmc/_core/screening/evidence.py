"""The p-value of every pair in a tile."""

import numpy as np

from ..arrays import Array, Floats, to_host
from ..execution import spans
from .columns import Block
from .tables import Margin, cross, margins, picked
from .terms import Term, terms

FEWEST_ROWS = 4
# Above this p-value the normal limit is good enough, given the slack in Bonferroni's bound.
CAREFUL_BELOW = 0.1
# Pairs that are treated carefully at a time: their arrays stay in cache.
CAREFUL_BATCH = 2048


def log_pvalues(x: Block, y: Block, wanted: Array) -> Floats:
    """For the pairs that are `wanted`, a mask of shape (x columns, y columns), in its order."""
    return (
        _of_tile(y, x, wanted.T).T[wanted]
        if y.nominal > x.nominal
        else _of_tile(x, y, wanted)[wanted]
    )


def _of_tile(x: Block, y: Block, wanted: Array) -> Floats:
    of_x, of_y = margins(x, y)
    chosen = terms(x, y)
    sums = [cross(x, term.x.values, y, term.y.values) for term in chosen]
    rough = [term.rough(table, of_x, of_y) for term, table in zip(chosen, sums, strict=True)]
    return combined(chosen, sums, np.array(rough), of_x, of_y, wanted)


def combined(
    chosen: tuple[Term, ...], sums: list[Array], logs: Floats, x: Margin, y: Margin, wanted: Array
) -> Floats:
    """The least p-value over its share, from the terms' rough `logs`."""
    x_levels, y_levels = to_host(x.levels), to_host(y.levels)
    enough = wanted & (to_host(x.n) >= FEWEST_ROWS)
    usable = np.array(
        [enough & (x_levels >= t.fewest[0]) & (y_levels >= t.fewest[1]) for t in chosen]
    )
    shares = usable * np.array([term.share for term in chosen])[:, None, None]
    shares = np.maximum(shares / np.maximum(shares.sum(axis=0), 1e-9), 1e-9)
    largest, penalties = shares.max(axis=0), -np.log(shares)
    logs = np.where(usable, logs + penalties, np.inf)

    # A lone term has no slack. Of several, the plainest and the best are worth the care.
    doubted = usable & ((logs < np.log(CAREFUL_BELOW)) | (largest == 1))
    skipped = doubted & (logs > logs.min(axis=0))
    skipped[0] = False
    logs[skipped] = np.inf
    for k, term in enumerate(chosen):
        i, j = np.nonzero(doubted[k] & ~skipped[k])
        for start, stop in spans(len(i), CAREFUL_BATCH):
            pairs = i[start:stop], j[start:stop]
            of_x, of_y = (Margin.of(picked(side.counts, pairs)) for side in (x, y))
            logs[k][pairs] = term.careful(picked(sums[k], pairs), of_x, of_y) + penalties[k][pairs]
    return _sidak(logs.min(axis=0), largest)


def _sidak(logs: Floats, largest: Floats) -> Floats:
    """Sidak's bound, as if every test had the `largest` share. It parts p-values near 1."""
    level = np.exp(np.clip(logs, -40, 40)) * largest
    with np.errstate(divide="ignore"):
        return np.where(
            logs < -40, logs, np.log(-np.expm1(np.log1p(-np.minimum(level, 1)) / largest))
        )
