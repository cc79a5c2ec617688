"""mwmc in the R that rpy2 embeds in Python. It needs R, and the `r` extra.

From a plain R session, use the R package in r-bridge/ instead: the functions are the same.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl
    from rpy2.rinterface_lib.sexp import Sexp

    from ._results import Convertible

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
    from ._embedded import polars_frame

    return polars_frame(frame)


def to_r(value: "Convertible") -> "Sexp":
    """A result as the R package would have returned it, or a Polars frame as a data frame.

    A test becomes an `htest`, which prints, plots and saves in R.
    """
    from ._embedded import r_object

    return r_object(value)
