"""The evidence at each lag of a serial test."""

from typing import TYPE_CHECKING

import numpy as np

from .._api.independence.result import IndependenceResult
from .._api.results import listed
from ._canvas import NEUTRAL, POSITIVE, axes, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def lags(result: IndependenceResult, *, ax: "Axes | None" = None) -> "Axes":
    """Minus the decimal logarithm of each lag's p-value, for a test with `serial=True`.

    The dashed line is 0.05 divided by the number of lags, and bars that reach it are coloured. A
    persistent series also shows its effect at the lags next to the true one.
    """
    if not isinstance(result, IndependenceResult) or result.method != "serial":
        raise ValueError("only a result of independence_test with serial=True has lags")
    ax, evidence = axes(ax), -np.log10(result.lag_pvalues)
    threshold = -np.log10(0.05 / len(evidence))
    fill = [POSITIVE if value >= threshold else "0.7" for value in evidence]
    ax.bar(np.arange(-result.max_lag, result.max_lag + 1), evidence, color=fill)
    ax.axhline(threshold, color=NEUTRAL, linestyle="--", linewidth=1)
    ax.locator_params(axis="x", integer=True)
    ax.set(
        xlabel=literal(f"lag (positive: {listed(result.y)} follows {listed(result.x)})"),
        ylabel="-log₁₀ p",
    )
    ax.set_title("Evidence by lag", fontsize="medium")
    return ax
