"""A whole table as its columns, by name."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .variables import stays_on_device


def named_columns(data: Any) -> dict[str, object]:
    """The columns of a frame, a dict or a matrix, unread. A matrix's are named by number."""
    if isinstance(data, np.ndarray) and data.dtype.names:
        return {name: data[name] for name in data.dtype.names}
    if isinstance(data, list | tuple):
        data = np.array(data, dtype=object)
    if isinstance(data, np.ndarray) or stays_on_device(data):
        if data.ndim != 2:
            raise ValueError(
                f"data has shape {data.shape}; give a matrix with a row for each observation and "
                "a column for each variable"
            )
        matrix = np.asarray(data) if isinstance(data, np.matrix) else data
        return {str(j): matrix[:, j] for j in range(data.shape[1])}
    if not isinstance(data, Mapping):
        data = _frame_columns(data)
    columns = {str(name): column for name, column in data.items()}
    if len(columns) < len(data):
        raise ValueError("data has columns whose names read the same; give each a name of its own")
    return columns


def _frame_columns(data: object) -> dict[str, object]:
    import narwhals.stable.v2 as nw

    from .frames import wrap

    frame = wrap(data)
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    if not isinstance(frame, nw.DataFrame):
        raise TypeError(
            f"data must be a frame, a dict of columns or a matrix, not {type(data).__name__}"
        )
    return dict(zip(frame.columns, (s.to_native() for s in frame.iter_columns()), strict=True))
