"""The options of `discover` that choose and configure its test."""

import math
from collections.abc import Callable, Mapping
from typing import Literal, TypeAlias, cast

from ..._core.messages import Message, Option
from ..._inputs.options import DEFAULT_RESAMPLES, one_of
from ..independence.options import MOST_RESAMPLES, checked_resamples
from ..wit.options import Regression, check_regression
from .tests import HasPvalue

TestName: TypeAlias = Literal["independence_test", "wit"]
TestFunction: TypeAlias = Callable[..., float | HasPvalue]

WIT_OPTIONS = ("regression", "level", "kappa", "wavelet", "scaling")
# By default, the smallest possible p-value is at most this share of alpha.
RESOLUTION = 0.1


def refuse_with_function(**options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise ValueError(
                f"{name} does not apply when test is a function; if the function takes it, pass "
                f"test_options={{{name!r}: ...}}"
            )


def check_test_options(
    test: TestName, options: Mapping[str, object], max_depth: int | None
) -> None:
    if test != "wit":
        if options:
            raise ValueError('independence_test has no test_options; they are for test="wit"')
        return
    for name in options:
        one_of("each of test_options", name, WIT_OPTIONS)
    if (options.get("regression") is None) != (max_depth == 0):
        raise ValueError(
            "with max_depth=0 nothing is regressed; leave regression out of test_options"
            if max_depth == 0
            else 'test="wit" needs max_depth=0, or a regression, as in test_options='
            '{"regression": "spline"}; the default test needs no such choice'
        )
    check_regression(cast(Regression | None, options.get("regression")), max_depth != 0)


def resamples_for(n_resamples: int | None, alpha: float) -> int:
    """Enough permutations for a p-value to fall below `alpha`."""
    if n_resamples is None:
        wanted = math.ceil(min(1 / RESOLUTION / alpha - 1, MOST_RESAMPLES))
        n_resamples = max(DEFAULT_RESAMPLES, wanted)
    n_resamples = checked_resamples(n_resamples)
    if 1 / (1 + n_resamples) > alpha:
        raise ValueError(
            Message(
                f"{n_resamples:,} permutations give no p-value as small as alpha = {alpha:g}, so "
                "every edge would go; raise ",
                Option("alpha"),
                ", or ",
                Option("n_resamples"),
                f" (up to {MOST_RESAMPLES:,})",
            )
        )
    return n_resamples
