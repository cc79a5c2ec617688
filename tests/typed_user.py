"""A user's script. scripts/test-installs runs it, and `mypy --strict` on it, against the wheel."""

from typing import assert_type

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from numpy.typing import NDArray

import mwmc

cars = mwmc.datasets.auto_mpg()
x, y = np.random.default_rng(0).normal(size=(2, 50))

result = mwmc.independence_test("mpg", [pl.col("weight").log(), "origin"], data=cars.lazy(), rng=0)
assert_type(result.pvalue, float)
assert_type(result.regions, pl.DataFrame)
assert_type(mwmc.plot.summary(result), Figure)
assert_type(mwmc.coefficient(x, [1.0, 2.0] * 25, wavelet="haar"), float)
assert_type(mwmc.wit(cars["mpg"], pl.col("weight"), data=cars).strongest, mwmc.WaveletPair | None)
assert_type(mwmc.bounds.required_level(0.1, kappa=0.05, lipschitz=1), int)
assert_type(mwmc.u_covariance(cars.select("mpg", "weight"), cars["origin"]), NDArray[np.float64])
assert_type(mwmc.conditional_rv_test("mpg", "origin", given="weight", data=cars).pvalue, float)
assert_type(mwmc.power(x, y, n=[20], n_simulations=2).sample_size(), int | None)
assert_type(mwmc.screen(cars, target="mpg"), pl.DataFrame)
assert_type(mwmc.discover(cars, max_depth=0).edges, pl.DataFrame)
