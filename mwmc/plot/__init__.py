"""Figures of results. They need matplotlib, which is the `plot` extra.

Each function draws on `ax`, or on a new figure, and returns the axes; `summary` returns a figure.
"""

from ._graph import graph
from ._heatmap import heatmap
from ._lags import lags
from ._scatter import scatter
from ._summary import summary
from ._test import levels, null

__all__ = ["graph", "heatmap", "lags", "levels", "null", "scatter", "summary"]
