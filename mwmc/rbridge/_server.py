"""The one function that R calls, through reticulate or rpy2. transport.R is its other half."""

import sys
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stderr
from functools import partial
from operator import attrgetter
from typing import TypedDict, cast

import numpy as np

import mwmc

from .._core.arrays import Floats
from .._inputs.options import flag
from .._inputs.variables import read_variable
from ..integrations._queries import Tester
from ._callbacks import Callback, from_r
from ._columns import Header, as_variable, received
from ._forks import with_polars
from ._results import Convertible, plain
from ._wire import dumps, loads, texts

# R writes whole numbers as doubles, which hold every one of them up to here.
_LARGEST_WHOLE = 2**53
# These return Polars frames. All others run without it.
_NEEDING_POLARS = ("check_graph", "datasets.", "read_table", "screen", "select")


class Request(TypedDict):
    """What `call_python` in transport.R sends. `name` is a vector of one function's name."""

    name: Sequence[str]
    options: Mapping[str, object] | None
    variables: Header


def serve(message: bytes | bytearray, vectors: Sequence[Floats], callback: Callback) -> bytearray:
    """Run a public function. Errors and warnings return as data, alike for both transports."""
    earlier = set(threading.enumerate())
    try:
        request = cast(Request, loads(message))
        job = partial(answer, request, vectors)
        reply = (
            with_polars(job) if request["name"][0].startswith(_NEEDING_POLARS) else job(callback)
        )
        # R forks without telling Python, and a child hangs if another thread then held the GIL.
        for thread in set(threading.enumerate()) - earlier:
            if not thread.daemon:
                thread.join()
    except KeyboardInterrupt:
        reply = dumps({"interrupted": True})
    return bytearray(reply)  # which reticulate turns into a raw vector


def serve_reticulate(
    message: bytearray, vectors: Sequence[Floats], callback: Callback
) -> bytearray:
    """`serve` with the process's own stderr: a thread writing to RStudio's would deadlock R."""
    with redirect_stderr(sys.__stderr__ or sys.stderr):
        return serve(message, vectors, callback)


def answer(request: Request, vectors: Sequence[Floats], callback: Callback | None = None) -> bytes:
    reply: dict[str, object] = {}
    with warnings.catch_warnings(record=True) as caught:
        try:
            (name,) = request["name"]
            options = request["options"] or {}
            arguments = {key: _option(key, value, callback) for key, value in options.items()}
            for role, columns in received(request["variables"], vectors).items():
                arguments[role] = as_variable(columns)
            function = _FOR_R_ONLY.get(name) or attrgetter(name)(mwmc)
            describe = flag("describe", arguments.pop("describe", True))
            reply["value"] = plain(function(**arguments), describe)
        except Exception as error:
            reply["error"] = {"type": type(error).__name__, "message": str(error) or repr(error)}
    if caught:
        reply["warnings"] = texts(list(dict.fromkeys(str(each.message) for each in caught)))
    return dumps(reply)


def _option(name: str, value: object, callback: Callback | None) -> object:
    """An option as Python takes it: R's vectors of one become scalars, and whole doubles ints."""
    if isinstance(value, np.ndarray):
        items = [_option(name, item, callback) for item in value.tolist()]
        return items[0] if len(items) == 1 else items
    if isinstance(value, list):
        return [_option(name, item, callback) for item in value]
    if isinstance(value, dict):
        if ".function" in value and callback:
            return from_r(name, callback)
        return {key: _option(key, item, callback) for key, item in value.items()}
    if isinstance(value, float) and value.is_integer() and abs(value) <= _LARGEST_WHOLE:
        return int(value)
    return value


def _sample_size(curve: Mapping[str, float | list[float]], power: float) -> int | None:
    rebuild: Callable[..., mwmc.PowerCurve] = mwmc.PowerCurve
    arrays = {field: np.atleast_1d(value) for field, value in curve.items()}
    return rebuild(**arrays).sample_size(power)


def _query(n_resamples: int, rng: int, **variables: object) -> Floats:
    """For structure learners, as in `mwmc.integrations`."""
    columns = {role: read_variable(role, part) for role, part in variables.items() if part}
    result = Tester.of(n_resamples, rng)(**columns)
    return np.array([result.statistic, result.pvalue])


_FOR_R_ONLY: dict[str, Callable[..., Convertible]] = {"sample_size": _sample_size, "query": _query}
