"""R functions in the places where the package takes a Python callable."""

import threading
from collections.abc import Callable
from typing import TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from ._columns import Encoded, as_variable, received
from ._wire import dumps, loads, texts

Callback: TypeAlias = Callable[[bytearray], bytes | bytearray]
Function: TypeAlias = Callable[..., object]


class StoppedInRError(Exception):
    """The R function failed. R holds the condition, and signals it again once Python returns."""


def from_r(option: str, callback: Callback) -> object:
    """The Python value of an option that was given an R function."""
    if option not in _ADAPTERS:
        raise TypeError(f"{option} cannot be a function")
    thread_of_r = threading.get_ident()

    def function(*arguments: object) -> object:
        if threading.get_ident() != thread_of_r:
            raise ValueError(
                f"{option} cannot be an R function at this size, where the work goes to threads "
                "and R runs in one; pass as test a function that calls wit_test"
            )
        answer = loads(callback(bytearray(dumps(arguments))))
        if answer is None:
            raise StoppedInRError
        return answer

    return _ADAPTERS[option](function)


def _simulator(function: Function) -> object:
    def simulate(n: int, rng: np.random.Generator) -> list[object]:
        drawn = cast(Encoded, function(n, int(rng.integers(2**31))))  # a seed for R's generator
        return [as_variable(part) for part in received(drawn["header"], drawn["vectors"]).values()]

    return simulate


def _test(function: Function) -> object:
    def test(x: str, y: str, given: list[str] | None, data: object) -> float:
        pvalue = function(x, y, texts(given) if given else None)  # R has the data already
        return float(np.asarray(pvalue)[0])

    test.__name__ = "an R function"
    return test


class RFunction:
    """A regressor that leaves the fit to `predict`, so that the fitted model stays in R."""

    def __init__(self, function: Function) -> None:
        self._function = function

    def fit(self, features: NDArray[np.float64], target: NDArray[np.float64]) -> None:
        self._training = features, target

    def predict(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(self._function(*self._training, features))


_ADAPTERS: dict[str, Callable[[Function], object]] = {
    "simulate": _simulator,
    "regression": RFunction,
    "test": _test,
}
