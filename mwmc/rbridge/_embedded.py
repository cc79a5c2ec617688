"""The R that rpy2 embeds in this process."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

# Before NumPy, which would load the system's libstdc++, perhaps too old for R.
try:
    from rpy2 import rinterface
except (ImportError, OSError) as error:
    raise ImportError(
        f"mwmc.rbridge needs R and rpy2 ({error.__context__ or error}). Install R, and then the r "
        'extra, as in pip install ".[r]" in a clone. If R comes from conda and Python does not, '
        "call attach() before importing NumPy, so that R's newer libstdc++ is loaded"
    ) from error

import numpy as np
from rpy2.rinterface_lib.sexp import Sexp

from ._columns import Encoded, received
from ._results import Convertible, plain
from ._server import serve
from ._wire import dumps, loads

if TYPE_CHECKING:
    import polars as pl

# Loads the package's code into a plain environment, since only an installed package can have a
# namespace. An installed copy finds the transport through the same option.
_LOAD = """function(source, transport) {
  options(mwmc.transport = transport)
  declared <- parseNamespaceFile(basename(source), dirname(source))
  code <- new.env(parent = baseenv())
  code$.packageName <- "mwmc" # makes it the place where its generics look for methods
  for (file in dir(file.path(source, "R"), full.names = TRUE)) {
    eval(parse(file, keep.source = FALSE, encoding = "UTF-8"), code)
  }
  for (i in seq_len(nrow(declared$S3methods))) {
    method <- declared$S3methods[i, 1:2]
    home <- declared$S3methods[i, 4] # the generic's package, if that need not be installed
    if (is.na(home) || requireNamespace(home, quietly = TRUE)) {
      generics <- if (is.na(home)) code else asNamespace(home)
      registerS3method(method[1], method[2], code[[paste(method, collapse = ".")]], generics)
    }
  }
  code$attach_exports <- function() {
    if (!"mwmc" %in% search()) attach(mget(declared$exports, code), name = "mwmc")
  }
  code
}"""


class Closure(Protocol):
    def __call__(self, *arguments: object) -> Sexp: ...


def call(function: str, *arguments: object) -> Sexp:
    """Call a function of the R package, exported or not."""
    return _code()[function](*arguments)


def polars_frame(frame: object) -> "pl.DataFrame":
    import polars as pl

    packed = loads(_content(call("pack_frame", frame)))
    if isinstance(packed, np.ndarray):  # R's message
        raise TypeError(packed[0])
    parts = cast(Encoded, packed)
    vectors = received(parts["header"], parts["vectors"])["data"]
    return pl.DataFrame([vector.series() for vector in vectors])


def r_object(value: Convertible) -> Sexp:
    return call("unpack_result", _raw(dumps(plain(value))))


def _raw(content: bytes | bytearray) -> Sexp:
    return cast(Sexp, rinterface.ByteSexpVector.from_memoryview(memoryview(content)))


def _content(raw: Sexp) -> bytes:
    return np.asarray(raw).tobytes()


@cache
def _code() -> Mapping[str, Closure]:
    # A wheel carries the R package beside this file; in a clone it is at the top.
    here = Path(__file__).resolve()
    carried = here.with_name("r-bridge")
    source = carried if carried.is_dir() else here.parents[2] / "r-bridge"
    load = cast(Closure, rinterface.evalr(f"local({_LOAD}, baseenv())"))
    return cast(Mapping[str, Closure], load(str(source), _transport))


rinterface.initr()


# rpy2 needs the wrapper to live as long as R may call it, so it is defined at module level.
@rinterface.rternalize
def _transport(request: Sexp, vectors: Iterable[Sexp], function: Closure) -> Sexp:
    def callback(message: bytearray) -> bytes:
        return _content(function(_raw(message)))

    arrays = [np.asarray(vector) for vector in vectors]
    return _raw(serve(_content(request), arrays, callback))
