"""Figures of tests."""

import io
import sys

import numpy as np
import polars as pl
import pytest
from matplotlib import dates, pyplot

import mwmc
from tests.samples import dependent


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def test_the_first_box_is_the_strongest_region():
    result = mwmc.independence_test(*dependent(300, 1), rng=0)
    ax, top = mwmc.plot.scatter(result), result.regions.row(0, named=True)
    corners = [top[end] for end in ("x_low", "y_low", "x_high", "y_high")]
    assert ax.patches[0].get_bbox().extents.tolist() == pytest.approx(corners)
    assert len(ax.collections[0].get_offsets()) == 300


@pytest.mark.parametrize("test", [mwmc.wit, mwmc.independence_test])
def test_the_summary_shows_the_levels_and_every_resample(test):
    result = test(*dependent(100, 0), rng=0)
    _, levels, null = mwmc.plot.summary(result).axes
    np.testing.assert_array_equal(levels.images[0].get_array(), result.level_coefficients.T)
    assert sum(bar.get_height() for bar in null.patches) == 999


def test_many_rows_become_a_density():
    x, y = dependent(100_000)
    result = mwmc.independence_test(x, y)
    assert mwmc.plot.scatter(result).get_title() == "5,000 of 100,000 rows"
    assert mwmc.plot.scatter(result, x, y).collections[0].get_array().sum() == 100_000


def test_other_values_than_those_tested_are_not_drawn():
    data = dict(zip("ab", dependent(100), strict=True))
    result = mwmc.independence_test(pl.col("a").exp(), "b", data=data)
    mwmc.plot.scatter(result, pl.col("a").exp(), data=data)
    with pytest.raises(ValueError, match="does not hold the values"):
        mwmc.plot.scatter(result, data=data)


def test_names_stay_text_and_dates_stay_dates():
    days = np.datetime64("2020-01-01") + np.arange(60)
    data = {r"$\nope{$": ["$a^$"] * 30 + ["b"] * 30, "day": days}
    figure = mwmc.plot.summary(mwmc.independence_test(*data, data=data), data=data)
    figure.savefig(io.BytesIO(), format="png")  # mathtext would fail to parse these
    assert figure.axes[0].collections[0].get_offsets()[0, 1] == dates.date2num(days[0])


def test_the_regression_test_has_only_a_scatter():
    x, y = dependent(200)
    result = mwmc.independence_test(x, y, given=np.sin(np.arange(200)))
    assert len(mwmc.plot.summary(result).axes) == 1
    with pytest.raises(ValueError, match="no null distribution"):
        mwmc.plot.null(result)


def test_without_matplotlib_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="plot extra"):
        mwmc.plot.null(mwmc.wit(*dependent(20)))
