"""mwmc in the R that rpy2 embeds in Python. It needs R, and the `r` extra.

From a plain R session, use the R package in r-bridge/ instead: the functions are the same.
"""

from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ._columns import received
from ._results import Convertible, plain
from ._wire import dumps, loads

if TYPE_CHECKING:
    import polars as pl
    from rpy2.rinterface_lib.sexp import Sexp

__all__ = ["attach", "to_polars", "to_r"]


def attach() -> None:
    """Put the R package's functions on the embedded R's search path, for `%%R` cells too.

    No R package has to be installed, and calling it again does nothing.
    """
    from ._embedded import call

    call("attach_exports")


def to_polars(frame: "Sexp") -> "pl.DataFrame":
    """A copy of an R data frame, tibble or matrix.

    NA and NaN become null, factors `Categorical`, ordered factors `Enum`, and dates, times and
    durations their Polars types. A time without a zone is given in UTC. Row names are dropped.
    """
    import polars as pl

    from ._embedded import call

    parts = cast(dict[str, Any], loads(np.asarray(call("pack_frame", frame)).tobytes()))
    if "refusal" in parts:
        raise TypeError(parts["refusal"][0])
    vectors = received(parts["header"], parts["vectors"])["frame"]
    return pl.DataFrame([vector.series() for vector in vectors])


def to_r(value: Convertible) -> "Sexp":
    """A result as the R package would have returned it, or a Polars frame as a data frame.

    A test becomes an `htest`, which prints, plots and saves in R.
    """
    from ._embedded import call, raw

    return cast("Sexp", call("unpack_result", raw(dumps(plain(value)))))
