"""Comparing two fits: generalised covariance measures (Shah and Peters 2020), block by block."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from math import log10
from typing import NamedTuple

import numpy as np

from ..arrays import Array, as_floats, namespace, to_host
from ..combination import simes
from ..nulls.sign_flips import Sums, upper_tail
from ..regression.confounders import Confounders
from .features import OWN_ROWS, RESIDUAL_ROWS, Features
from .variables import Fit, Part


@dataclass(frozen=True)
class Evidence:
    """The evidence against independence given z.

    Attributes
    ----------
    statistic
        -log10 of the p-value.
    pvalue
        Never 0.
    coefficient
        The largest absolute correlation between a feature of x and one of y, both freed of z.
    allowance
        The bias, in standard errors, that the test allowed for because z may be fitted badly.
        It is under 1 for simple confounding. Above 3 or so, only strong dependence is found.
    """

    statistic: float
    pvalue: float
    coefficient: float
    allowance: float


class Block(NamedTuple):
    """The ranges of x's and y's rows that are multiplied, and whether by functions of z too."""

    x: tuple[int, int]
    y: tuple[int, int]
    varying: bool = False


_TREND, _SPREAD, _SHAPE = (0, 1), (0, 2), (0, RESIDUAL_ROWS)
_COARSE, _FINE = ((RESIDUAL_ROWS, RESIDUAL_ROWS + rows) for rows in (OWN_ROWS // 2, OWN_ROWS))
# Each block with its share of the level.
_BLOCKS = {
    Block(_TREND, _TREND): 0.24,
    Block(_SPREAD, _SPREAD): 0.14,
    Block(_SHAPE, _SHAPE): 0.06,
    Block(_COARSE, _SPREAD): 0.14,
    Block(_SPREAD, _COARSE): 0.14,
    Block(_FINE, _TREND): 0.09,
    Block(_TREND, _FINE): 0.09,
    Block(_TREND, _TREND, varying=True): 0.10,
}
_MOST_VARYING_PRODUCTS = 256
# Two rare events that never coincide leave small products of one sign, whose own spread says
# nothing of the large ones that did not occur. So the variance is kept above this share of what
# the factors' own variances imply.
_VARIANCE_FLOOR = 0.85


def compare(fit_x: Fit, fit_y: Fit, confounders: Confounders) -> Evidence:
    """Test two variables that were fitted on the same z. Their order does not matter."""
    tests, coefficient, allowance = [], 0.0, 0.0
    for pair in ((x, y) for x in fit_x.parts for y in fit_y.parts):
        x, y = sorted(pair, key=_fingerprint)  # so that even the rounding is symmetric
        bias, spread_bias = _biases(x, y, confounders.n)
        blocks = block_tests(x, y, bias, spread_bias, confounders)
        tests += [(p, x.weight * y.weight * share) for p, share in blocks]
        coefficient = max(coefficient, _largest_correlation(x, y, confounders.n))
        allowance = max(allowance, bias)
    pvalue = max(simes(*np.array(sorted(tests)).reshape(-1, 2).T), sys.float_info.min)
    return Evidence(abs(log10(pvalue)), pvalue, min(coefficient, 1.0), allowance)


def block_tests(
    x: Part, y: Part, bias: float, spread_bias: float, confounders: Confounders
) -> Iterator[tuple[float, float]]:
    """The p-value and the share of each distinct block."""
    shares: dict[Block, float] = defaultdict(float)
    for block, share in _BLOCKS.items():
        shares[Block(_rows(x, block.x), _rows(y, block.y), block.varying)] += share
    inflation, n_modifiers = _inflation(x, y), confounders.modifiers[0].shape[0]
    for block, share in shares.items():
        size = (block.x[1] - block.x[0]) * (block.y[1] - block.y[0]) * n_modifiers
        if block.varying and not 0 < size <= _MOST_VARYING_PRODUCTS:
            continue
        regions = zip(x.regions, y.regions, confounders.modifiers, strict=True)
        sums, expected = reduce(_added, (_sums(a, b, block, each) for a, b, each in regions))
        cumulants = sums.cumulants()
        if cumulants[0] <= 1e-9:
            yield 1.0, share
            continue
        floor = max(1.0, _VARIANCE_FLOOR * expected / cumulants[0])
        # A bias lies along one direction, so it matters less among many.
        trend_only = _TREND in (block.x, block.y)
        allowed = 1 + (bias if trend_only else max(bias, spread_bias)) ** 2 / len(sums.total) ** 0.5
        value = float(sums.total @ sums.total) / (inflation * floor * allowed)
        yield upper_tail(value, cumulants), share


def _rows(part: Part, rows: tuple[int, int]) -> tuple[int, int]:
    return rows if part.graded else (0, part.regions[0].rows.shape[0])


def _sums(a: Features, b: Features, block: Block, modifiers: Array) -> tuple[Sums, float]:
    """A block's sums in one region, and the total variance that the factors' own imply."""
    xp = namespace(a.rows)
    sides = ((a, slice(*block.x)), (b, slice(*block.y)))
    w = _products(*(side.rows[rows, :] for side, rows in sides))
    left, right = (as_floats(xp.sum(side.variances[rows, :], axis=0)) for side, rows in sides)
    if block.varying:
        w, left = _products(w, modifiers), left * xp.sum(modifiers * modifiers, axis=0)
    return Sums.of(w), float(left @ right)


def _added(left: tuple[Sums, float], right: tuple[Sums, float]) -> tuple[Sums, float]:
    return left[0] + right[0], left[1] + right[1]


def _products(left: Array, right: Array) -> Array:
    return namespace(left).reshape(left[:, None, :] * right[None, ...], (-1, left.shape[1]))


def _inflation(x: Part, y: Part) -> float:
    """How far the products' squares understate their sum's variance, because of the projections.

    That variance is the trace of (I - P)(I - Q), which is at most the smaller of their traces.
    """
    xp = namespace(x.regions[0].slack)
    slacks = [(a.slack, b.slack) for a, b in zip(x.regions, y.regions, strict=True)]
    trace = sum(min(float(xp.sum(a)), float(xp.sum(b))) for a, b in slacks)
    return trace / sum(float(a @ b) for a, b in slacks)


def _biases(x: Part, y: Part, n: int) -> tuple[float, float]:
    """The bias in standard errors if both fits missed the same mean, and the same spread."""
    pairs = list(zip(x.regions, y.regions, strict=True))
    evident = sum(a.slack.shape[0] * a.misfit.shared(b.misfit) for a, b in pairs) / n**0.5
    # Much of each region's suspicion is a precaution, so their sum overstates the bias (measured).
    scale = n**0.5 * len(pairs) ** 0.25
    mean = sum(a.intricacy.shared(b.intricacy) for a, b in pairs) / scale
    spread = sum(a.spread_intricacy.shared(b.spread_intricacy) for a, b in pairs) / scale
    return float(max(evident, mean)), float(spread)


def _largest_correlation(x: Part, y: Part, n: int) -> float:
    pairs = zip(x.regions, y.regions, strict=True)
    table = np.sum([to_host(a.rows @ b.rows.mT) for a, b in pairs], axis=0) / n
    # Under strong confounding two columns' own wavelets are both nearly functions of z.
    if x.graded and y.graded:
        table[RESIDUAL_ROWS:, RESIDUAL_ROWS:] = 0
    return float(np.max(np.abs(table)))


def _fingerprint(part: Part) -> float:
    first = part.regions[0].rows[0, :]
    return float(namespace(first).sum(first * first * first + first * first[0]))
