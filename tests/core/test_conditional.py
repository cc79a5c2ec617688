"""The conditional test: its null law, level, power, invariances and degenerate input."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import array_api_strict as strict
import numpy as np
import pytest
from scipy import stats

from benchmarks.conditional_intricate import ALL_NULLS
from benchmarks.conditional_scenarios import EFFECTS, Sample, alternative
from mwmc._core import regression
from mwmc._core.arrays import to_host
from mwmc._core.conditional import compare, fit, prepare
from mwmc._core.conditional.intricacy import leftover
from mwmc._core.linalg import standardised
from mwmc._core.nulls.sign_flips import Sums, upper_tail
from mwmc._core.regression import regions
from mwmc._core.regression.model import selected

SCENARIOS = {name: draw for group in ALL_NULLS.values() for name, draw in group.items()}


def sample_of(name, n=400, d=3, seed=0):
    return SCENARIOS[name](n, d, np.random.default_rng(seed))


def pvalues(draw, n, d, replicates):
    rng = np.random.default_rng(1)
    return np.array([draw(n, d, rng).evidence().pvalue for _ in range(replicates)])


def assert_same(found, expected):
    assert found.pvalue == pytest.approx(expected.pvalue, rel=1e-3)
    assert found.coefficient == pytest.approx(expected.coefficient, rel=1e-4)


def test_cumulants_are_those_of_all_sign_flips():
    w = np.random.default_rng(0).standard_normal((3, 10))
    flips = np.sum((np.array(list(product([-1, 1], repeat=10))) @ w.T) ** 2, axis=1)
    expected = flips.mean(), flips.var(), stats.moment(flips, 3)
    np.testing.assert_allclose((Sums.of(w[:, :4]) + Sums.of(w[:, 4:])).cumulants(), expected)


def test_the_tail_is_exact_for_a_chi_squared_law():
    assert upper_tail(200.0, (4.0, 8.0, 32.0)) == pytest.approx(stats.chi2.sf(200, 4), abs=0)


def test_pvalues_are_near_uniform_under_linear_confounding():
    p = pvalues(SCENARIOS["linear"], 300, 2, 500)
    assert 0.02 <= np.mean(p <= 0.05) <= 0.07
    assert 0.12 <= np.mean(p <= 0.2) <= 0.24


@pytest.mark.parametrize(
    ("name", "n", "d"),
    [
        ("two_index", 600, 5),
        ("maximum", 600, 5),
        ("step", 250, 3),
        ("box", 500, 3),
        ("hetero", 300, 2),
        ("postnonlinear", 300, 3),
        ("fast_wave", 500, 2),
        ("additive", 400, 10),
        ("sachs_logs", 300, 3),
        ("mixed", 300, 1),
        ("rare_events", 500, 1),
        ("mostly_zeros", 250, 2),
        ("cauchy", 300, 2),
        ("median", 1000, 5),
        ("nearest_centre", 250, 5),
        ("tree", 250, 10),
        ("territories", 1000, 5),
        ("tree_spread", 1000, 5),
    ],
)
def test_hard_nulls_are_seldom_rejected(name, n, d):
    # A valid test fails this with chance 0.003.
    assert np.sum(pvalues(SCENARIOS[name], n, d, 30) <= 0.05) <= 5


@pytest.mark.parametrize("effect", EFFECTS)
def test_each_kind_of_dependence_is_found(effect):
    assert np.mean(pvalues(alternative(effect), 1000, 3, 40) <= 0.05) >= 0.4


def test_additive_confounding_costs_little_power():
    assert np.mean(pvalues(alternative("linear", "additive"), 1000, 3, 40) <= 0.05) >= 0.5


def test_leftover_matches_regressing_each_unpicked_term():
    sample = sample_of("median", 300)
    (design,) = prepare(*sample.columns("z")).kept
    model = selected(standardised(sample.x), design.dictionary, design.always)
    terms = design.dictionary.blocks[0]
    known = np.c_[np.ones(300), terms[model.terms].T]
    novel = terms - (known @ np.linalg.lstsq(known, terms.T)[0]).T
    new, residuals = novel.var(axis=1) > 0.05, standardised(model.residuals)
    noise = np.maximum(np.mean((terms[new] * residuals) ** 2, axis=1), 1)
    squares = (standardised(novel[new]) @ residuals) ** 2 / (300 * noise)
    excess = np.sum(squares * (1 - len(model.terms) / 300) - 1)
    expected = excess / np.sqrt(2 * np.sum(np.corrcoef(novel[new]) ** 2))
    assert leftover(model.residuals, model, design) == pytest.approx(expected)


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
    assert max(sample.evidence().pvalue for sample in samples) < 1e-5


def test_identical_variables_give_a_tiny_but_positive_pvalue():
    z, noise = np.random.default_rng(3).standard_normal((2, 5000))
    evidence = Sample(z + noise, z + noise, z).evidence()
    assert 0 < evidence.pvalue < 1e-200
    assert 0.99 < evidence.coefficient <= 1
    assert np.isfinite(evidence.statistic)


@pytest.mark.parametrize("noise", [1, 1e-4])
def test_the_coefficient_is_the_correlation_of_what_z_leaves(noise):
    z, e, f = np.random.default_rng(3).standard_normal((3, 2000))
    evidence = Sample(z + noise * e, z + noise * (0.6 * e + 0.8 * f), z).evidence()
    assert evidence.coefficient == pytest.approx(0.6, abs=0.05)
    assert Sample(z + noise * e, z + noise * f, z).evidence().coefficient < 0.1


INVARIANT = ["linear", "two_index", "maximum", "box", "discrete", "counts", "auto_mpg_logs"]


@pytest.mark.parametrize("name", INVARIANT)
def test_order_and_units_do_not_matter(name):
    sample = sample_of(name)
    rows = np.random.default_rng(4).permutation(400)
    z = sample.z[rows][:, [2, 0, 1]] * [1e-300, -7, 1e300] + [0, 100, 0]
    other = Sample(sample.x[rows] * -1e-300, sample.y[rows] * 1e306, z)
    assert_same(other.evidence(), sample.evidence())


@pytest.mark.parametrize("name", ["mixed", "factors_40", "many_groups", "two_index"])
@pytest.mark.parametrize("region_rows", [250, 1000])
def test_numbering_and_order_do_not_matter_within_or_across_regions(monkeypatch, name, region_rows):
    monkeypatch.setattr(regions, "REGION_ROWS", region_rows)
    sample, rng = sample_of(name, 600, 2), np.random.default_rng(5)
    rows, changed = rng.permutation(600), {}
    for variable in "xyz":
        columns = [
            rng.permutation(int(column.max()) + 1)[column.astype(int)] if coded else column
            for column, coded in zip(*sample.columns(variable), strict=True)
        ]
        changed[variable] = np.column_stack(columns)[rows]
    changed["z"][:, -2:] = changed["z"][:, [-1, -2]] * [-1, 1]
    assert_same(replace(sample, **changed).evidence(), sample.evidence())


@pytest.mark.parametrize("name", ["additive", "vectors", "counts"])
def test_swapping_x_and_y_changes_nothing(name):
    sample = sample_of(name)
    assert replace(sample, x=sample.y, y=sample.x).evidence() == sample.evidence()


def test_a_constant_variable_gives_no_evidence():
    evidence = replace(sample_of("linear"), x=np.full(400, 3.0)).evidence()
    assert (evidence.pvalue, evidence.coefficient, evidence.statistic) == (1, 0, 0)


def test_a_constant_z_leaves_a_plain_test_of_independence():
    sample = replace(sample_of("linear"), z=np.ones(400))
    assert sample.evidence().pvalue < 1e-10
    assert replace(sample, x=sample.x[::-1]).evidence().pvalue > 0.01


def test_redundant_columns_of_z_change_nothing():
    sample = sample_of("additive")
    z = np.c_[sample.z, np.zeros(400), 2 * sample.z[:, 0], sample.z.sum(axis=1)]
    assert_same(replace(sample, z=z).evidence(), sample.evidence())


@pytest.mark.parametrize("follows", [False, True])
def test_one_huge_value_in_z_costs_neither_level_nor_power(follows):
    rng = np.random.default_rng(6)
    z, (e, f) = rng.standard_normal((400, 2)), rng.standard_normal((2, 400))
    wild = z.copy()
    wild[0, 0] = 1e12
    mean = (wild if follows else z).sum(axis=1)
    assert Sample(mean + e, mean + f, wild).evidence().pvalue > 0.01
    assert Sample(mean + e, mean + f + e / 2, wild).evidence().pvalue < 1e-6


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
    assert Sample(x, x + rng.standard_normal(500) / 2, z).evidence().pvalue > 0.01
    assert Sample(x, x, z).evidence().pvalue > 0.05


def test_threads_may_share_the_confounders():
    sample = sample_of("vectors")
    confounders = prepare(*sample.columns("z"))
    fit_y = fit(*sample.columns("y"), confounders)

    def test(column):
        return compare(fit([column], (False,), confounders), fit_y, confounders)

    columns = sample.columns("x")[0] * 2
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(test, columns)) == [test(column) for column in columns]


def on_device(columns, categorical):
    return [strict.asarray(c, device=strict.Device("device1")) for c in columns], categorical


@pytest.mark.parametrize(
    ("name", "n", "region_rows"),
    [("maximum", 4100, 5000), ("box", 400, 400), ("mixed", 400, 250), ("counts", 200, 200)],
)
def test_another_array_library_gives_the_same_result(monkeypatch, name, n, region_rows):
    monkeypatch.setattr(regions, "REGION_ROWS", region_rows)
    sample = sample_of(name, n)
    confounders = prepare(*on_device(*sample.columns("z")))
    fits = [fit(*on_device(*sample.columns(variable)), confounders) for variable in "xy"]
    assert_same(compare(*fits, confounders), sample.evidence())


def test_another_array_library_gives_the_same_residuals():
    sample = sample_of("mixed")
    (y,), z = sample.columns("y")[0], sample.columns("z")
    (remote,), _ = on_device([y], ())
    for residuals in (regression.linear_residuals, regression.spline_residuals):
        found = to_host(residuals(remote, *on_device(*z)))
        np.testing.assert_allclose(found, residuals(y, *z), atol=1e-8)
    found = to_host(regression.adaptive_residuals(remote, prepare(*on_device(*z))))
    np.testing.assert_allclose(found, regression.adaptive_residuals(y, prepare(*z)), atol=1e-8)
