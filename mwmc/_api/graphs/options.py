"""The options of `discover` that choose its search, and choose and configure its test."""

import math
from collections.abc import Callable, Mapping
from typing import Literal, TypeAlias, cast, get_args

from ..._core.messages import Message, Option
from ..._inputs.options import DEFAULT_RESAMPLES, one_of
from ..independence.options import MOST_RESAMPLES, checked_resamples
from ..wit.options import Regression, check_regression
from .tests import HasPvalue

Method: TypeAlias = Literal["order", "pc"]
TestName: TypeAlias = Literal["independence_test", "wit"]
TestFunction: TypeAlias = Callable[..., float | HasPvalue]

WIT_OPTIONS = ("regression", "level", "kappa", "wavelet", "scaling")
# By default, the smallest possible p-value is at most this share of alpha.
RESOLUTION = 0.1


def checked_method(method: Method | None, test: object, max_depth: int | None) -> Method:
    """A depth and another test are options of the PC algorithm, and so select it."""
    for_pc = test != "independence_test" or max_depth is not None
    if one_of("method", method, (None, *get_args(Method))) == "order" and for_pc:
        raise ValueError(
            Message(
                Option("max_depth") if max_depth is not None else "another test",
                " applies only to ",
                Option("method", "pc"),
            )
        )
    return method or ("pc" if for_pc else "order")


def refuse_without_default(test: object, **options: object) -> None:
    for name, value in options.items():
        if value and test != "independence_test":
            raise ValueError(f'{name} needs the default test, "independence_test"')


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


def resamples_for(n_resamples: int | None, alpha: float, test: TestName) -> int:
    """Enough permutations for a p-value to fall below `alpha`. Only `wit`'s has a floor."""
    if test != "wit":
        return checked_resamples(DEFAULT_RESAMPLES if n_resamples is None else n_resamples)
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
