"""u_covariance, conditional_rv and conditional_rv_test."""

from itertools import combinations

import array_api_strict
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import rankdata

from benchmarks import rv_level
from mwmc import conditional_rv, conditional_rv_test, u_covariance
from mwmc._core.bases.wavelets import splines, wavelet_system
from tests.samples import row_orders


def sample(n=60, d=3, seed=0):
    rng = np.random.default_rng(seed)
    z = rng.standard_normal((n, d))
    x = z[:, :1] + rng.standard_normal((n, 2)) * [1, 3]
    return x, z[:, :1] ** 2 + 0.1 * x[:, :1] + rng.standard_normal((n, 3)), z


def over_pairs(u, v, pairs):
    return sum(np.outer(u[i] - u[j], v[i] - v[j]) for i, j in pairs) / (2 * len(pairs))


def literal(u, v, z, method, n_pairs=None, radius=None, standardize=True):
    n = len(u)
    pairs = list(combinations(range(n), 2))
    if method == "complete":
        return over_pairs(u, v, pairs)
    if method == "incomplete":
        return over_pairs(u, v, [(i, i + n // 2) for i in range(n // 2)])
    if method == "schur":
        uv, uz, zz, zv = (over_pairs(a, b, pairs) for a, b in [(u, v), (u, z), (z, z), (z, v)])
        return uv - uz @ np.linalg.inv(zz) @ zv
    z = z / z.std(axis=0, ddof=1) if standardize else z
    distance = {(i, j): np.linalg.norm(z[i] - z[j]) for i, j in pairs}
    if method == "radius":
        return over_pairs(u, v, [pair for pair in pairs if distance[pair] <= radius])
    return over_pairs(u, v, sorted(pairs, key=distance.get)[: n_pairs or 2 * n])


def literal_rv(x, y, z, **options):
    xy, xx, yy = (np.linalg.norm(literal(a, b, z, **options)) for a, b in [(x, y), (x, x), (y, y)])
    return xy**2 / (xx * yy)


def pvalue(x, y, z, **options):
    return conditional_rv_test(x, y, given=z, rng=0, **options).pvalue


ESTIMATORS = [
    {"method": "complete"},
    {"method": "incomplete"},
    {"method": "schur"},
    {"method": "nearest"},
    {"method": "nearest", "n_pairs": 7, "standardize": False},
    {"method": "radius", "radius": 1.2},
    {"method": "radius", "radius": 4.0, "standardize": False},
]


def z_for(options, z):
    return None if "complete" in options["method"] else z


@pytest.mark.parametrize("options", ESTIMATORS)
def test_the_posters_formulas(options):
    x, y, z = sample(41)
    z = z_for(options, z * [1, 10, 0.1])
    expected = literal(x, y, z, **options)
    np.testing.assert_allclose(u_covariance(x, y, given=z, **options), expected, rtol=1e-9)
    expected = literal_rv(x, y, z, **options)
    assert conditional_rv(x, y, given=z, **options) == pytest.approx(expected, rel=1e-9)


def test_more_confounders_than_rows():
    x, y, z = sample(30, 100)
    expected = pytest.approx(literal_rv(x, y, z, method="nearest"), rel=1e-9)
    assert conditional_rv(x, y, given=z) == expected
    assert conditional_rv(x, y, given=np.c_[z, 1 - 2 * z[:, :9]]) == expected
    with pytest.raises(ValueError, match="Schur complement needs more rows"):
        conditional_rv(x, y, given=z, method="schur")
    with pytest.raises(ValueError, match=r"needs 500 rows and there are 30.*conditional_rv"):
        conditional_rv_test(x, y, given=z)


def test_the_wavelet_mapping_is_an_orthonormal_basis_of_the_wavelets():
    x, y, z = sample()

    def basis(column):
        u = 2 * (rankdata(column) - 1) / (len(column) - 1) - 1
        wavelets = (wavelet_system("linear", 1).weights @ splines(u, "linear", 1)).T
        return np.linalg.svd(wavelets - wavelets.mean(axis=0))[0][:, :4]

    expected = literal_rv(np.hstack([*map(basis, x.T)]), basis(y[:, 0]), z, method="nearest")
    assert conditional_rv(x, y[:, 0], given=z, level=1) == pytest.approx(expected, rel=1e-9)


def test_wavelets_find_dependence_without_correlation():
    x, y, z = rv_level.uncorrelated(1500, 1, np.random.default_rng(0))
    assert pvalue(x, y, z) > 0.05
    assert pvalue(x, y, z, level=0) == 0.001


def test_categories():
    x, y, _ = sample()
    codes = np.arange(60) * 7 % 11 % 3
    labels = np.array(["a", "b", "c"])[codes]
    within = [(i, j) for i, j in combinations(range(60), 2) if codes[i] == codes[j]]
    np.testing.assert_allclose(u_covariance(x, y, given=labels), over_pairs(x, y, within))
    np.testing.assert_allclose(u_covariance(labels, y), u_covariance(np.eye(3)[codes], y))


def test_mixed_frames_and_missing_rows():
    x, y, z = sample(200)
    kind, site = np.random.default_rng(1).choice(["p", "q", "r"], (2, 200))
    frame = pl.DataFrame({"x": x[:, 0], "kind": kind, "y": y[:, 0] + (kind == "p"), "site": site})
    frame = frame.with_columns(z=pl.Series([None, *z[1:, 0].tolist()]), up=z[:, 1] > 0)
    roles = {"x": ["x", "kind"], "y": "y", "given": ["z", "site", "up"]}
    result = conditional_rv_test(**roles, data=frame, rng=0)
    assert (result.n, result.n_dropped, result.n_pairs) == (199, 1, 398)
    assert result.pvalue < 0.05
    assert result.coefficient == conditional_rv(**roles, data=frame[1:])
    assert result.to_polars()["given"].item() == "z, site, up"
    assert "of (x, kind) and y given (z, site, up)" in repr(result)
    with pytest.raises(ValueError, match="z is missing in row 0"):
        conditional_rv(**roles, data=frame, nan_policy="raise")


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    table=arrays(float, st.tuples(st.integers(4, 30), st.just(5)), elements=st.integers(-3, 3)),
    kernel=st.sampled_from(["uniform", "triangular"]),
    level=st.sampled_from([None, 1]),
    data=st.data(),
)
def test_tied_data_in_any_order_and_units(table, kernel, level, data):
    x, y, z = np.split(table, [2, 3], axis=1)
    found = conditional_rv(x, y, given=z, kernel=kernel, level=level)
    assert 0 <= found <= 1
    order = data.draw(row_orders(len(table)))
    x, y, z = 0.3 * x[order] + 5, -7 * y[order], z[order] * [0.1, -1e4] + 3
    again = conditional_rv(y, x, given=z, kernel=kernel, level=level)
    assert again == pytest.approx(found, abs=1e-8)


@pytest.mark.parametrize(
    "change",
    [
        lambda v: v * 1e305,
        lambda v: v * 1e-300,
        lambda v: v.astype(np.int64) + 1_700_000_000_000_000_000,
        lambda v: v.astype(np.int16),
        lambda v: v.astype(np.float32),
        lambda v: v.astype(np.int64).astype("M8[s]"),
    ],
)
def test_types_offsets_and_scales(change):
    x, y, z = (np.rint(50 * part) for part in sample())
    changed = [change(part) for part in (x, y, z)]
    for part in changed:
        part.flags.writeable = False
    result, expected = (
        conditional_rv_test(a, b, given=c, rng=0) for a, b, c in (changed, (x, y, z))
    )
    assert result.coefficient == pytest.approx(expected.coefficient, rel=1e-9)
    assert result.pvalue == expected.pvalue


def test_a_covariance_that_overflows():
    with pytest.raises(ValueError, match="past 1e308"):
        u_covariance(*(1e200 * part for part in sample()[:2]))


@pytest.mark.parametrize("d", [3, 12])
def test_order_units_and_redundant_columns_change_nothing(d):
    x, y, z = sample(150, d)
    expected = conditional_rv_test(x, y, given=z, rng=0)
    redundant = np.c_[z, np.ones(150), -3 * z[:, 1], z[:, 0] + z[:, 2]]
    for a, b, c in [
        (y, x, z),
        (x[:, ::-1], y, z[:, ::-1] * (-3.0) ** np.arange(d)),
        (x, y, redundant),
    ]:
        result = conditional_rv_test(a, b, given=c, rng=0, workers=1)
        assert result.coefficient == pytest.approx(expected.coefficient, rel=1e-9)
        assert result.pvalue == expected.pvalue


def test_degenerate_variables():
    x, y, z = sample()
    for level in (None, 1):
        constant = conditional_rv_test(np.full(60, 0.1), y, given=z, level=level)
        assert (constant.coefficient, constant.statistic, constant.pvalue) == (0, 0, 1)
        assert pvalue(z @ [1, 2, 3], z[:, 0] ** 2, z, level=level) == 1
    assert conditional_rv(z @ [1, 2, 3], y, given=z, method="schur") == 0
    for method in ("nearest", "schur"):
        found = u_covariance(x, y, given=np.ones(60), method=method)
        np.testing.assert_allclose(found, u_covariance(x, y))
    assert pvalue(x, x, np.ones(60), n_resamples=100) == 1 / 101
    z[0, 0] = 1e12
    assert pvalue(x, x, z) < 0.01


@pytest.mark.parametrize("d", [1, 3])
def test_curves_without_noise_are_not_dependent(d):
    z = sample(400, d)[2]
    assert pvalue(np.sin(z[:, 0]), np.abs(z.sum(axis=1)), z) == 1


def test_a_shared_effect_that_the_regression_misses_is_refused():
    rng = np.random.default_rng(0)
    z, (e, f) = rng.random((2000, 2)), 0.3 * rng.standard_normal((2, 2000))
    patches = rng.standard_normal((20, 20))[*(20 * z.T).astype(int)]
    with pytest.raises(ValueError, match="regression cannot follow"):
        pvalue(patches + e, patches + f, z)
    assert pvalue(patches + e, e + f, z) == 0.001


def test_equal_pairs_are_not_listed():
    u, z = np.random.default_rng(0).standard_normal(50_000), np.arange(50_000) % 2
    expected = (u[::2].var(ddof=1) + u[1::2].var(ddof=1)) / 2
    assert u_covariance(u, u, given=z).item() == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_pairs": 0}, "n_pairs must be from 1"),
        ({"n_pairs": 10**9}, "n_pairs must be from 1"),
        ({"n_pairs": 1771}, "60 complete rows make 1,770 pairs"),
        ({"n_pairs": 5, "radius": 1}, "give only one"),
        ({"radius": -1}, "radius must be at least 0"),
        ({"radius": 1e-9}, "no two rows of given"),
        ({"method": "radius"}, "needs a radius"),
        ({"method": "nearest", "radius": 1}, "radius has no part"),
        ({"method": "schur", "kernel": "triangular"}, "kernel has no part"),
        ({"method": "complete"}, "does not condition"),
        ({"method": "schur", "given": None}, "needs given"),
        ({"n_pairs": 5, "given": None}, "n_pairs has no part.*pass given"),
        ({"norm": "cosine"}, "norm must be one of"),
        ({"level": 6}, "level must be from 0 to 5"),
        ({"given": np.full(60, np.inf)}, "given is infinite"),
        ({"given": np.ones(59)}, "given has 59"),
    ],
)
def test_refusals(options, message):
    x, y, z = sample()
    with pytest.raises(ValueError, match=message):
        conditional_rv(x, y, **{"given": z} | options)


