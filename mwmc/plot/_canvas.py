"""What all figures share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
POSITIVE, NEGATIVE, NEUTRAL = "#D55E00", "#0072B2", "#444444"


def new_figure(width: float, height: float) -> "Figure":
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError(
            'mwmc.plot needs matplotlib: install the plot extra, as in pip install ".[plot]" '
            "in a clone"
        ) from error
    return pyplot.figure(figsize=(width, height), layout="constrained")


def axes(ax: "Axes | None", width: float = 4.5, height: float = 3.8) -> "Axes":
    ax = ax or new_figure(width, height).add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def literal(text: str) -> str:
    """A user's text, escaped so that matplotlib does not read it as mathematics."""
    return text.replace("$", r"\$")
