"""The R that rpy2 embeds in this process."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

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

from ._columns import received
from ._results import Convertible, plain
from ._server import serve
from ._wire import dumps, loads

if TYPE_CHECKING:
    import polars as pl

# Not a namespace, which R makes only of an installed package. `library(mwmc)` finds the transport
# in the same option.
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
    registerS3method(method[1], method[2], code[[paste(method, collapse = ".")]], code)
  }
  code$attach_exports <- function() {
    if (!"mwmc" %in% search()) attach(mget(declared$exports, code), name = "mwmc")
  }
  code
}"""


def call(function: str, *arguments: object) -> Any:
    """Call a function of the R package, exported or not."""
    return _code()[function](*arguments)


def polars_frame(frame: object) -> "pl.DataFrame":
    import polars as pl

    parts = cast(dict[str, Any], loads(np.asarray(call("pack_frame", frame)).tobytes()))
    if "refusal" in parts:
        raise TypeError(parts["refusal"][0])
    vectors = received(parts["header"], parts["vectors"])["frame"]
    return pl.DataFrame([vector.series() for vector in vectors])


def r_object(value: Convertible) -> Any:
    return call("unpack_result", raw(dumps(plain(value))))


def raw(content: bytes | bytearray) -> Any:
    return rinterface.ByteSexpVector.from_memoryview(memoryview(content))


@cache
def _code() -> Any:
    # A wheel carries the R package beside this file; in a clone it is at the top.
    here = Path(__file__).resolve()
    carried = here.with_name("r-bridge")
    source = carried if carried.is_dir() else here.parents[2] / "r-bridge"
    load: Any = rinterface.evalr(f"local({_LOAD}, baseenv())")
    return load(str(source), _transport)


rinterface.initr()


# rpy2 needs the wrapper to live as long as R may call it, as a module's name does.
@rinterface.rternalize
def _transport(request: Any, vectors: Any, function: Any) -> Any:
    def callback(message: bytearray) -> bytes:
        return np.asarray(function(raw(message))).tobytes()

    arrays = [np.asarray(vector) for vector in vectors]
    return raw(serve(np.asarray(request).tobytes(), arrays, callback))
