"""The regressions on z, against slow and obvious versions."""

import numpy as np
import pytest
from scipy.interpolate import BSpline

from mwmc._core import regression
from mwmc._core.linalg import moments, standardised
from mwmc._core.regression import confounders, regions
from mwmc._core.regression.cells import Cells
from mwmc._core.regression.dictionary import Dictionary
from mwmc._core.regression.products import plan
from mwmc._core.regression.pursuit import bends, curve, envelope
from mwmc._core.regression.selection import THRESHOLD, prune, select


def adaptive(column, z_columns, categorical):
    return regression.adaptive_residuals(column, regression.prepare(z_columns, categorical))


REGRESSIONS = [regression.linear_residuals, regression.spline_residuals, adaptive]


def least_squares(y, *columns):
    design = np.column_stack([np.ones(len(y)), *columns])
    return y - design @ np.linalg.lstsq(design, y)[0]


def dictionary_of(rows):
    return Dictionary((rows,), moments(rows, rows), np.ones(len(rows)))


@pytest.mark.parametrize("n", [60, 9000])
def test_linear_residuals_are_least_squares(n):
    rng = np.random.default_rng(0)
    a, b, noise = rng.standard_normal((3, n))
    group = rng.integers(4, size=n)
    y = 5 + a - 2 * b + group**2 + noise
    found = regression.linear_residuals(y, [a, group * 1.0, 100 * b], (False, True, False))
    np.testing.assert_allclose(found, least_squares(y, a, b, np.eye(4)[group]), atol=1e-9)


def test_spline_residuals_match_scipy_splines():
    rng = np.random.default_rng(1)
    z = rng.lognormal(size=(2, 257))
    y = np.sin(z).sum(axis=0) + rng.standard_normal(257)
    knots = [np.pad(np.quantile(v, np.linspace(0, 1, 9)), 3, mode="edge") for v in z]
    bases = [BSpline.design_matrix(v, t, 3).toarray() for v, t in zip(z, knots, strict=True)]
    found = regression.spline_residuals(y, list(z), (False, False))
    np.testing.assert_allclose(found, least_squares(y, *bases), atol=1e-6)


@pytest.mark.parametrize("residuals", REGRESSIONS)
def test_a_linear_function_leaves_exact_zeros(residuals):
    z = np.random.default_rng(2).standard_normal((2, 200))
    assert not residuals(3 * z[0] - z[1] + 7, list(z), (False, False)).any()


@pytest.mark.parametrize("residuals", REGRESSIONS)
def test_redundant_columns_change_nothing(residuals):
    rng = np.random.default_rng(3)
    a, b, noise = rng.standard_normal((3, 300))
    group = rng.integers(3, size=300) * 1.0
    y = a * b + group + noise
    plain = residuals(y, [a, b, group], (False, False, True))
    more = [a, b, group, 2 - group, np.ones(300), -3 * a, a + b]
    padded = residuals(y, more, (False, False, True, True, False, False, False))
    np.testing.assert_allclose(padded, plain, atol=1e-9)


@pytest.mark.parametrize("residuals", REGRESSIONS)
@pytest.mark.parametrize("unit", [1e-300, 3e307])
def test_residuals_keep_the_units_of_the_column(residuals, unit):
    z, noise = np.random.default_rng(4).uniform(-2, 2, (2, 200))
    y = np.sin(z) + noise
    found = residuals(y * unit, [z * unit], (False,)) / unit
    np.testing.assert_allclose(found, residuals(y, [z], (False,)), atol=1e-6)


@pytest.mark.parametrize("residuals", REGRESSIONS)
def test_too_few_rows_are_refused(residuals):
    z = np.random.default_rng(5).standard_normal((5, 20))
    with pytest.raises(ValueError, match=r"at least 25 .* there are 20"):
        residuals(z[0] ** 2, list(z), (False,) * 5)