def test_limits_of_the_test():
    x, y, z = sample()
    with pytest.raises(ValueError, match=r"y makes 192 components.*limit at 60 rows is 128"):
        pvalue(x, y, z, level=5)
    with pytest.raises(TypeError, match="use independence_test"):
        pvalue(x, y, None)


@pytest.mark.parametrize("d", [2, 12])
def test_another_device(d):
    x, y, z = sample(120, d)
    z[60:] = z[:60]
    device = array_api_strict.Device("device1")
    a, b, c = (array_api_strict.asarray(part, device=device) for part in (x, y, z))
    for options in [
        *ESTIMATORS,
        {"method": "nearest", "norm": "chebyshev", "kernel": "triangular"},
    ]:
        found = u_covariance(a, b, given=z_for(options, c), **options)
        np.testing.assert_allclose(found, u_covariance(x, y, given=z_for(options, z), **options))
    assert pvalue(a[:, 0], b[:, 0], c, level=0) == pvalue(x[:, 0], y[:, 0], z, level=0)


@pytest.mark.parametrize(
    ("table", "case", "d", "n"),
    [
        ("hard", "strong products", 10, 100),
        ("hard", "shared spread", 1, 100),
        ("hard", "rare events", 1, 100),
    ],
)
def test_level(table, case, d, n):
    # Two and a half standard errors above 0.05.
    rejected = rv_level.rejections(rv_level.TABLES[table][case], d, n, 120)
    assert len(rejected) == 120
    assert np.mean(rejected) <= 0.1


def test_a_sorted_table_has_the_same_null():
    x, y, z = (part[:, 0] for part in sample(20_000, 1))
    y = y > 1
    means = [
        conditional_rv_test(x[rows], y[rows], given=z[rows], rng=0).null_distribution.mean()
        for rows in (slice(None), np.lexsort([x, y]))
    ]
    assert means[1] == pytest.approx(means[0], rel=0.25)


def test_power():
    assert sum(rv_level.rejections(rv_level.TABLES["power"]["correlation 0.3"], 3, 300, 20)) >= 16


def test_strong_products_of_ten_confounders_leave_no_shared_error():
    case = rv_level.TABLES["hard"]["strong products"]
    assert np.mean(rv_level.rejections(case, 10, 200, 300)) <= 0.075
