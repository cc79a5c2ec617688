"""Checks of options. Each returns the value in the type that the core takes."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import TypeAlias, TypeVar

import numpy as np

from .._core.messages import Message, Option

Choice = TypeVar("Choice")
Seed: TypeAlias = (
    int | np.integer | np.random.Generator | np.random.BitGenerator | np.random.SeedSequence | None
)

MOST_RESAMPLES = 10**8  # 800 MB of statistics
DEFAULT_RESAMPLES = 999


def must_be(option: str, requirement: str) -> Message:
    return Message(Option(option), f" must be {requirement}")


def one_of(name: str, value: Choice, choices: Sequence[object]) -> Choice:
    if not isinstance(value, str | None) or value not in choices:
        raise ValueError(must_be(name, f"one of {', '.join(map(repr, choices))}, not {value!r}"))
    return value


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool):
        raise TypeError(must_be(name, f"True or False, not {value!r}"))
    return bool(value)


def whole_number(name: str, value: object, low: int, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(must_be(name, f"a whole number, not {value!r}"))
    if not low <= int(value) <= high:
        allowed = f"from {low} to {high:,}" if high < math.inf else f"at least {low}"
        raise ValueError(must_be(name, f"{allowed}, not {value}"))
    return int(value)


def real_number(
    name: str, value: object, low: float, high: float = math.inf, *, closed: bool = False
) -> float:
    """A finite number strictly between the limits or, if `closed`, perhaps at one."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(must_be(name, f"a number, not {value!r}"))
    number = float(value)
    if not math.isfinite(number) or not (low <= number <= high if closed else low < number < high):
        above, below = ("at least", "at most") if closed else ("above", "below")
        upper = f"{below} {high:g}" if high < math.inf else "finite"
        raise ValueError(must_be(name, f"{above} {low:g} and {upper}, not {value}"))
    return number


def resamples(n_resamples: object) -> int:
    return whole_number("n_resamples", n_resamples, 1, MOST_RESAMPLES)


def seed_from(rng: Seed) -> int:
    """A number that repeats the run when passed as `rng`, and that R's doubles hold exactly."""
    if isinstance(rng, int | np.integer):
        return whole_number("rng", rng, 0)
    try:
        return int(np.random.default_rng(rng).integers(2**53))
    except (TypeError, ValueError) as error:
        raise TypeError(f"rng must be a whole number, a Generator or None, not {rng!r}") from error
