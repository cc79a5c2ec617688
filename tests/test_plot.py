"""Figures of tests."""

import io
import sys

import numpy as np
import pandas as pd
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


def test_the_legend_counts_each_box_and_the_curve_follows_the_mean():
    result = mwmc.independence_test(*dependent(2000, 1), rng=0)
    ax = mwmc.plot.scatter(result)
    curve, first = (text.get_text() for text in ax.get_legend().texts[:2])
    assert curve == "mean y"
    assert first.startswith(f"1: {result.regions['observed'][0]} rows where independence predicts")
    x, y = ax.lines[0].get_data()
    np.testing.assert_allclose(y[np.abs(x) < 2], x[np.abs(x) < 2] ** 2, atol=0.2)


def test_the_summary_shows_the_sentence_the_intervals_and_the_components():
    result = mwmc.independence_test(*dependent(300, 1), rng=0)
    figure = mwmc.plot.summary(result)
    _, effects, components = figure.axes
    assert figure.get_suptitle().split() == result.sentence.split()
    assert list(effects.lines[0].get_xdata()) == [result.strength.low, result.strength.high]
    assert [bar.get_width() for bar in components.patches] == result.components["share"].to_list()


def test_wits_summary_shows_the_levels_and_every_resample():
    result = mwmc.wit(*dependent(100, 0), rng=0)
    _, levels, null = mwmc.plot.summary(result).axes
    np.testing.assert_array_equal(levels.images[0].get_array(), result.level_coefficients.T)
    assert sum(bar.get_height() for bar in null.patches) == 999


def test_many_rows_become_a_density():
    x, y = dependent(30_000)
    result = mwmc.wit(x, y)
    assert mwmc.plot.scatter(result).get_title() == "5,000 of 30,000 rows"
    for ax in (mwmc.plot.scatter(result, x, y), mwmc.plot.scatter(mwmc.independence_test(x, y))):
        assert ax.collections[0].get_array().sum() == 30_000


def test_other_values_than_those_tested_are_not_drawn():
    data = dict(zip("ab", dependent(100), strict=True))
    result = mwmc.wit(pl.col("a").exp(), "b", data=data)
    mwmc.plot.scatter(result, pl.col("a").exp(), data=data)
    with pytest.raises(ValueError, match="does not hold the values"):
        mwmc.plot.scatter(result, data=data)


def test_long_labels_go_up_the_side_in_their_declared_order():
    levels = [f"a department with a long name {k}" for k in range(30, 0, -1)]
    x = pd.Series(pd.Categorical(levels[::-1] * 5, levels))
    ax = mwmc.plot.scatter(mwmc.independence_test(x, np.arange(150.0) % 30))
    assert [label.get_text() for label in ax.get_yticklabels()] == levels
    np.testing.assert_allclose(ax.lines[0].get_xdata(), np.arange(30)[::-1])


def test_a_binary_outcome_is_drawn_as_shares():
    x, y = np.repeat([["a", "b"], ["no", "yes"]], [40, 40], axis=1)
    y[:10] = "yes"
    ax = mwmc.plot.scatter(mwmc.independence_test(x, y))
    np.testing.assert_allclose(ax.lines[0].get_ydata(), [0.25, 1])


def test_names_stay_text_and_dates_stay_dates():
    days = np.datetime64("2020-01-01") + np.arange(60)
    data = {r"$\nope{$": ["$a^$"] * 30 + ["b"] * 30, "day": days}
    figure = mwmc.plot.summary(mwmc.independence_test(*data, data=data), data=data)
    figure.savefig(io.BytesIO(), format="png")  # mathtext would fail to parse these
    assert figure.axes[0].collections[0].get_offsets()[0, 1] == dates.date2num(days[0])


def test_adjusted_means_differ_by_the_slope():
    z, e, f = np.random.default_rng(0).normal(size=(3, 300))
    result = mwmc.independence_test(z + e > 0, (z + e > 0) + z + f, given=z)
    low, high = mwmc.plot.scatter(result).lines[0].get_ydata()
    assert high - low == pytest.approx(result.slope.estimate)


def test_a_conditional_plot_is_of_the_adjusted_data():
    z, e, f = np.random.default_rng(0).normal(size=(3, 300))
    result = mwmc.independence_test("a", "b", given="z", data={"a": z + e, "b": z + f, "z": z})
    ax = mwmc.plot.scatter(result)
    assert (ax.get_title(), ax.get_xlabel()) == ("300 rows, given z", "a, adjusted")
    assert np.corrcoef(ax.collections[0].get_offsets()[:, 0], e)[0, 1] > 0.98
    with pytest.raises(ValueError, match="no null distribution"):
        mwmc.plot.null(result)


def test_without_matplotlib_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="plot extra"):
        mwmc.plot.null(mwmc.wit(*dependent(20)))
