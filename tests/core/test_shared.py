"""Groups, linear algebra and bases, against NumPy's own answers, on the host and on a device."""

import array_api_strict
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from mwmc._core import groups, linalg
from mwmc._core.arrays import to_host
from mwmc._core.bases.hats import orthonormal_hats
from mwmc._core.bases.scaling import robustly_standardised
from mwmc._core.bases.wavelets import splines

DEVICE = array_api_strict.Device("device1")
PLACES = pytest.mark.parametrize(
    "place", [np.asarray, lambda a: array_api_strict.asarray(a, device=DEVICE)], ids=["cpu", "gpu"]
)
matrices = arrays(
    float,
    array_shapes(min_dims=2, max_dims=2, max_side=9),
    elements=st.integers(-2, 2),
    fill=st.nothing(),
)


@PLACES
@given(matrices)
def test_groups_are_the_distinct_rows(place, columns):
    found = groups.Groups.of([place(column) for column in columns])
    distinct, codes, sizes = np.unique(columns, axis=1, return_inverse=True, return_counts=True)
    assert to_host(found.codes).tolist() == codes.tolist()
    assert to_host(found.sizes).tolist() == sizes.tolist()
    assert np.array_equal(columns[:, to_host(found.representatives)], distinct)
    values = np.arange(float(len(codes))) ** 2
    means, deviations = map(to_host, found.means_and_deviations(place(values)))
    assert to_host(found.sums(place(values))) == pytest.approx(np.bincount(codes, values))
    assert means == pytest.approx(np.bincount(codes, values) / sizes)
    assert means[codes] + deviations == pytest.approx(values)


def test_groups_are_numbered_by_frequency_and_then_by_the_tiebreak():
    sizes = np.array([2, 5, 2, 3])
    assert groups.by_frequency(sizes).tolist() == [2, 0, 3, 1]
    assert groups.by_frequency(sizes, np.array([9, 0, 1, 0])).tolist() == [3, 0, 2, 1]


@PLACES
@given(matrices)
def test_independent_rows_are_those_that_raise_the_rank(place, rows):
    with_constant = np.vstack([np.ones(rows.shape[1]), rows])
    ranks = [np.linalg.matrix_rank(with_constant[: k + 1]) for k in range(len(with_constant))]
    assert linalg.independent_rows(place(rows)).tolist() == np.flatnonzero(np.diff(ranks)).tolist()


def test_a_shared_outlier_does_not_make_rows_collinear():
    rows = np.random.default_rng(0).normal(size=(2, 50))
    rows[:, 0] = 1e12
    assert linalg.independent_rows(rows).tolist() == [0, 1]


@PLACES
@given(arrays(float, st.integers(2, 40), elements=st.integers(-8, 8)), st.integers(0, 2))
def test_hats_are_an_orthonormal_basis_of_the_splines_whatever_the_sign(place, eighths, level):
    u = eighths / 8
    basis, of_reflection = (to_host(orthonormal_hats(place(v), level)) for v in (u, -u))
    hats = splines(u, "linear", level)
    gram, hats = basis @ basis.T / len(u), hats - hats.mean(axis=1, keepdims=True)
    assert gram == pytest.approx(np.diag(gram.diagonal().round()), abs=1e-4)
    assert hats @ basis.T @ basis / len(u) == pytest.approx(hats, abs=1e-4)
    assert np.abs(of_reflection) == pytest.approx(np.abs(basis), abs=1e-4)


@pytest.mark.parametrize(
    ("column", "median", "scale"),
    [([1, 2, 3, 4, 1e12], 3, 2), ([0] * 7 + [5], 0, 5), ([7, 7, 7, 7], 7, 0)],
    ids=["outlier", "tied quartiles", "constant"],
)
def test_robust_standardising(column, median, scale):
    scores, found = robustly_standardised(np.array(column, dtype=float))
    assert found == scale
    assert scores == pytest.approx((np.array(column) - median) / (scale or 1))
