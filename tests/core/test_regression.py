"""The regressions on z, against slow and obvious versions."""

import numpy as np
import pytest
from scipy.interpolate import BSpline

from mwmc._core.arrays import to_host
from mwmc._core.linalg import Span, moments, standardised
from mwmc._core.regression import additive, candidates, confounders
from mwmc._core.regression.adaptive import adaptive_residuals, regress
from mwmc._core.regression.confounders import k_d_tree, prepare
from mwmc._core.regression.design import Design
from mwmc._core.regression.pursuit import added_ridge, multiplied_ridge
from mwmc._core.regression.stepwise import stepwise
from tests.samples import on_strict_device


def preparing(residuals):
    return lambda column, *z: residuals(column, prepare(*z))


REGRESSIONS = linear, spline, adaptive = [
    preparing(f) for f in (additive.linear_residuals, additive.spline_residuals, adaptive_residuals)
]


def least_squares(y, *columns):
    design = np.column_stack([np.ones(len(y)), *columns])
    return y - design @ np.linalg.lstsq(design, y)[0]


@pytest.mark.parametrize("n", [60, 9000])
def test_linear_residuals_are_least_squares(n):
    rng = np.random.default_rng(0)
    a, b, noise = rng.standard_normal((3, n))
    group = rng.integers(4, size=n)
    y = 5 + a - 2 * b + group**2 + noise
    found = linear(y, [a, group * 1.0, 100 * b], (False, True, False))
    np.testing.assert_allclose(found, least_squares(y, a, b, np.eye(4)[group]), atol=1e-9)


def test_spline_residuals_match_scipy_splines():
    rng = np.random.default_rng(1)
    z = rng.lognormal(size=(2, 257))
    y = np.sin(z).sum(axis=0) + rng.standard_normal(257)
    knots = [np.pad(np.quantile(v, np.linspace(0, 1, 9)), 3, mode="edge") for v in z]
    bases = [BSpline.design_matrix(v, t, 3).toarray() for v, t in zip(z, knots, strict=True)]
    found = spline(y, list(z), (False, False))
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
    # Two shapes have no finite form in these terms, and are approximated.
    assert error.var() < {"oblique": 0.16, "maximum": 0.12}.get(shape, 0.08) * noise.var()


@pytest.mark.parametrize("residuals", REGRESSIONS)
def test_another_array_library_gives_the_same_residuals(residuals):
    rng = np.random.default_rng(7)
    a, b, noise = rng.standard_normal((3, 400))
    group = rng.integers(4, size=400) * 1.0
    y, coded = a * b + np.sin(a + b) + group * (a > 0) + noise / 2, (False, False, True)
    found = residuals(on_strict_device(y), list(map(on_strict_device, (a, b, group))), coded)
    np.testing.assert_allclose(to_host(found), residuals(y, [a, b, group], coded), atol=1e-8)


def test_boxes_partition_the_rows(monkeypatch):
    monkeypatch.setattr(confounders, "BOX_ROWS", 400)
    rng = np.random.default_rng(7)
    z, noise = rng.standard_normal((2, 1500)), 0.3 * rng.standard_normal(1500)
    prepared = prepare(list(z), (False, False))
    assert [len(rows) for rows in prepared.boxes()] == [375] * 4
    np.testing.assert_array_equal(np.sort(np.concatenate(prepared.boxes())), np.arange(1500))
    residuals = adaptive_residuals(np.sin(z[0]) + z[1] + noise, prepared)
    assert np.corrcoef(residuals, noise)[0, 1] > 0.97


def test_the_tree_cuts_the_widest_coordinate_by_weight():
    points = np.array([[0, 1, 2, 3, 4, 5], [0.1, 0, 0.1, 0, 0.1, 0]])
    leaves = k_d_tree(points, np.array([4.0, 1, 1, 1, 1, 2]), 5)
    assert [leaf.tolist() for leaf in leaves] == [[0, 1], [2, 3, 4, 5]]


