import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectFwe, SelectKBest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import mwmc
from mwmc.integrations import _sklearn, score_classes, score_regression


@pytest.fixture(scope="module")
def problem():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 200))
    X[:, 0] = 1
    return X, X[:, 7] ** 2 + 2 * np.cos(2 * X[:, 120]) + 0.3 * rng.normal(size=400)


def test_pvalues_are_fine_enough_for_bonferroni(problem):
    chosen = SelectFwe(score_regression, alpha=0.01).fit(*problem)
    assert chosen.get_support(indices=True).tolist() == [7, 120]
    assert (chosen.scores_[0], chosen.pvalues_[0]) == (0, 1)
    screened = mwmc.screen(problem[0], target=problem[1])
    assert chosen.pvalues_[screened["x"].cast(int)].tolist() == screened["pvalue"].to_list()


def test_it_works_in_a_pipeline(problem):
    forest = RandomForestRegressor(10, random_state=0)
    pipeline = make_pipeline(SelectKBest(score_regression, k=2), forest)
    assert cross_val_score(pipeline, *problem, cv=2).min() > 0.6


def test_overwhelming_features_do_not_tie():
    y, *noise = np.random.default_rng(0).normal(size=(4, 20_000))
    X = (y + np.array([[0.3], [0.1], [0.5]]) * noise).T
    scores, _ = score_regression(X, y)
    assert scores[1] > scores[0] > scores[2]


def test_the_numbering_of_classes_plays_no_part(problem):
    X = problem[0][:, :10]
    classes = np.digitize(np.abs(X[:, 3]), [0.3, 0.7, 1.2])
    scores = SelectKBest(score_classes, k=1).fit(X, classes).scores_
    assert scores.argmax() == 3
    for labels in (np.array([2, 0, 3, 1]), np.array(list("wxyz"))):
        np.testing.assert_allclose(score_classes(X, labels[classes])[0], scores, atol=1e-4)


def test_a_sparse_matrix_is_scored_block_by_block(problem, monkeypatch):
    X, y = np.maximum(problem[0][:, :12], 0), problem[1]
    dense = score_regression(X, y)[0]
    monkeypatch.setattr(_sklearn, "DENSE_VALUES", 5 * len(X))
    sparse = SelectKBest(score_regression, k=1).fit(csr_matrix(X), y).scores_
    np.testing.assert_allclose(sparse, dense, atol=1e-4)


def test_several_targets_are_refused(problem):
    with pytest.raises(ValueError, match="one target at a time"):
        SelectKBest(score_regression).fit(problem[0], problem[0][:, :2])
