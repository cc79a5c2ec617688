"""A causal graph."""

from typing import TYPE_CHECKING

import numpy as np

from .._api.graphs.result import CausalGraph
from ._canvas import NEUTRAL, axes, literal
from ._geometry import circle_layout

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Past this, the labels on a circle overlap. Graphviz lays out larger graphs.
MOST_NODES = 60
BEND = 0.35


def graph(result: CausalGraph, *, ax: "Axes | None" = None) -> "Axes":
    """The nodes on a circle, with neighbours close together. Undirected edges have no head."""
    count = len(result.nodes)
    if count > MOST_NODES:
        raise ValueError(
            f"the graph has {count} nodes, and a legible circle holds {MOST_NODES}; draw "
            "result.to_dot() with Graphviz"
        )
    side = max(4.5, 2 + 0.2 * count)
    ax = axes(ax, side, side)
    places = circle_layout(result)
    for name, (x, y) in places.items():
        # Labels go outside the circle, along the radius when they are many, and so cross nothing.
        across = "left" if x > 0 else "right"
        turn = np.degrees(np.arctan(y / x)) if count > 16 else 0
        ax.annotate(
            literal(name),
            (x, y),
            (10 * x, 10 * y),
            textcoords="offset points",
            ha=across,
            va="center",
            rotation=turn,
            rotation_mode="anchor",
        )
    xs, ys = zip(*places.values(), strict=True)
    ax.scatter(xs, ys, s=90, color="white", edgecolors=NEUTRAL)
    for edge in result._edges:
        start, end = places[edge.source], places[edge.target]
        # A short chord bends inwards, away from the nodes that it passes.
        angle = np.angle(complex(*start) / complex(*end))
        bend = np.sign(angle) * BEND * (1 - abs(angle) / np.pi)
        style = {"arrowstyle": "-|>" if edge.directed else "-", "color": NEUTRAL}
        shape = {"connectionstyle": f"arc3,rad={bend}", "shrinkA": 6, "shrinkB": 6}
        ax.annotate("", end, start, size=14, arrowprops=style | shape)
    ax.set(xlim=(-1.15, 1.15), ylim=(-1.15, 1.15), aspect="equal")
    ax.set_axis_off()
    return ax
