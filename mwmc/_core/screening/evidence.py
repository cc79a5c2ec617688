"""The p-value of every pair in a tile."""

import numpy as np

from ..arrays import Floats, Mask, to_host
from ..execution import spans
from .columns import Block
from .tables import Margin, Sums, picked
from .terms import Term, terms

FEWEST_ROWS = 4
# Small samples can show little but a trend, whose share doubles at this size.
SMALL_SAMPLE = 50
# Above this p-value the normal limit is good enough, given the slack in Bonferroni's bound.
CAREFUL_BELOW = 0.1
# Categories, or fewer levels than this on both sides, make a statistic move in coarse steps. The
# normal limit then gives p-values that are too small by up to this factor, by exact enumeration.
FEW_LEVELS, COARSE_ALLOWANCE = 16, 1.3
# Pairs that are treated carefully at a time: their arrays stay in cache.
CAREFUL_BATCH = 2048


def log_pvalues(x: Block, y: Block, wanted: Mask) -> Floats:
    """For the pairs that are `wanted`, a mask of shape (x columns, y columns), in its order."""
    logs = _of_tile(y, x, wanted.T).T if y.nominal > x.nominal else _of_tile(x, y, wanted)
    found: Floats = logs[wanted]
    return found


def _of_tile(x: Block, y: Block, wanted: Mask) -> Floats:
    """The least of the terms' p-values, each over its share."""
    tile, chosen = Sums(x, y), terms(x, y)
    of_x, of_y = tile.margins()
    sums = [tile.of(term.x.values, term.y.values) for term in chosen]
    rough = [term.rough(table, of_x, of_y) for term, table in zip(chosen, sums, strict=True)]
    shares = _shares(chosen, of_x, of_y, wanted, x.nominal)
    usable = shares > 0
    largest, penalties = np.maximum(shares.max(axis=0), 1e-9), -np.log(np.where(usable, shares, 1))
    coarse = x.nominal | (np.maximum(to_host(of_x.levels), to_host(of_y.levels)) < FEW_LEVELS)
    logs = np.where(usable, rough + penalties + np.log(COARSE_ALLOWANCE) * coarse, np.inf)

    # A lone term has no slack. Of several, the plainest and the best are worth the care.
    doubted = usable & ((logs < np.log(CAREFUL_BELOW)) | (largest == 1))
    skipped = doubted & (logs > logs.min(axis=0))
    skipped[0] = False
    logs[skipped] = np.inf
    for k, term in enumerate(chosen):
        i, j = np.nonzero(doubted[k] & ~skipped[k])
        for start, stop in spans(len(i), CAREFUL_BATCH):
            pairs = i[start:stop], j[start:stop]
            margins = (Margin.of(picked(side.counts, pairs)) for side in (of_x, of_y))
            logs[k][pairs] = term.careful(picked(sums[k], pairs), *margins) + penalties[k][pairs]
    least = logs.min(axis=0)
    return np.where(coarse, np.minimum(least, 0), _sidak(least, largest))


def _shares(chosen: tuple[Term, ...], x: Margin, y: Margin, wanted: Mask, nominal: bool) -> Floats:
    """Each term's share in each pair. A term that the pair's ties make redundant has none."""
    n, x_levels, y_levels = to_host(x.n), to_host(x.levels), to_host(y.levels)
    enough = wanted & (n >= FEWEST_ROWS)
    shares = np.array(
        [t.share * (enough & (x_levels >= t.fewest[0]) & (y_levels >= t.fewest[1])) for t in chosen]
    )
    if not nominal:
        shares[0] *= 1 + (SMALL_SAMPLE / n) ** 2
    shares /= np.maximum(shares.sum(axis=0), 1e-9)
    return shares


def _sidak(logs: Floats, largest: Floats) -> Floats:
    """Sidak's bound, as if every test had the `largest` share. It parts p-values near 1."""
    level = np.exp(np.clip(logs, -40, 40)) * largest
    with np.errstate(divide="ignore"):
        return np.where(
            logs < -40, logs, np.log(-np.expm1(np.log1p(-np.minimum(level, 1)) / largest))
        )
