"""The power and sample-size helper."""

from dataclasses import replace

import numpy as np
import pytest

import mwmc
from tests.samples import dependent


def parabola(n, rng):
    return dependent(n, 0.3, rng)


def test_a_pilot_predicts_what_its_simulator_gives():
    options = {"n": [150, 30, 400], "n_simulations": 100, "rng": 0}
    truth = mwmc.power(simulate=parabola, **options)
    assert truth.to_polars()["n"].to_list() == [30, 150, 400]
    assert truth.power[0] < 0.4 < 0.8 < truth.power[1]
    np.testing.assert_allclose(
        mwmc.power(*parabola(3000, 1), **options).power, truth.power, atol=0.2
    )


def test_a_pilot_of_noise_promises_no_power_at_any_size():
    assert mwmc.power(*dependent(100, 0), n=2000, n_simulations=60, rng=0).power[0] < 0.15


def test_pilots_of_categories_and_of_vectors():
    cars, options = mwmc.datasets.auto_mpg(), {"n_simulations": 10, "rng": 0}
    origins = np.array(["", "US", "Europe", "Japan"])[cars["origin"]]
    assert mwmc.power(origins, cars["mpg"], n=500, **options).power[0] == 1
    assert mwmc.power(["weight", "origin"], "mpg", data=cars, n=50, **options).power[0] == 1
    with pytest.raises(ValueError, match="only be subsampled"):
        mwmc.power(["weight", "origin"], "mpg", data=cars, n=500)


def test_a_simulator_may_return_confounders():
    def confounded(n, rng):
        z = rng.normal(size=n)
        return z + rng.normal(size=n), z + rng.normal(size=n), z

    assert mwmc.power(simulate=confounded, n=200, n_simulations=10, rng=0).power[0] <= 0.3


def test_the_sample_size_is_read_off_the_curve():
    curve = mwmc.power(simulate=parabola, n=[100, 400], n_simulations=1)
    curve = replace(curve, power=np.array([0.7, 0.9]))
    assert [curve.sample_size(p) for p in (0.5, 0.8, 0.95)] == [100, 225, None]
    assert "about n = 225" in str(curve)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 50}, "either a pilot"),
        ({"n": 50, "simulate": parabola, "x": [1], "y": [1]}, "either a pilot"),
        ({"n": 50, "simulate": lambda n, rng: parabola(9, rng)}, "returned 9"),
        ({"n": [], "simulate": parabola}, "n is empty"),
        ({"n": 50, "simulate": lambda n, rng: rng.random(n)}, "must return"),
        ({"n": 50, "simulate": parabola, "alpha": 1e-4}, "alpha"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mwmc.power(**arguments)
