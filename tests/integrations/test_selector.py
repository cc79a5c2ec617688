import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

import mwmc


def test_it_chooses_as_select_does_inside_a_pipeline(frame):
    features, selector = frame.drop(columns="d"), mwmc.integrations.sklearn_selector(alpha=0.01)
    with pytest.raises(NotFittedError):
        selector.get_support()
    model = make_pipeline(clone(selector), LinearRegression()).fit(features, frame.d)
    ours = mwmc.select(frame, target="d", alpha=0.01, rng=0)
    assert model[0].get_feature_names_out().tolist() == ours["column"].to_list() == ["c"]
    assert model[0].pvalues_.tolist() == ours["pvalue"].to_list()
    assert model.predict(features).shape == frame.d.shape


def test_classes_and_text_features():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=200)
    matrix = rng.normal(size=(200, 3)) + np.outer(labels == 1, [0, 2, 0])
    for y in (labels, np.array(list("pqr"))[labels]):
        assert mwmc.integrations.sklearn_selector().fit(matrix, y).selected_.tolist() == [1]
