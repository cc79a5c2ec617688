"""What the reproductions of Ren et al. share: the tests, error rates, and Markdown tables."""

import zlib

import numpy as np

import mwmc

from ..timing import header, row

ALPHA = 0.05
# The smallest number that the paper's sensitivity experiment tries.
PERMUTATIONS = 100
# The published tables come from two levels, which Eq. 5 counts as 0 and 1.
PUBLISHED_LEVEL = 1


def wit(x, y, rng, level=PUBLISHED_LEVEL, n_resamples=PERMUTATIONS, **options):
    return mwmc.wit(x, y, level=level, n_resamples=n_resamples, rng=rng, **options).pvalue


def default_test(x, y, rng, **options):
    return mwmc.independence_test(x, y, rng=rng, **options).pvalue


def rejections(test, draw, replicates, case):
    """The share of samples that `test` rejects. The `case`'s name seeds them, for all tests."""
    rngs = np.random.default_rng(zlib.crc32(case.encode())).spawn(replicates)
    return float(np.mean([test(*draw(rng), rng) <= ALPHA for rng in rngs]))


def print_table(title, names, rows):
    print(title)
    header(*names)
    for cells in rows:
        row(*(f"{cell:.2f}" if isinstance(cell, float) else cell for cell in cells))
    print()
