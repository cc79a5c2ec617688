"""Weights for the rows, which are low where a mean is fitted badly.

What two fits both miss looks like dependence. Any function of z is a valid weight (Scheidegger,
Hörrmann and Bühlmann 2022).
"""

from ..arrays import FloatArray, namespace
from ..linalg import LEAST_VARIANCE, mean_squares, standardised
from ..regression.adaptive import Regression
from ..regression.candidates import penalty
from .box import Box

# A fitted spread is shrunk by this multiple of what chance explains, and kept above this share of
# its mean.
_SHRINKAGE, _LEAST_SPREAD = 1.5, 0.5
# Residuals grow at a fit's jumps if they do so by more standard errors than chance gives. The
# weights then fall faster than efficiency asks, since their purpose is to remove bias.
_CHANCE, _STRICTNESS = 3.0, 8.0


def away_from_jumps(mean: Regression, trend: FloatArray, box: Box) -> FloatArray | None:
    """Weights that fall where the fit changes abruptly, if the `trend` is larger there.

    No fit finds the exact place of a jump, and x and y then miss it in the same few rows.
    """
    if box.design.width < 2 or not len(mean.penalties):  # one column's steps are placed exactly
        return None
    xp, n = namespace(trend), trend.shape[0]
    changes = box.spectrum.variogram(box.design.linear.residuals(mean.fitted))
    excess = xp.maximum(changes - 2 * xp.sort(changes, stable=False)[n // 2], 0.0)
    excess /= mean_squares(mean.residuals) + LEAST_VARIANCE
    both = standardised(xp.stack([excess / (1 + excess), trend * trend]))
    evidence = float(both[0, :] @ both[1, :]) / n**0.5 - _CHANCE
    return 1 / (1 + _STRICTNESS * evidence * excess) if evidence > 0 else None


def relative_spread(spread: Regression) -> FloatArray | float:
    """The fit over its mean, shrunk towards 1 (James and Stein 1961) and often just 1."""
    xp, rank = namespace(spread.fitted), spread.span.rank
    mean, free = float(xp.mean(spread.fitted)), max(spread.fitted.shape[0] - rank, 1)
    # A chosen term counts as many as its penalty is of a lone candidate's.
    degrees = rank + float(spread.penalties.sum() / penalty(1))
    chance = float(mean_squares(spread.residuals)) * degrees / free
    share = 1 - _SHRINKAGE * chance / (float(mean_squares(spread.fitted - mean)) + LEAST_VARIANCE)
    if min(mean, share) <= 0:
        return 1.0
    return xp.maximum(1 + share * (spread.fitted / mean - 1), _LEAST_SPREAD)
