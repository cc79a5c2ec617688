"""Regressions on the confounders z.

A column is a 1-D finite float64 array; a categorical one holds codes 0, 1, ...; `categorical` has
a bool for each column of z. Each function returns a column's residuals, in its own units and in
the order of its rows, and exact zeros if the fit leaves only rounding error::

    linear_residuals(column, z_columns, categorical)   # least squares
    spline_residuals(column, z_columns, categorical)   # additive cubic splines
    adaptive_residuals(column, prepare(z_columns, categorical))

The last finds interactions, oblique directions, kinks and jumps by itself; `prepare` is the costly
part, so call it once for all columns. Constant, repeated and collinear columns of z are ignored,
and too few rows for z is a ValueError. To regress a categorical column, pass its indicators.
"""

from .confounders import Confounders, prepare
from .residuals import adaptive_residuals, linear_residuals, spline_residuals

__all__ = ["Confounders", "adaptive_residuals", "linear_residuals", "prepare", "spline_residuals"]
