"""Which pairs to keep, with q-values that count them all."""

import sys
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import digamma

from ..arrays import Floats, Indices
from ..execution import CPU_CHUNK, spans

Fdr: TypeAlias = Literal["bh", "by"]


def pvalues(logs: Floats) -> Floats:
    """The p-values with these logarithms, kept above 0."""
    return np.clip(np.exp(logs), sys.float_info.min, 1)


def discoveries(logs: Floats, fdr: Fdr, top: int, max_qvalue: float) -> tuple[Indices, Floats]:
    """The places of the `top` log p-values that reach `max_qvalue`, in order, and their q-values.

    The q-value of the i-th of m is the least c m p₍ⱼ₎ / j over j ≥ i, where c is 1 (Benjamini and
    Hochberg 1995) or Σ 1 / k up to m (Benjamini and Yekutieli 2001). These are the values of
    `scipy.stats.false_discovery_control`, in a sixth of its memory.
    """
    total, ordered = len(logs), np.sort(logs)
    factor = total * (digamma(total + 1) + np.euler_gamma if fdr == "by" else 1.0)
    qvalues, least = np.empty(min(top, total)), 1.0
    for start, stop in reversed(spans(total, CPU_CHUNK)):
        ratios = pvalues(ordered[start:stop]) * (factor / np.arange(start + 1, stop + 1))
        falling = np.minimum(np.minimum.accumulate(ratios[::-1])[::-1], least)
        qvalues[start:stop] = falling[: len(qvalues[start:stop])]
        least = falling[0]
    count = int(np.searchsorted(qvalues, max_qvalue, side="right"))
    places = np.flatnonzero(logs <= (ordered[count - 1] if count else -np.inf))
    return places[np.argsort(logs[places], kind="stable")[:count]], qvalues[:count]
