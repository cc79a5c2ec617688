"""What researchers use in place of the conditional test, each as a map from a sample."""

import numpy as np
from scipy import stats
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.preprocessing import SplineTransformer


def dummies(sample):
    """z, with an indicator for each category but the first."""
    columns = zip(*sample.columns("z"), strict=True)
    return np.column_stack([c[:, None] == np.unique(c)[1:] if coded else c for c, coded in columns])


def linear_t(sample, extra=()):
    """The t-statistic of x in least squares."""
    pair, z = np.c_[sample.x, sample.y], dummies(sample)
    design = np.column_stack([np.ones(len(z)), (z - z.mean(0)) / (z.std(0) + 1e-300), *extra])
    fit, _, rank, _ = np.linalg.lstsq(design, pair, rcond=1e-9)
    residuals = pair - design @ fit
    if np.any(residuals.std(axis=0) <= 1e-6 * pair.std(axis=0)):
        return 0.0
    r = np.clip(np.corrcoef(residuals.T)[0, 1], -1 + 1e-12, 1 - 1e-12)
    return r * np.sqrt(max(len(z) - rank - 1, 0) / (1 - r * r))


def additive_t(sample):
    """The same, with a cubic spline of the ranks of each numeric confounder."""
    columns = zip(*sample.columns("z"), strict=True)
    smooth = [stats.rankdata(c)[:, None] for c, coded in columns if not coded and len(set(c)) > 2]
    knots = int(np.clip(len(sample.z) // (8 * max(len(smooth), 1)), 2, 6))
    return linear_t(sample, [SplineTransformer(knots).fit_transform(c) for c in smooth])


def forest_t(sample):
    """The generalised covariance measure on out-of-bag residuals (Shah and Peters 2020)."""
    forest = ExtraTreesRegressor(
        60, min_samples_leaf=3, bootstrap=True, oob_score=True, random_state=0
    )
    a, b = (v - forest.fit(dummies(sample), v).oob_prediction_ for v in (sample.x, sample.y))
    return np.sqrt(len(a)) * np.mean(a * b) / (np.std(a * b) or np.inf)


def two_sided(statistic):
    return lambda s: 2 * stats.t.sf(abs(statistic(s)), len(s.z) - s.z.shape[1] - 2)


def causal_learn(method):
    def test(sample):
        from causallearn.utils.cit import CIT

        np.random.seed(0)  # noqa: NPY002 (RCIT draws its features from the global generator)
        table = np.column_stack([sample.x, sample.y, dummies(sample)]).astype(float)
        return CIT(table, method)(0, 1, list(range(2, table.shape[1])))

    return test


PEERS = {
    "linear": two_sided(linear_t),
    "additive": two_sided(additive_t),
    "forest": two_sided(forest_t),
    "rcit": causal_learn("rcit"),
    "kci": causal_learn("kci"),
}
