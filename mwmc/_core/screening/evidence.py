"""The p-value of every pair in a tile, from those of its component statistics."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Mask, to_host
from ..combination import bonferroni_penalties, sidak
from ..components import trend_factor
from ..execution import cache_sized, spans
from .columns import Block
from .statistics import Statistic, statistics
from .tables import Margin, TileSums, at_pairs

FEWEST_ROWS = 4
# Above this p-value the normal approximation is good enough, since Bonferroni's bound is loose.
REFINED_BELOW = 0.1
# Categories, or fewer filled bins than this on both sides, make a statistic move in coarse steps.
# The normal approximation then gives p-values that are too small by up to this factor, by exact
# enumeration.
FEW_BINS, COARSE_FACTOR = 16, 1.3
# Pairs that get the large-deviation approximation at a time: their arrays stay in cache.
REFINED_BATCH = 2048


def log_pvalues(x: Block, y: Block, wanted: Mask) -> Floats:
    """For the pairs that are `wanted`, a mask of shape (x columns, y columns), in its order."""
    logs = _of_tile(y, x, wanted.T).T if y.nominal > x.nominal else _of_tile(x, y, wanted)
    found: Floats = logs[wanted]
    return found


def _of_tile(x: Block, y: Block, wanted: Mask) -> Floats:
    """The weighted Bonferroni bound or, where the statistics are nearly continuous, Šidák's."""
    tile, chosen = TileSums(x, y), statistics(x, y)
    of_x, of_y = tile.margins()
    sums = [tile.of(each.x.values, each.y.values) for each in chosen]
    normal = [each.normal(table, of_x, of_y) for each, table in zip(chosen, sums, strict=True)]
    weights = _weights(chosen, of_x, of_y, wanted, x.nominal)
    usable, largest = weights > 0, np.maximum(weights.max(axis=0), 1e-9)
    penalties = bonferroni_penalties(weights)
    coarse = x.nominal | (np.maximum(to_host(of_x.filled), to_host(of_y.filled)) < FEW_BINS)
    logs = np.where(usable, normal + penalties + np.log(COARSE_FACTOR) * coarse, np.inf)

    # Small p-values need refining, and so does that of a lone statistic, whose bound is not loose.
    # Only the plainest statistic and the best are refined. The others then take no part.
    unreliable = usable & ((logs < np.log(REFINED_BELOW)) | (largest == 1))
    dropped = unreliable & (logs > logs.min(axis=0))
    dropped[0] = False
    logs[dropped] = np.inf
    for k, each in enumerate(chosen):
        i, j = np.nonzero(unreliable[k] & ~dropped[k])
        for start, stop in spans(len(i), cache_sized(REFINED_BATCH, x.codes)):
            pairs = i[start:stop], j[start:stop]
            margins = (Margin.of(at_pairs(side.counts, pairs)) for side in (of_x, of_y))
            refined = each.large_deviation(at_pairs(sums[k], pairs), *margins)
            logs[k][pairs] = refined + penalties[k][pairs]
    least = logs.min(axis=0)
    return np.where(coarse, np.minimum(least, 0), sidak(least, largest))


def _weights(
    chosen: Sequence[Statistic], x: Margin, y: Margin, wanted: Mask, nominal: bool
) -> Floats:
    """Each statistic's weight in each pair. One that the pair's ties make redundant has none."""
    n, x_bins, y_bins = to_host(x.n), to_host(x.filled), to_host(y.filled)
    enough = wanted & (n >= FEWEST_ROWS)
    weights = np.array(
        [
            each.weight * (enough & (x_bins >= each.x.fewest_bins) & (y_bins >= each.y.fewest_bins))
            for each in chosen
        ]
    )
    if not nominal:  # the first statistic is then the trend
        weights[0] *= trend_factor("screen", n)
    weights /= np.maximum(weights.sum(axis=0), 1e-9)
    return weights