SHAPES = {
    "curves": lambda z: np.sin(2 * z[0]) + abs(z[1]),
    "product": lambda z: z[0] * z[1],
    "oblique": lambda z: np.sin(z[0] + z[1] - z[2]) + np.tanh(z[1] + z[3] + z[4]) * z.sum(0) / 2,
    "oblique jump": lambda z: 2.0 * (z.sum(0) > 0.5),
    "maximum": lambda z: 1.5 * abs(z).max(0),
    "box": lambda z: 2.0 * ((z[0] > 0) & (z[1] > -0.4)),
    "link": lambda z: 4 * np.exp(-(z**2).mean(0)),
    "fine product": lambda z: np.sin(3 * z[0]) * np.sin(3 * z[1]),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_adaptive_residuals_recover_the_noise(shape):
    rng = np.random.default_rng(6)
    z, noise = rng.standard_normal((5, 2000)), 0.5 * rng.standard_normal(2000)
    error = adaptive(SHAPES[shape](z) + noise, list(z), (False,) * 5) - noise
    assert error.var() < 0.08 * noise.var()


def test_regions_partition_the_rows_whether_or_not_designs_are_kept(monkeypatch):
    monkeypatch.setattr(regions, "REGION_ROWS", 400)
    rng = np.random.default_rng(7)
    z, noise = rng.standard_normal((2, 1500)), 0.3 * rng.standard_normal(1500)
    y = np.sin(z[0]) + z[1] + noise
    kept = regression.prepare(list(z), (False, False))
    monkeypatch.setattr(confounders, "_KEPT_BYTES", 1)
    rebuilt = regression.prepare(list(z), (False, False))
    assert (len(kept.kept), len(rebuilt.kept)) == (4, 1)
    np.testing.assert_array_equal(np.sort(np.concatenate(kept.regions)), np.arange(1500))
    residuals = regression.adaptive_residuals(y, kept)
    np.testing.assert_allclose(regression.adaptive_residuals(y, rebuilt), residuals, atol=1e-12)
    assert np.corrcoef(residuals, noise)[0, 1] > 0.97


def test_selection_matches_refitting_at_every_step():
    rng = np.random.default_rng(8)
    rows = standardised(rng.standard_normal((25, 150)) + rng.standard_normal(150))
    y = standardised(rows[[3, 9, 20]].sum(axis=0) + 2 * rng.standard_normal(150))
    chosen = [0]
    while True:
        left = [np.sum(least_squares(y, *rows[[*chosen, j]]) ** 2) for j in range(25)]
        now = np.sum(least_squares(y, *rows[chosen]) ** 2)
        if (1 - min(left) / now) * (150 - len(chosen) - 1) <= THRESHOLD:
            break
        chosen.append(int(np.argmin(left)))
    assert len(chosen) > 2
    assert list(select(dictionary_of(rows), y[None], np.array([0]), 20)) == sorted(chosen)


def test_pruning_drops_imitations_and_keeps_what_it_is_told_to():
    rng = np.random.default_rng(9)
    a, b, c, d, noise = rng.standard_normal((5, 500))
    rows = standardised(np.array([a, b, a + b + 0.5 * c, d]))
    y = standardised(a + b + 0.3 * noise)
    assert list(prune(dictionary_of(rows), y, np.arange(4), np.array([3]))) == [0, 1, 3]


@pytest.mark.parametrize("shape", [bends, curve, envelope])
def test_slopes_are_the_derivatives_of_the_outputs(shape):
    rng = np.random.default_rng(10)
    projections, step = rng.standard_normal((2, 1 if shape is curve else 3, 20))
    outputs, slopes = shape(projections)
    outer = rng.standard_normal(len(outputs))
    change = outer @ (shape(projections + 1e-7 * step)[0] - outputs) / 1e-7
    np.testing.assert_allclose(change, (slopes(outer) * step).sum(axis=0), atol=1e-5)


def test_resemblance_is_the_correlation_of_pairs_in_a_group():
    rng = np.random.default_rng(11)
    labels = rng.integers(40, size=100) * 1.0
    values = np.sin(labels) + rng.standard_normal(100)
    same = (labels[:, None] == labels) & ~np.eye(100, dtype=bool)
    paired = same.any(axis=1)
    neighbours = same[paired] @ values / same[paired].sum(axis=1)
    expected = values[paired] @ neighbours / np.sum(values[paired] ** 2)
    assert Cells.of(labels).resemblance(values)[0] == pytest.approx(expected)


@pytest.mark.parametrize("d", [2, 3, 5, 12])
def test_the_planned_products_treat_all_columns_alike(d):
    def terms(columns):
        products = plan((16,) * d, (), 1.0).products
        return {frozenset((columns[m // 16], m % 16) for m in t) for each in products for t in each}

    assert terms(range(d)) == terms(np.roll(range(d), 1)) != set()
