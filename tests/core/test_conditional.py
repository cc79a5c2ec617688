"""The regression test: its formulas, invariances and degenerate input."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist

from benchmarks.conditional.intricate import ALL_NULLS
from benchmarks.conditional.scenarios import Sample
from mwmc._core.conditional.evidence import Allowance, robustness_value
from mwmc._core.conditional.mixed_model import Spectrum
from mwmc._core.conditional.pairs import pair_evidence
from mwmc._core.conditional.waves import Waves
from mwmc._core.execution import Execution
from mwmc._core.linalg import Span, standardised
from mwmc._core.regression import confounders
from mwmc._core.regression.confounders import prepare
from tests.samples import columns, on_strict_device, row_orders

SCENARIOS = {name: draw for group in ALL_NULLS.values() for name, draw in group.items()}


def evidence(sample, move=lambda column: column, threads=0):
    def read(name):
        values, coded = sample.columns(name)
        return list(map(move, values)), coded

    variables = {0: read("x"), 1: read("y")}
    return pair_evidence(variables, [(0, 1)], prepare(*read("z")), Execution(threads))[0]


def sample_of(name, n=400, d=3, seed=0):
    return SCENARIOS[name](n, d, np.random.default_rng(seed))


def assert_same(found, expected):
    assert found.pvalue == pytest.approx(expected.pvalue, rel=1e-3)
    assert found.coefficient == pytest.approx(expected.coefficient, rel=1e-4)


@pytest.mark.parametrize("distinct", [60, 25])
def test_the_spectrum_is_that_of_the_laplace_kernel(distinct):
    rng = np.random.default_rng(0)
    z, group = rng.normal(size=(distinct, 2)), rng.integers(3, size=distinct)
    rows = np.arange(60) % distinct
    z, group = z[rows], group[rows]
    prepared = prepare([*z.T, 1.0 * group], [False, False, True])
    quantiles = prepared.points[:2, prepared.ties.codes].T
    assert quantiles == pytest.approx(stats.rankdata(prepared.numeric.T, axis=0) / 60, abs=0.04)
    places = np.c_[quantiles, np.eye(3)[group] / 4]
    kernel, spectrum = np.exp(-6 * cdist(places, places, "cityblock") / 3), Spectrum.of(prepared)
    basis = spectrum.coordinates(np.eye(60))
    np.testing.assert_allclose(basis @ basis.T, np.eye(60), atol=1e-10)
    np.testing.assert_allclose(spectrum._functions(basis), np.eye(60), atol=1e-10)
    exact = np.diag(basis.T @ kernel @ basis)
    np.testing.assert_allclose((basis * exact) @ basis.T, kernel, atol=1e-10)
    rounded = spectrum.eigenvalues @ spectrum.bands
    assert exact == pytest.approx(rounded, rel=2**0.125 - 1, abs=1e-6)
    dimensions = spectrum.bands @ np.sum(basis**2, axis=0)
    np.testing.assert_allclose(dimensions, spectrum.dimensions, atol=1e-10)


@pytest.mark.parametrize("distinct", [60, 25])
@pytest.mark.parametrize("missing", [0, 20])
def test_the_variogram_is_that_of_the_nine_nearest_points(distinct, missing):
    rng = np.random.default_rng(0)
    z = prepare(list(rng.normal(size=(2, distinct))[:, np.arange(60) % distinct]), [False] * 2)
    present, values = rng.permutation(60) >= missing, rng.normal(size=60)
    rows = z.points[:, z.ties.codes].T
    radii = np.sort(cdist(rows, z.points.T, "cityblock"))[:, 8:9]
    near = (cdist(rows, rows, "cityblock") <= radii + 1e-12) & present
    expected = np.sum(near * (values[:, None] - values) ** 2, axis=1)[present] / near[present].sum(
        1
    )
    spectrum = Spectrum.of(z).at(present) if missing else Spectrum.of(z)
    np.testing.assert_allclose(spectrum.variogram(values[present]), expected, atol=1e-10)


@pytest.mark.parametrize(("name", "n", "d"), [("wedge", 3000, 5), ("cauchy", 6000, 3)])
def test_oblique_jumps_and_wild_values_are_no_dependence_in_long_samples(name, n, d):
    pvalues = np.array([evidence(sample_of(name, n, d, seed)).pvalue for seed in range(10)])
    assert np.sum(pvalues < 0.05) <= 2


def test_the_mixed_model_splits_noise_from_a_rough_function():
    rng = np.random.default_rng(1)
    z, noise = rng.random(1000), rng.normal(size=1000)
    rough = standardised(np.sin(150 * z))
    rows = standardised(np.array([noise, noise + rough, rough]))
    found = Spectrum.of(prepare([z], [False])).filtered(rows, [Span(rows[:0])] * 2, np.ones(3))
    assert found.noise == pytest.approx([1, 0.5, 0], abs=0.1)
    correlations = np.corrcoef(found.scores)
    assert correlations[0, 1] > 0.85  # it was 0.71


@pytest.mark.parametrize("along", ["the fit", "a column"])
def test_waves_are_removed_and_noise_is_kept(along):
    a, b, noise = np.random.default_rng(2).normal(size=(3, 2000))
    wave, waves = (
        np.sin(15 * (a + b if along == "the fit" else b)),
        Waves.of(prepare([a, b], [False] * 2)),
    )
    rows = standardised(np.array([noise + wave, noise]))
    rows, kept = waves.removed(rows, waves.along(a + b) + waves.columns(rows[0]))
    assert kept[1] > 0.99
    assert abs(np.corrcoef(rows[0], wave)[0, 1]) < 0.1
    assert np.corrcoef(rows[0], noise)[0, 1] == pytest.approx(kept[0] ** 0.5, abs=0.03)


def test_without_curves_the_trend_has_the_pvalue_of_least_squares():
    rng = np.random.default_rng(3)
    z, e, f = rng.uniform(-1, 1, (3, 200))
    found = Sample(z + e, z + 0.2 * e + f, z).statistics()
    trend = found.weights.argmax()
    a, b = (v - np.polyval(np.polyfit(z, v, 1), z) for v in (e, 0.2 * e + f))
    r = np.corrcoef(a, b)[0, 1]
    expected = 2 * stats.t.sf(r * np.sqrt(197 / (1 - r * r)), 197)
    each = found.pvalues(found.squares, found.weights > 0)
    assert np.log(each[trend, 0]) == pytest.approx(np.log(expected), rel=0.1)
    assert found.evidence().robustness_value == pytest.approx(robustness_value(r * r), abs=0.02)


@given(st.floats(0, 0.99))
def test_a_confounder_of_the_robustness_value_explains_the_correlation(r):
    # Eq. 8 of Cinelli and Hazlett: the bias, over the estimate's f, is then 1.
    share = robustness_value(r * r)
    assert share / np.sqrt(1 - share) == pytest.approx(r / np.sqrt(1 - r * r), abs=1e-9)


def test_the_allowance_answers_a_missed_function_and_not_an_effect():
    none = Allowance(0, 0, 0, 0)
    missed = [sample_of("deep_tree", 300, 5, seed).statistics() for seed in range(12)]
    assert np.sum([each.evidence(none).pvalue < 0.01 for each in missed]) >= 10
    assert np.sum([each.evidence().pvalue < 0.05 for each in missed]) <= 2
    z, (e, f) = (
        np.random.default_rng(4).normal(size=(300, 5)),
        np.random.default_rng(5).normal(size=(2, 300)),
    )
    real = Sample(z.sum(axis=1) + e, z.sum(axis=1) + e + f, z).statistics()
    assert real.evidence().pvalue < 1e-20


@st.composite
def drawn_samples(draw):
    n = draw(st.integers(20, 50))
    z = np.column_stack([draw(columns(n)) for _ in range(draw(st.integers(1, 3)))])
    x, y = (draw(columns(n)) + draw(st.sampled_from([0, 1])) * z[:, 0] for _ in "xy")
    return Sample(x, y + draw(st.sampled_from([0, 1])) * x, z)


@given(drawn_samples())
def test_results_are_bounded_and_symmetric(sample):
    found = evidence(sample)
    assert 0 < found.pvalue <= 1
    assert 0 <= found.coefficient <= 1
    assert 0 <= found.robustness_value <= 1
    assert 0 <= found.allowance < np.inf
    assert found.testable or found.pvalue == 1
    assert_same(evidence(replace(sample, x=sample.y, y=sample.x)), found)


@given(drawn_samples(), st.data())
def test_rows_are_exchangeable(sample, data):
    rows = data.draw(row_orders(len(sample.z)))
    assert_same(evidence(Sample(sample.x[rows], sample.y[rows], sample.z[rows])), evidence(sample))


@given(st.integers(20, 40).flatmap(lambda n: st.tuples(*[columns(n, extreme=True)] * 3)))
def test_any_finite_values_give_a_pvalue(drawn):
    assert 0 < evidence(Sample(*drawn)).pvalue <= 1


def test_dependence_is_found_for_every_type_of_variable():
    rng = np.random.default_rng(2)
    z, a, b, noise = rng.standard_normal((4, 800))
    group = rng.integers(40, size=800)
    effect = rng.standard_normal(40)[group]
    samples = [
        Sample(np.c_[z + a, z + b], z + a * b + noise, z),
        Sample(np.c_[a > 0, b > 0], ((a > 0) ^ (b > 0)) + z + noise, z),
        Sample(group, z + effect + noise, z, ("x0",)),
        Sample(group % 3, (group + (noise > 0)) % 3, z, ("x0", "y0")),
        Sample(np.maximum(z + a - 1, 0), z + a + noise, z),
        Sample(a, effect + a + noise, np.c_[z, group], ("z1",)),
        Sample(a, a * (group % 3 - 1) + noise, group % 3, ("z0",)),
    ]
    assert max(evidence(sample).pvalue for sample in samples) < 1e-5


def test_identical_variables_give_a_tiny_but_positive_pvalue():
    z, noise = np.random.default_rng(3).standard_normal((2, 5000))
    found = evidence(Sample(z + noise, z + noise, z))
    assert 0 < found.pvalue < 1e-200
    assert 0.99 < found.coefficient <= 1


@pytest.mark.parametrize("noise", [1, 1e-4])
def test_the_coefficient_is_the_correlation_of_what_z_leaves(noise):
    z, e, f = np.random.default_rng(3).standard_normal((3, 2000))
    found = evidence(Sample(z + noise * e, z + noise * (0.6 * e + 0.8 * f), z))
    assert found.coefficient == pytest.approx(0.6, abs=0.05)
    assert evidence(Sample(z + noise * e, z + noise * f, z)).coefficient < 0.1


INVARIANT = ["linear", "two_index", "maximum", "box", "discrete", "counts", "auto_mpg_logs"]


@pytest.mark.parametrize("name", INVARIANT)
def test_order_and_units_do_not_matter(name):
    sample = sample_of(name)
    rows = np.random.default_rng(4).permutation(400)
    z = sample.z[rows][:, [2, 0, 1]] * [1e-300, -7, 1e300] + [0, 100, 0]
    other = Sample(sample.x[rows] * -1e-300, sample.y[rows] * 1e306, z)
    assert_same(evidence(other), evidence(sample))


@pytest.mark.parametrize("name", ["mixed", "factors_40", "many_groups", "two_index"])
@pytest.mark.parametrize("box_rows", [250, 1000])
def test_numbering_and_order_do_not_matter_within_or_across_boxes(monkeypatch, name, box_rows):
    monkeypatch.setattr(confounders, "BOX_ROWS", box_rows)
    sample, rng = sample_of(name, 600, 2), np.random.default_rng(5)
    rows, changed = rng.permutation(600), {}
    for variable in "xyz":
        columns = [
            rng.permutation(int(column.max()) + 1)[column.astype(int)] if coded else column
            for column, coded in zip(*sample.columns(variable), strict=True)
        ]
        changed[variable] = np.column_stack(columns)[rows]
    changed["z"][:, -2:] = changed["z"][:, [-1, -2]] * [-1, 1]
    assert_same(evidence(replace(sample, **changed)), evidence(sample))


@pytest.mark.parametrize("name", ["additive", "vectors", "counts"])
def test_swapping_x_and_y_changes_nothing(name):
    sample = sample_of(name)
    swapped = evidence(replace(sample, x=sample.y, y=sample.x))
    assert swapped.pvalue == pytest.approx(evidence(sample).pvalue, rel=1e-9)


def test_a_constant_variable_gives_no_evidence():
    found = evidence(replace(sample_of("linear"), x=np.full(400, 3.0)))
    assert (found.pvalue, found.coefficient, found.testable) == (1, 0, True)


def test_a_constant_z_leaves_a_plain_test_of_independence():
    sample = replace(sample_of("linear"), z=np.ones(400))
    assert evidence(sample).pvalue < 1e-10
    assert evidence(replace(sample, x=sample.x[::-1])).pvalue > 0.01


def test_redundant_columns_of_z_change_nothing():
    sample = sample_of("additive")
    z = np.c_[sample.z, np.zeros(400), 2 * sample.z[:, 0], sample.z.sum(axis=1)]
    assert_same(evidence(replace(sample, z=z)), evidence(sample))


@pytest.mark.parametrize("follows", [False, True])
def test_one_huge_value_in_z_costs_neither_level_nor_power(follows):
    rng = np.random.default_rng(6)
    z, (e, f) = rng.standard_normal((400, 2)), rng.standard_normal((2, 400))
    wild = z.copy()
    wild[0, 0] = 1e12
    mean = (wild if follows else z).sum(axis=1)
    assert evidence(Sample(mean + e, mean + f, wild)).pvalue > 0.01
    assert evidence(Sample(mean + e, mean + f + e / 2, wild)).pvalue < 1e-6


EXACT = {
    "column": lambda z: z[:, 0],
    "square": lambda z: z[:, 0] ** 2,
    "sine": lambda z: np.sin(3 * z[:, 0]),
    "exponential": lambda z: np.exp(z.sum(axis=1)),
    "sign": lambda z: z[:, 0] > 0,
    "oblique sign": lambda z: z.sum(axis=1) > 0,
    "floor": lambda z: np.floor(2 * z[:, 0]),
    "norm": lambda z: np.linalg.norm(z, axis=1),
    "maximum": lambda z: z.max(axis=1),
    "wave": lambda z: np.sin(z[:, 0] * z[:, -1]),
}


@pytest.mark.parametrize("function", EXACT)
@pytest.mark.parametrize("d", [1, 3])
def test_an_exact_function_of_z_is_not_rejected(function, d):
    rng = np.random.default_rng(7)
    z = rng.standard_normal((500, d))
    x = EXACT[function](z)
    assert evidence(Sample(x, x + rng.standard_normal(500) / 2, z)).pvalue > 0.01
    assert evidence(Sample(x, x, z)).pvalue > 0.05


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(confounders, "BOX_ROWS", 150)
    assert evidence(sample_of("vectors"), threads=3) == evidence(sample_of("vectors"))


def test_boxes_of_equal_rows_and_of_stray_ones_keep_the_effect(monkeypatch):
    monkeypatch.setattr(confounders, "BOX_ROWS", 200)
    e, f = np.random.default_rng(8).normal(size=(2, 900))
    z, e = np.r_[np.arange(1.0, 4), np.zeros(897)], np.sort(e)
    assert evidence(Sample(e, f, z)).pvalue > 0.05
    assert evidence(Sample(e, f + e / 4, z)).pvalue < 1e-6


@pytest.mark.parametrize(
    ("name", "n", "box_rows"),
    [
        ("maximum", 4100, 5000),
        ("box", 400, 400),
        ("mixed", 400, 250),
        ("counts", 200, 200),
        ("ratings", 200, 200),
        ("discrete", 200, 200),
    ],
)
def test_another_array_library_gives_the_same_result(monkeypatch, name, n, box_rows):
    monkeypatch.setattr(confounders, "BOX_ROWS", box_rows)
    sample = sample_of(name, n)
    assert_same(evidence(sample, on_strict_device), evidence(sample))
