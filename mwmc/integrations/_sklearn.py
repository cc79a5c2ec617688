"""`screen` as a score function for scikit-learn's feature selectors."""

import sys

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._api.screen.call import screen
from .._core.arrays import HostArray
from .._core.execution import spans
from .._inputs.variables import Variable

Scores = tuple[NDArray[np.float64], NDArray[np.float64]]

# A sparse matrix is made dense this many values at a time.
DENSE_VALUES = 2**24


def score_regression(X: ArrayLike, y: ArrayLike) -> Scores:
    """Scores and p-values of each feature against a numeric target, in place of `f_regression`.

    The p-values are those of `mwmc.screen`, and a score is minus their decimal logarithm. Where a
    p-value is too small for a float, the coefficient is added, so that strong features do not tie.

    Examples
    --------
    >>> import mwmc
    >>> from sklearn.feature_selection import SelectKBest
    >>> cars = mwmc.datasets.auto_mpg()
    >>> selector = SelectKBest(mwmc.integrations.score_regression, k=1)
    >>> selector.fit(cars.drop("mpg"), cars["mpg"]).get_feature_names_out().tolist()
    ['weight']
    """
    return _scores(X, _one_column(y))


def score_classes(X: ArrayLike, y: ArrayLike) -> Scores:
    """`score_regression` for class labels, which have no order: in place of `f_classif`."""
    import polars as pl

    return _scores(X, pl.Series("y", _one_column(y).astype(str), dtype=pl.Categorical))


def _one_column(y: ArrayLike) -> HostArray:
    values = np.asarray(y)
    if values.shape[1:] not in ((), (1,)):
        raise ValueError(f"y has shape {values.shape}; score the features for one target at a time")
    return values.ravel()


def _scores(X: ArrayLike, target: Variable) -> Scores:
    from scipy.sparse import csc_array, issparse

    matrix = csc_array(X) if issparse(X) else np.asarray(X, dtype=np.float64)
    rows, width = matrix.shape
    pvalues, coefficients = np.full((2, width), np.nan)
    for start, stop in spans(width, DENSE_VALUES // rows):
        block = matrix[:, start:stop]
        dense = block if isinstance(block, np.ndarray) else block.toarray()
        found = screen(dense, target=target, progress=False, effects=False)
        places = start + found["x"].to_numpy().astype(np.int64)
        pvalues[places], coefficients[places] = found["pvalue"], found["coefficient"]
    return np.abs(np.log10(pvalues)) + coefficients * (pvalues <= sys.float_info.min), pvalues
