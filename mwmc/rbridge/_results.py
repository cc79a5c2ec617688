"""Results as plain values, which results.R gives their R form."""

from dataclasses import fields
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._api.graphs.result import CausalGraph
from .._api.independence.result import IndependenceResult
from .._api.power.result import PowerCurve
from .._api.results import Result
from .._api.rv.result import ConditionalRvResult
from .._api.wit.result import WitResult
from ..plot._geometry import null_histogram
from ._columns import from_polars
from ._descriptions import described, of_wit
from ._graphs import graph_fields
from ._wire import Attributed, texts

if TYPE_CHECKING:
    import polars as pl

Record: TypeAlias = Result | PowerCurve | CausalGraph
Convertible: TypeAlias = "Record | pl.DataFrame | NDArray[np.float64] | float | None"


def plain(value: Convertible, describe: bool = True) -> object:
    """Unless told to `describe` it, an independence test has only what takes no more time."""
    if isinstance(value, Record):
        return Attributed(_fields(value, describe), {"record": type(value).__name__})
    if value is None or isinstance(value, float | int | np.ndarray):
        return value
    import polars as pl

    if not isinstance(value, pl.DataFrame):
        raise TypeError(f"expected a result of mwmc or a Polars frame, not {type(value).__name__}")
    return from_polars(value)


def _fields(record: Record, describe: bool) -> dict[str, object]:
    found: dict[str, object] = {}
    for field in fields(record):
        value = getattr(record, field.name)
        if field.name.endswith("_interval"):
            found[field.name] = np.array(value, dtype=np.float64)
        elif field.name in ("conflicts", "copies", "tiers"):
            found[field.name] = list(map(texts, value))
        elif not field.name.startswith("_"):
            found[field.name] = texts(value) if isinstance(value, tuple) else value
    found["seed"] = None if record.seed is None else float(record.seed)
    if isinstance(record, CausalGraph):
        found |= graph_fields(record)
    if isinstance(record, PowerCurve):
        found["sample_size"] = record.sample_size()
    if isinstance(record, IndependenceResult | WitResult | ConditionalRvResult):
        null = record.null_distribution
        found["geometry"] = geometry = {"null": vars(null_histogram(null)) if null.size else None}
        if not isinstance(record, ConditionalRvResult):
            found["level_coefficients"] = record.level_coefficients
        if isinstance(record, IndependenceResult):
            found["caution"] = record.caution
        if isinstance(record, WitResult) or (describe and isinstance(record, IndependenceResult)):
            more, scatter = of_wit(record) if isinstance(record, WitResult) else described(record)
            found, geometry["scatter"] = found | more, scatter
    return found
