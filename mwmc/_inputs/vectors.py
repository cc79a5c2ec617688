"""From a NumPy vector of any dtype to a column."""

from dataclasses import replace

import numpy as np

from .._core.arrays import HostArray, Mask
from .columns import Column, numeric_column
from .objects import nominal_column, object_column


def read_values(name: str, values: HostArray, as_labels: bool = False) -> Column:
    """`values` may be masked. With `as_labels`, text names groups and is never read as numbers."""
    if isinstance(values, np.ma.MaskedArray):
        return with_gaps(
            read_values(name, values.compressed(), as_labels), np.ma.getmaskarray(values)
        )
    if values.dtype.kind in "biufmM":
        return numeric_column(name, values)
    return (nominal_column if as_labels else object_column)(name, values.tolist())


def with_gaps(present: Column, missing: Mask) -> Column:
    """A column of full length, from one that holds only the rows that are not `missing`."""
    values, absent = np.zeros(len(missing), present.values.dtype), missing.copy()
    values[~missing] = present.values
    if present.missing is not None:
        absent[~missing] = present.missing
    return replace(present, values=values, missing=absent)