@pytest.mark.parametrize("start", [0, 3])
def test_stepwise_selection_matches_refitting_at_every_step(start):
    rng = np.random.default_rng(8)
    rows = rng.standard_normal((25, 150)) + rng.standard_normal(150)
    rows[2] = rows[[3, 9]].sum(axis=0) + rng.standard_normal(150)  # an imitation, to be dropped
    y = rows[[3, 9, 20]].sum(axis=0) + 1.5 * rng.standard_normal(150)
    penalties, chosen = rng.uniform(4, 8, 25), set(range(start))

    def loss(terms):
        return np.log(np.sum(least_squares(y, *rows[sorted(terms)]) ** 2))

    def change(j):
        moved = (149 - len(chosen)) * (loss(chosen ^ {j}) - loss(chosen))
        return moved + (-1 if j in chosen else 1) * penalties[j]

    while change(best := min(range(25), key=change)) < 0:
        chosen ^= {best}
    assert {3, 9, 20} <= chosen - {2} == chosen
    both = standardised(np.vstack([rows, y]))
    assert list(stepwise(moments(both, both), penalties, start, 149)) == sorted(chosen)


def test_the_screen_finds_a_step_inside_a_parent():
    z = np.random.default_rng(9).standard_normal((3, 400))
    design, step = Design.of(prepare(list(z), (False,) * 3)), z[0] * (z[1] > 0.7)
    found = candidates.steps(design.linear.residuals(step), z[:1], np.ones(1), design)
    assert any(np.allclose(row, step) for row in found.rows)


def test_pursuit_finds_the_direction_of_a_curve_without_a_trend():
    rng = np.random.default_rng(10)
    z = rng.standard_normal((4, 500))
    curve = np.cos(np.array([1, -1, 0.5, 0]) @ z)
    y, design = curve + rng.standard_normal(500) / 4, Design.of(prepare(list(z), (False,) * 4))
    residuals = design.linear.residuals(y)
    found, _ = added_ridge(y - residuals, residuals, design.linear, design)
    span = Span.of(standardised(np.vstack([z, found.rows])))
    assert span.residuals(curve).var() < 0.02 * curve.var()


def test_pursuit_finds_the_denominator_of_a_ratio():
    rng = np.random.default_rng(10)
    z = rng.standard_normal((4, 1000))
    ratio = z[0] / (1 + (z[1] - z[2]) ** 2)
    y, design = ratio + rng.standard_normal(1000) / 8, Design.of(prepare(list(z), (False,) * 4))
    residuals = design.linear.residuals(y)
    (found,) = multiplied_ridge(y - residuals, residuals, design.linear, design)
    assert design.linear.extended(found.rows).residuals(ratio).var() < 0.05 * ratio.var()
    assert not multiplied_ridge(y - residuals, rng.permutation(residuals), design.linear, design)


@pytest.mark.parametrize("n", [150, 5000])
def test_a_fast_wave_in_one_column_is_fitted(n):
    rng = np.random.default_rng(12)
    z = rng.standard_normal((3, n))
    mean = np.sin(31 * z[1] + 1) + z[0]
    design = Design.of(prepare(list(z), (False,) * 3))
    fitted = regress(mean + rng.standard_normal(n) / 2, design, robust=True).fitted
    assert (fitted - mean).var() < 6 / n + 0.002


def test_a_long_sample_gets_its_main_effects_and_its_products():
    rng = np.random.default_rng(13)
    z = rng.standard_normal((3, 6000))
    mean = np.sin(2 * z[0]) + abs(z[1]) + 0.2 * z[0] * z[2] + (z[1] > 1) * (z[2] > 0)
    design = Design.of(prepare(list(z), (False,) * 3))
    rows = design.linear.residuals(design.mains)
    np.testing.assert_allclose(design.gram, rows @ rows.T / 6000, atol=1e-8)
    fitted = regress(mean + rng.standard_normal(6000) / 2, design, robust=True).fitted
    assert (fitted - mean).var() < 0.01


def test_stray_rows_earn_no_terms():
    rng = np.random.default_rng(11)
    design = Design.of(prepare(list(rng.standard_normal((5, 300))), (False,) * 5))
    sizes = [
        len(regress(rng.standard_cauchy(300), design, robust=False).penalties) for _ in range(20)
    ]
    assert np.mean(sizes) < 0.5


@pytest.mark.parametrize(("slope", "is_factor"), [(0, True), (2, False)])
def test_a_measurement_whose_values_are_mostly_alone_is_no_factor(slope, is_factor):
    rng = np.random.default_rng(0)
    codes = rng.integers(600, size=600)
    values = slope * codes / 600 + rng.normal(size=600)[codes] / 2 + rng.normal(size=600) / 2
    fit = regress(values, Design.of(prepare([1.0 * codes], [False])), robust=False)
    assert (fit.span.rank > 300) == is_factor
