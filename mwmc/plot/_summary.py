"""One figure for a result: the data, the effect sizes and the kind of dependence."""

from textwrap import fill
from typing import TYPE_CHECKING

from .._api.independence.result import IndependenceResult
from .._api.independence.sentences import sizes_in_words
from .._api.wit.result import WitResult
from .._inputs.variables import Table, Variable
from ._canvas import NEUTRAL, POSITIVE, axes, literal, new_figure
from ._lags import lags
from ._scatter import MOST_REGIONS, draw, laid_out, size_of
from ._test import levels, null

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# In inches.
SIDE_WIDTH, HEADING_HEIGHT = 4.0, 0.6
CHARACTERS_AN_INCH = 12


def summary(
    result: IndependenceResult | WitResult,
    x: Variable | None = None,
    y: Variable | None = None,
    *,
    data: Table | None = None,
) -> "Figure":
    """The result's sentence over `scatter`, the effect sizes, and the kinds of dependence.

    For `wit` the two small panels are `levels` and `null`. For series the lower one is `lags`.
    """
    geometry, columns = laid_out(result, x, y, data, MOST_REGIONS)
    width, height = size_of(geometry, columns)
    figure = new_figure(width + SIDE_WIDTH, height + HEADING_HEIGHT)
    left, right = figure.subfigures(1, 2, width_ratios=[width, SIDE_WIDTH], squeeze=False)[0]
    draw(result, geometry, columns, axes(left.add_subplot()))
    upper, lower = (axes(right.add_subplot(2, 1, place)) for place in (1, 2))
    if isinstance(result, WitResult):
        levels(result, ax=upper)
        null(result, ax=lower)
        return figure
    _effects(result, upper)
    if result.max_lag:
        lags(result, ax=lower)
    else:
        _components(result, lower)
    heading = fill(result.sentence, round(CHARACTERS_AN_INCH * (width + SIDE_WIDTH)))
    figure.suptitle(literal(heading), x=0.01, ha="left", fontsize=10.5)
    return figure


def _effects(result: IndependenceResult, ax: "Axes") -> None:
    words = sizes_in_words(result._effects, " (")
    by_row = ax.get_yaxis_transform()
    named = {"strength": result.strength, "trend": result.trend}
    sizes = {name: size for name, size in named.items() if size}
    for place, (name, size) in enumerate(sizes.items()):
        ax.plot([size.low, size.high], [place] * 2, color=POSITIVE, linewidth=2)
        ax.plot(size.estimate, place, "o", color=POSITIVE)
        ax.text(0.99, place - 0.15, words[name], ha="right", transform=by_row)
    if result.slope:  # in the data's units, so it has no place on this axis
        ax.text(0.99, len(sizes), words["slope"], ha="right", va="center", transform=by_row)
    ax.plot([0, 0], [-0.6, len(sizes) - 0.5], color=NEUTRAL, linewidth=0.5)
    ax.set_yticks(range(len(words)), list(words))
    signed = result.trend and result.trend.low < 0
    ax.set(xlim=(-1.03 if signed else -0.03, 1.03), ylim=(len(words) - 0.5, -0.6))
    ax.set_title("Effect sizes with 95% intervals", fontsize="medium")


def _components(result: IndependenceResult, ax: "Axes") -> None:
    from matplotlib.ticker import PercentFormatter

    shares, found = result._components, result._significant
    ax.barh(list(shares), list(shares.values()), 0.6, color=POSITIVE if found else "0.75")
    ax.set(xlim=(0, 1), ylim=(max(len(shares), 4) - 0.5, -0.5))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set_title("Share of the evidence" + ", which may be chance" * (not found), fontsize="medium")
