"""The level-by-level map and the null distribution of a test."""

from typing import TYPE_CHECKING

import numpy as np

from .._api.independence.result import IndependenceResult
from .._api.results import listed
from .._api.rv.result import ConditionalRvResult
from .._api.wit.result import WitResult
from ._canvas import POSITIVE, axes, literal
from ._geometry import null_histogram

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def levels(result: IndependenceResult | WitResult, *, ax: "Axes | None" = None) -> "Axes":
    """The coefficient of each level of x with each level of y. Fine levels mean small features."""
    values = result.level_coefficients
    if not values.size:
        raise ValueError("only a permutation test has levels to draw; use scatter")
    ax = axes(ax)
    top = values.max() or 1.0
    digits = max(2, 1 - int(np.floor(np.log10(top))))
    ax.imshow(values.T, origin="lower", cmap="Oranges", vmin=0, vmax=top)
    for (i, j), value in np.ndenumerate(values):
        colour = "white" if value > 0.65 * top else "black"
        size = "medium" if len(values) <= 5 else "x-small"
        ax.text(i, j, f"{value:.{digits}f}", ha="center", va="center", color=colour, fontsize=size)
    ax.set(
        xticks=range(values.shape[0]),
        yticks=range(values.shape[1]),
        xlabel=f"level of {literal(listed(result.x))}",
        ylabel=f"level of {literal(listed(result.y))}",
        title="Largest correlation by level",
    )
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    return ax


def null(
    result: IndependenceResult | WitResult | ConditionalRvResult, *, ax: "Axes | None" = None
) -> "Axes":
    """The statistic among those of the resamples."""
    values = result.null_distribution
    if not values.size:
        raise ValueError("a test by formula has no null distribution to draw; use scatter")
    ax = axes(ax)
    histogram = null_histogram(values)
    ax.hist(histogram.edges[:-1], histogram.edges.tolist(), weights=histogram.counts, color="0.7")
    if result.statistic <= histogram.limit:
        ax.axvline(result.statistic, color=POSITIVE, label=f"observed {result.statistic:.3g}")
        ax.legend(frameon=False)
    else:
        ax.set_xlim(right=histogram.limit)
        ax.annotate(
            f"observed {result.statistic:.3g}",
            xy=(1, 0.5),
            xytext=(0.85, 0.5),
            xycoords="axes fraction",
            ha="right",
            va="center",
            color=POSITIVE,
            arrowprops={"arrowstyle": "->", "color": POSITIVE},
        )
    ax.set(xlabel="statistic", ylabel="resamples", title=f"Null distribution, {result._p}")
    return ax
