"""A result in words that could go into a paper."""

from dataclasses import replace
from math import floor, log10

from ..._core.arrays import namespace
from ..._core.effects.intervals import Estimate
from ..._inputs.columns import Column
from ..display import in_order, is_time
from ..effects import Effects
from ..results import listed
from ..study import Study


def with_interval(size: Estimate, fewest_decimals: int = 0, between: str = " (95% CI ") -> str:
    """As "3.2 (95% CI 2.2 to 4.1)": to the second digit of the interval's width."""
    width, largest = size.high - size.low, max(-size.low, size.high)
    decimals = 1 - floor(log10(width / 1.5)) if 1e-5 * largest < width < 1e9 else None
    if fewest_decimals:
        style = f"z.{min(max((decimals or 0) - 1, fewest_decimals), 4)}f"
    else:
        if decimals is not None and 0 < min(abs(size.low), abs(size.high)) < 10.0**-decimals / 2:
            decimals += 1  # to show on which side of 0 that end is
        style = "z.4g" if decimals is None or decimals > 6 else f"z,.{max(decimals, 0)}f"
    ends = f"{size.low:{style}} to {size.high:{style}}"
    return f"{size.estimate:{style}}{between}{ends}" + ")" * ("(" in between)


def sizes_in_words(effects: Effects, between: str = " (95% CI ") -> dict[str, str]:
    """Each effect size that there is, by its name."""
    return {
        name: with_interval(size, 0 if name == "slope" else 2, between)
        for name, size in vars(effects).items()
        if size
    }


def slope_in_words(slope: Estimate, x: Column, y: Column) -> str:
    """As "weight is higher by 3.2 (95% CI 2.2 to 4.1) where quit is yes than where it is no"."""
    x, y = _labelled(x), _labelled(y)
    subject = f"the share of {y.name} = {y.labels[1]}" if len(y.labels) == 2 else y.name
    unit = " days" if is_time(y) else " steps" * (len(y.labels) > 2)
    way = "higher" if slope.estimate >= 0 else "lower"
    if way == "lower":
        slope = Estimate(-slope.estimate, -slope.high, -slope.low)
    size = with_interval(slope, between=f"{unit} (95% CI ")
    if len(x.labels) == 2:
        change = f"where {x.name} is {x.labels[1]} than where it is {x.labels[0]}"
    else:
        change = f"for each {'day' if is_time(x) else 'step' if x.labels else 'unit'} of {x.name}"
    return f"{subject} is {way} by {size} {change}"


def _labelled(column: Column) -> Column:
    """With its categories in order. Zeros and ones are two categories."""
    if column.labels or is_time(column) or column.origin:
        return in_order(column)
    ones = (column.values == 0) | (column.values == 1)
    return replace(column, labels=("0", "1")) if bool(namespace(ones).all(ones)) else column


def mainly(study: Study, effects: Effects, known: str) -> str:
    """The kind of dependence with most evidence, as a clause. `known` names the confounders."""
    y, slope = listed(tuple(column.name for column in study.y)), effects.slope
    kind = next(iter(study.components), None)
    if kind == "trend" and slope and slope.low * slope.high > 0:
        return f": on average, {slope_in_words(slope, study.x[0], study.y[0])}"
    x, response = in_order(study.x[0]), study.y[0]
    by_group = len(study.x + study.y) == 2 and x.kind == "nominal" and not response.labels
    if kind == "trend" and by_group and isinstance(response.origin, int | float):
        means = study.group_means(response, x)[1] + response.origin
        high, low = (f"{x.labels[k]} ({means[k]:.4g})" for k in (means.argmax(), means.argmin()))
        return (
            f": on average, {y} is highest where {x.name} is {high}, and lowest where it is {low}"
        )
    measured = all(column.kind != "nominal" for column in study.y)
    clauses = {
        "trend": ", mainly by a trend"
        if effects.trend
        else f", mainly in the mean of {y}" * measured,
        "curve": ", mainly along a curve",
        "varying trend": f", mainly by a trend that varies with {known}",
        "spread": f", mainly in the spread of {y}",
        "shape": f", mainly in the shape of the distribution of {y}",
    }
    return clauses[kind] if kind else ""
