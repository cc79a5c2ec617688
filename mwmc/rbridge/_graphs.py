"""What R's `mwmc_graph` holds besides the fields of a `CausalGraph`. It needs no Polars."""

from collections.abc import Sequence

import numpy as np

from .._api.effects import Effects
from .._api.graphs.result import CausalGraph
from .._core.effects.intervals import Estimate
from ..plot._graph_layout import layout
from ._columns import data_frame
from ._wire import texts


def graph_fields(graph: CausalGraph) -> dict[str, object]:
    edges, separations, drawn = graph._edges, graph._separations(), layout(graph)
    stability = {"stability": np.array([edge.stability for edge in edges])}
    return {
        "test_options": {
            name: value if isinstance(value, str | int | float | None) else repr(value)
            for name, value in graph.test_options.items()
        },
        "edges": data_frame(
            {
                "source": texts([edge.source for edge in edges]),
                "target": texts([edge.target for edge in edges]),
                "directed": np.array([edge.directed for edge in edges], dtype=bool),
                "pvalue": np.array([edge.pvalue for edge in edges]),
                **(stability if graph.n_subsamples else {}),
                **_effect_vectors(graph._effects()),
            },
            len(edges),
        ),
        "separating_sets": data_frame(
            {
                "x": texts([row.x for row in separations]),
                "y": texts([row.y for row in separations]),
                "given": [texts(row.given) for row in separations],
                "pvalue": np.array([row.pvalue for row in separations]),
            },
            len(separations),
        ),
        "dot": graph.to_dot(),
        "dagitty": graph.to_dagitty(),
        "layout": np.array([drawn.places[node] for node in graph.nodes]),
        "bends": np.array(drawn.bends),
        "headings": texts(drawn.headings),
    }


def _effect_vectors(effects: Sequence[Effects | None]) -> dict[str, object]:
    rows = [each.row() if each else {} for each in effects]
    names = Effects(Estimate(0, 0, 0), None, None).row()
    return {name: np.array([row.get(name) for row in rows], dtype=np.float64) for name in names}
