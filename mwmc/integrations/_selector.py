"""`select` as a feature selector for scikit-learn."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .._api.select.call import Selector
from .._api.tables import single_columns
from .._core.arrays import Mask
from .._inputs.columns import FEWEST_ROWS
from .._inputs.options import DEFAULT_RESAMPLES, Seed
from .._inputs.tables import named_columns
from ._queries import column

# Integers with more values than this are taken for counts.
MOST_CLASSES = 20


class Selection(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """What `sklearn_selector` returns. A frame's columns may be of any type."""

    def __init__(
        self,
        alpha: float = 0.05,
        max_columns: int | None = None,
        classes: bool | None = None,
        n_resamples: int = DEFAULT_RESAMPLES,
        rng: Seed = 0,
    ) -> None:
        self.alpha, self.max_columns, self.classes = alpha, max_columns, classes
        self.n_resamples, self.rng = n_resamples, rng

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        selector = Selector.of(self.alpha, self.max_columns, self.n_resamples, self.rng)
        framed = hasattr(X, "columns")
        matrix, target = validate_data(
            self,
            X,
            y,
            dtype=None if framed else "numeric",
            ensure_all_finite="allow-nan",
            ensure_min_samples=FEWEST_ROWS,
        )
        labels = self.classes
        if labels is None and target.dtype.kind in "iu":
            labels = len(np.unique(target)) <= MOST_CLASSES
        features = single_columns(named_columns(X if framed else matrix))
        table, chosen = selector.run(features, {"target": [column("y", target, bool(labels))]})
        place = {feature.name: j for j, feature in enumerate(features)}
        self.selected_ = np.array([place[table.columns[x].name] for x in chosen], dtype=np.int64)
        self.pvalues_ = np.array([finding.pvalue for finding in chosen.values()])
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selected_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
