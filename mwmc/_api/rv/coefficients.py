"""Vilà and Riba's covariance estimators and their conditional RV coefficient."""

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Floats, namespace
from ..._core.rv.coordinates import Encoded, encoded, side_by_side
from ..._core.rv.covariance import rv
from ..._core.rv.graph import Kernel
from ..._core.rv.search import Norm
from ..._inputs.backends import Backend
from ..._inputs.devices import on_their_device
from ..._inputs.roles import UV, Role
from ..._inputs.running import running
from ..._inputs.sample import NanPolicy, read_sample
from ..._inputs.variables import Table, Variable
from .options import Method, columns_of, estimator, wavelet_level


@on_their_device
def u_covariance(
    u: Variable,
    v: Variable,
    *,
    given: "Variable | None" = None,
    method: Method | None = None,
    n_pairs: int | None = None,
    radius: float | None = None,
    norm: Norm = "euclidean",
    kernel: Kernel = "uniform",
    standardize: bool = True,
    data: Table | None = None,
    nan_policy: NanPolicy = "omit",
    backend: Backend | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> NDArray[np.float64]:
    """The covariance of u and v, or its average given z, from pairs of rows (Vilà and Riba).

    Parameters
    ----------
    u, v
        Vectors of any columns: arrays, series or frames or, with `data`, names or expressions.
        Three or more unordered categories count as an indicator each, in order of appearance.
    given
        The confounders z, likewise.
    method
        Without `given`: "complete" (Eq. 6, the default), from all pairs, or "incomplete" (Eq. 7),
        from row i and row i + L // 2. With it: "nearest" (Eq. 11, the default), "radius" (Eq. 9,
        the default if `radius` is set) or "schur" (Eq. 5), which removes linear effects only.
    n_pairs
        How many of the pairs nearest in z to use: by default twice the number of rows. Pairs that
        tie for the last places share them equally.
    radius
        Use the pairs whose distance in z is at most this.
    norm
        The distance: "euclidean", "manhattan" or "chebyshev".
    kernel
        A pair's weight, for a distance of t times `radius` or the last pair's: 1 for "uniform",
        1 - t for "triangular" and 1 - t² for "epanechnikov".
    standardize
        Measure each column of z, and so `radius`, in standard deviations, and leave out columns
        that are constant or linear in earlier ones. With False, z is taken as it is.
    data, nan_policy, backend, workers, progress
        As in `wit`.

    Returns
    -------
    A matrix with a row for each component of u and a column for each of v.

    References
    ----------
    Vilà and Riba (2022). A test for conditional correlation between random vectors based on
    weighted U-statistics. ICASSP.

    Examples
    --------
    >>> import mwmc
    >>> u, z = [1, 3, 11, 13], ["a", "a", "b", "b"]
    >>> mwmc.u_covariance(u, u).round(2), mwmc.u_covariance(u, u, given=z, radius=0)
    (array([[34.67]]), array([[2.]]))
    """
    chosen = estimator(given is not None, method, n_pairs, radius, norm, kernel, standardize)
    roles: dict[Role, object] = {"u": u, "v": v}
    if given is not None:
        roles["given"] = given
    sample = read_sample(roles, data, nan_policy, backend)
    of_u, of_v = (encoded(columns_of(sample, role)) for role in UV)
    rows = namespace(of_u.rows).concat([of_u.rows, of_v.rows])
    with running(rows, sample.n, workers, progress) as execution:
        joint = chosen.covariance(rows, sample, execution)
    return _in_units(joint[: len(of_u.units), len(of_u.units) :], of_u, of_v)


@on_their_device
def conditional_rv(
    x: Variable,
    y: Variable,
    *,
    given: "Variable | None",
    method: Method | None = None,
    n_pairs: int | None = None,
    radius: float | None = None,
    norm: Norm = "euclidean",
    kernel: Kernel = "uniform",
    standardize: bool = True,
    level: int | None = None,
    data: Table | None = None,
    nan_policy: NanPolicy = "omit",
    backend: Backend | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> float:
    """The RV coefficient of x and y given z (Vilà and Riba, Eq. 4 and 11), in [0, 1].

    For single columns it is the squared conditional correlation. Within a vector, the columns
    that vary most count most.

    Parameters
    ----------
    x, y
        Vectors, as in `u_covariance`.
    given
        The confounders z, or None for the ordinary RV coefficient.
    method, n_pairs, radius, norm, kernel, standardize
        The estimator of the covariances, as in `u_covariance`.
    level
        From 0 to 5: replace each column by an orthonormal basis of the linear wavelets of its
        ranks up to this level, so that dependence without correlation counts too.
    data, nan_policy, backend, workers, progress
        As in `wit`.

    References
    ----------
    Vilà and Riba (2022). A test for conditional correlation between random vectors based on
    weighted U-statistics. ICASSP.

    Escoufier (1973). Le traitement des variables vectorielles. Biometrics 29.

    Examples
    --------
    >>> import mwmc
    >>> cars = mwmc.datasets.auto_mpg()
    >>> plain = mwmc.conditional_rv("mpg", "displacement", given=None, data=cars)
    >>> given_weight = mwmc.conditional_rv("mpg", "displacement", given="weight", data=cars)
    >>> round(plain, 2), round(given_weight, 2)
    (0.65, 0.02)
    """
    chosen = estimator(given is not None, method, n_pairs, radius, norm, kernel, standardize)
    level = wavelet_level(level)
    roles: dict[Role, object] = {"x": x, "y": y}
    if given is not None:
        roles["given"] = given
    sample = read_sample(roles, data, nan_policy, backend)
    rows, width = side_by_side(
        columns_of(sample, "x", level), columns_of(sample, "y", level), level
    )
    with running(rows, sample.n, workers, progress) as execution:
        return rv(chosen.covariance(rows, sample, execution), width)


def _in_units(covariance: Floats, of_u: Encoded, of_v: Encoded) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        restored = covariance * np.outer(of_u.units, of_v.units)
    if not np.isfinite(restored).all():
        raise ValueError("the covariance of u and v is past 1e308; divide them by a constant")
    return restored
