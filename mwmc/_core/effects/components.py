"""What kind of dependence there is: in y's mean, in its spread, or in the shape of the rest.

These are the nested steps of a location-scale-shape model for y's normal scores. Each step has a
likelihood ratio statistic, and its evidence is minus the log of its chi-squared tail.
"""

import numpy as np

from ..arrays import FloatArray, Floats, namespace, to_device
from ..linalg import LEAST_VARIANCE, moments, standardised
from ..nulls.large_deviations import log_chi2_tail
from .adjustment import Adjustment
from .sieve import LINE, SMOOTH, VARYING, Sieve, functions


def components(x: Sieve, y: Sieve, adjustment: Adjustment) -> dict[str, float]:
    """The evidence for each kind that these variables can show."""
    if not min(x.sizes[LINE], y.sizes[LINE]):
        return {}
    xp, freedom = namespace(x.rows), adjustment.freedom
    lines = y.rows[: y.sizes[LINE], :]
    statistics, degrees = _steps(x, lines, freedom)
    curved = (np.arange(len(degrees)) != LINE) & (np.arange(len(degrees)) != VARYING)
    found = {"trend": _best_run(statistics[:1], degrees[:1])[0]}
    last = LINE
    if degrees[curved].any():
        found["curve"], place = _best_run(statistics[curved], degrees[curved])
        last = int(np.flatnonzero(curved)[place])
    if degrees[VARYING]:
        found["varying trend"] = _best_run(statistics[[VARYING]], degrees[[VARYING]])[0]
        last = max(last, VARYING)
    if y.sizes[SMOOTH] == y.sizes[LINE]:  # categories have nothing but their shares
        return found

    def rest(targets: FloatArray, level: int) -> FloatArray:
        rows = x.rows[: x.sizes[level], :]
        return targets - to_device(moments(targets, rows), rows) @ rows

    def evidence(targets: FloatArray) -> tuple[float, int]:
        return _best_run(*_steps(x, standardised(adjustment.residuals(targets)), freedom))

    residuals = rest(lines, last)
    if float(xp.max(xp.abs(residuals))) ** 2 < LEAST_VARIANCE:
        return found | {"spread": 0.0, "shape": 0.0}
    sizes = xp.abs(residuals)
    found["spread"], level = evidence(sizes)
    typical = xp.mean(sizes, axis=1, keepdims=True)
    scaled = residuals / xp.maximum(sizes - rest(sizes - typical, level), typical / 10 + 1e-12)
    # Waves in the ranks of what is left, which stand for its skewness and its tails.
    shapes = [functions(row, False, 5)[3:, :] for row in xp.unstack(scaled)]
    found["shape"] = evidence(xp.concat(shapes))[0]
    return found


def _steps(x: Sieve, targets: FloatArray, freedom: int) -> tuple[Floats, Floats]:
    """What each level of x adds to the fit of standardised rows: 2 log LR, and its degrees."""
    ends, count = np.array([0, *x.sizes]), targets.shape[0]
    explained = np.append(0, np.cumsum(np.mean(moments(x.rows, targets) ** 2, axis=1)))[ends]
    gains = -np.diff(np.log(np.maximum(1 - explained, LEAST_VARIANCE)))
    rows = np.maximum(freedom - (ends[1:] + ends[:-1]) / 2 - 1, 0)  # Bartlett's correction
    return count * rows * gains, 1.0 * count * np.diff(ends)


def _best_run(statistics: Floats, degrees: Floats) -> tuple[float, int]:
    """The evidence of the first k steps together, for the best k, and the last of those steps.

    The k-th run of steps pays log k for the choice.
    """
    places = np.flatnonzero(degrees)
    tails = log_chi2_tail(np.cumsum(statistics[places]), np.cumsum(degrees[places]))
    evidence = -tails - np.log1p(np.arange(len(places)))
    return max(float(evidence.max()), 0.0), int(places[evidence.argmax()])
