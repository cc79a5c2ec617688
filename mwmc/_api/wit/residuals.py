"""Ren et al.'s residual test: the regression of a variable on the confounders."""

import copy
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import as_floats, to_device, to_host
from ..._core.regression.additive import linear_residuals, spline_residuals
from ..._core.regression.confounders import prepare
from ..._inputs.columns import Column, as_arrays
from .options import Regression, Regressor

# A flexible regressor fits its own rows too well, so each row is predicted from the other folds.
FOLDS = 5
# Residuals this small beside the variable's range are rounding error, which x and y may share.
NEGLIGIBLE_RESIDUAL = 1e-10


def residuals(column: Column, given: Sequence[Column], regression: Regression, seed: int) -> Column:
    """The column less its regression on `given`, in its own units."""
    if isinstance(regression, str):
        regress = linear_residuals if regression == "linear" else spline_residuals
        values = regress(as_floats(column.values), prepare(*as_arrays(given)))
    else:
        left = _cross_fitted(to_host(as_floats(column.values)), given, regression, seed)
        if not np.isfinite(left).all():
            raise ValueError(f"regression predicted NaN or infinity for {column.name}")
        values = to_device(left, column.values)
    return Column(column.name, values)


def _cross_fitted(
    target: NDArray[np.float64], given: Sequence[Column], regressor: Regressor, seed: int
) -> NDArray[np.float64]:
    blocks = [
        np.equal.outer(to_host(c.values), np.arange(1, len(c.labels)))
        if c.kind == "nominal"
        else to_host(c.values)
        for c in given
    ]
    features = np.column_stack(blocks).astype(np.float64)
    folds = np.random.default_rng([seed, FOLDS]).permutation(len(target)) % FOLDS
    left = np.empty(len(target))
    for held_out in (folds == fold for fold in np.unique(folds)):
        model = copy.deepcopy(regressor)
        model.fit(features[~held_out], target[~held_out])
        left[held_out] = target[held_out] - np.ravel(model.predict(features[held_out]))
    constant = not np.ptp(target) or np.ptp(left) <= NEGLIGIBLE_RESIDUAL * np.ptp(target)
    return np.zeros_like(left) if constant else left
