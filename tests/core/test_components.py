"""The table of component statistics, and the rules that combine their p-values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import false_discovery_control, hmean

import mwmc
from mwmc._core import combination, components
from mwmc._core.arrays import namespace, to_host
from mwmc._core.components import Component, Transform, evaluate, weighted_components
from tests.samples import on_strict_device, recorded_components


def fast_wave(u):
    """15 full waves, which is more than any standard transform follows."""
    return [namespace(u).sin(15 * np.pi * u)]


def test_one_entry_adds_a_statistic_to_every_test(monkeypatch):
    rng, u = np.random.default_rng(0), np.linspace(-1, 1, 640)
    x, y = np.exp(u), 0.35 * fast_wave(u)[0] + rng.normal(size=640)
    categories = np.where(y > 0.5, "high", np.where(y < -0.5, "low", "middle"))
    vector = np.column_stack([x, rng.normal(size=640)])
    z = rng.normal(size=640)

    def pvalues():
        tested = [(x, y), (y, x), (x, categories), (vector, y)]
        screened = [{"a": x, "b": y}, {"a": y, "b": x}, {"a": x, "b": categories}]
        return [
            *(mwmc.independence_test(*pair, rng=0).pvalue for pair in tested),
            *(mwmc.independence_test(*pair, given=z).pvalue for pair in tested),
            *(mwmc.screen(table)["pvalue"].item() for table in screened),
        ]

    assert min(pvalues()) > 0.05
    entry = Component("fast wave", fast_wave, Transform.LINE, omnibus=1, screen=1, conditional=2)
    monkeypatch.setattr(components, "COMPONENTS", (*components.COMPONENTS, entry))
    assert max(pvalues()) < 0.01


def test_the_omnibus_test_computes_every_entry_with_a_weight(monkeypatch):
    x, y, z = np.random.default_rng(0).normal(size=(3, 60, 2))
    found = recorded_components(monkeypatch, x, y, strata=z[:, 0] > 0)
    found |= recorded_components(monkeypatch, x[:, 0], y[:, 0])
    assert set(found) >= {(entry.x, entry.y) for entry in components.COMPONENTS if entry.omnibus}


def test_conditional_entries_are_functions_of_ranks_on_any_device():
    u = np.linspace(-1, 1, 50)
    for entry, _ in weighted_components("conditional"):
        if entry.x in components.PRODUCTS_OF_TRENDS:
            continue
        values = to_host(evaluate(entry.x, on_strict_device(u)))
        assert values == pytest.approx(evaluate(entry.x, u))
        assert np.linalg.matrix_rank(np.vstack([np.ones(50), values])) == 1 + len(values)


@pytest.mark.parametrize(
    ("transform", "weights", "error"),
    [
        ("line", {"omnibus": 1}, TypeError),
        (Transform.KERNEL, {"screen": 1}, ValueError),
        (Transform.CATEGORIES, {"conditional": 1}, ValueError),
        (Transform.CATEGORIES, {"omnibus": 1}, ValueError),
    ],
)
def test_an_entry_that_a_test_could_only_skip_is_refused(transform, weights, error):
    with pytest.raises(error, match="new"):
        Component("new", transform, Transform.LINE, **weights)


@given(arrays(float, st.integers(1, 6), elements=st.floats(1e-30, 1)), st.floats(0.1, 9))
def test_equal_weights_give_the_textbook_rules(p, weight):
    m, weights = len(p), np.full(len(p), weight)
    harmonic = combination.harmonic_mean_statistic(1 / p, weights)
    assert harmonic == pytest.approx(-np.log(hmean(p)), abs=1e-12)
    assert combination.simes(p, weights) == pytest.approx(
        false_discovery_control(p).min(), rel=1e-9, abs=0
    )
    bonferroni = np.min(np.log(p) + combination.bonferroni_penalties(weights / weights.sum()))
    assert np.exp(bonferroni) == pytest.approx(m * p.min(), rel=1e-9, abs=0)
    sidak = p.min() * np.sum((1 - p.min()) ** np.arange(m))  # 1 - (1 - p)^m, without cancellation
    assert np.exp(combination.sidak(bonferroni, 1 / m)) == pytest.approx(sidak, rel=1e-9, abs=0)


def test_weights_favour_their_statistics():
    p, weights = np.array([0.02, 0.3]), np.array([4.0, 1.0])
    assert combination.simes(p, weights) == pytest.approx(0.025)
    harmonic = combination.harmonic_mean_statistic(1 / p, weights)
    assert np.exp(-harmonic) == pytest.approx(hmean(p, weights=weights))
