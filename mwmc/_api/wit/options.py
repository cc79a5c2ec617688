"""The checks of the options of `wit` and `coefficient`."""

from typing import Literal, Protocol, TypeAlias, get_args, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..._core.bases.scaling import Scaling
from ..._core.bases.wavelets import FAMILIES, Wavelet
from ..._core.wit import WaveletMapping
from ..._inputs.options import one_of, real_number, whole_number

# 513 splines a variable. Time grows as 4^level, and the paper finds no gain past level 2.
HIGHEST_LEVEL = 8


@runtime_checkable
class Regressor(Protocol):
    """Anything with scikit-learn's `fit` and `predict`. It is copied, never changed."""

    def fit(self, features: NDArray[np.float64], target: NDArray[np.float64], /) -> object: ...

    def predict(self, features: NDArray[np.float64], /) -> ArrayLike: ...


Regression: TypeAlias = Literal["linear", "spline"] | Regressor


def check_regression(regression: Regression | None, conditional: bool) -> None:
    if regression is None and conditional:
        raise ValueError(
            'wit with given needs regression="linear", "spline" or a regressor, and a wrong one '
            "gives wrong p-values; independence_test(x, y, given=...) needs no such choice"
        )
    if regression is not None and not conditional:
        raise ValueError("regression needs the confounders, as given")
    if isinstance(regression, type):
        raise TypeError(f"regression must be an instance, such as {regression.__name__}()")
    if regression is not None and not isinstance(regression, Regressor):
        one_of("regression", regression, ("linear", "spline"))


def wavelet_mapping(level: int, kappa: float, wavelet: Wavelet, scaling: Scaling) -> WaveletMapping:
    one_of("scaling", scaling, get_args(Scaling))
    return WaveletMapping(
        one_of("wavelet", wavelet, tuple(FAMILIES)),
        whole_number("level", level, 0, HIGHEST_LEVEL),
        real_number("kappa", kappa, 0, closed=True),
    )
