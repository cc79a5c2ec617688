"""R's own serialization of plain vectors and lists ("R Internals", section 1.8).

Both transports carry these bytes, so they cannot differ, and R's half is `serialize` and
`unserialize`. Converting a result object by object through rpy2 takes longer than the test.
The rdata package has this format too, but it takes about 40 times as long to write a result, and
imports pandas; nanoarrow would need an R package, which rpy2's users need not have.
"""

import struct
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO

import numpy as np

from .._core.arrays import HostArray

_SYMBOL, _PAIR, _STRING, _LOGICAL, _INTEGER, _DOUBLE, _TEXT, _LIST = 1, 2, 9, 10, 13, 14, 16, 19
_NULL = 254
_IS_OBJECT, _HAS_ATTRIBUTES, _HAS_TAG, _UTF8 = 1 << 8, 1 << 9, 1 << 10, 1 << 15
_DTYPES = {_LOGICAL: np.int32, _INTEGER: np.int32, _DOUBLE: np.float64}
_TYPES = {"b": _LOGICAL, "i": _INTEGER, "f": _DOUBLE}
_TWO_INTEGERS, _ONE_INTEGER, _ONE_DOUBLE = map(struct.Struct, ("ii", "iii", "iid"))
# Native byte order; version 2, which has no compact forms; written by, and for, R 2.3.0.
_HEADER = b"B\n" + struct.pack("iii", 2, 0x020300, 0x020300)
_END = struct.pack("i", _NULL)

NA_INTEGER = -(2**31)


@dataclass(frozen=True)
class Attributed:
    """A vector, or a list, with attributes such as a class."""

    value: object
    attributes: Mapping[str, object]


@dataclass(frozen=True)
class Logical:
    """A logical vector that may hold `NA_INTEGER`."""

    codes: HostArray


class _Written(bytes):
    """A value that is already serialized."""


def texts(strings: object) -> HostArray:
    """A character vector, in which None is NA."""
    return np.array(strings, dtype=object)


def dumps(value: object) -> bytes:
    """Dicts become named lists, sequences lists, and arrays vectors or matrices.

    Integer arrays must fit R's 32 bits. A single integer that does not becomes a double.
    """
    parts: list[bytes] = [_HEADER]
    _write(value, {}, parts)
    return b"".join(parts)


def _write(value: object, attributes: Mapping[str, object], parts: list[bytes]) -> None:
    if value is None:
        parts.append(_END)
        return
    # Most of a result's values are single ones, for which an array is a slow detour.
    if not attributes and (scalar := _scalar(value)):
        parts.append(scalar)
        return
    if isinstance(value, Attributed):
        _write(value.value, value.attributes, parts)
        return
    if isinstance(value, dict):
        names = {"names": _names(tuple(value))} if value else {}
        value, attributes = list(value.values()), {**names, **attributes}
    elif isinstance(value, np.ndarray) and value.ndim > 1:
        value, attributes = value.ravel("F"), {"dim": np.array(value.shape), **attributes}
    flags = _HAS_ATTRIBUTES * bool(attributes) | _IS_OBJECT * ("class" in attributes)
    if isinstance(value, list | tuple):
        parts.append(_TWO_INTEGERS.pack(_LIST | flags, len(value)))
        for item in value:
            _write(item, {}, parts)
    else:
        kind, length, content = _atomic(value)
        parts += _TWO_INTEGERS.pack(kind | flags, length), content
    if attributes:
        for name, attribute in attributes.items():
            parts.append(_tag(name))
            _write(attribute, {}, parts)
        parts.append(_END)


def _scalar(value: object) -> bytes | None:
    if isinstance(value, _Written):
        return value
    if type(value) is float:
        return _ONE_DOUBLE.pack(_DOUBLE, 1, value)
    if type(value) is int and NA_INTEGER < value < -NA_INTEGER:
        return _ONE_INTEGER.pack(_INTEGER, 1, value)
    return None


@lru_cache
def _names(names: tuple[str, ...]) -> _Written:
    return _Written(_TWO_INTEGERS.pack(_TEXT, len(names)) + b"".join(map(_string, names)))


@lru_cache
def _tag(name: str) -> bytes:
    return _TWO_INTEGERS.pack(_PAIR | _HAS_TAG, _SYMBOL) + _string(name)


def _atomic(value: object) -> tuple[int, int, bytes]:
    if isinstance(value, str):
        return _TEXT, 1, _string(value)
    if isinstance(value, Logical):
        return _LOGICAL, len(value.codes), value.codes.astype(np.int32).tobytes()
    too_large = isinstance(value, int) and not NA_INTEGER < value < -NA_INTEGER
    array = np.asarray(value, dtype=np.float64 if too_large else None)
    if array.dtype == object:
        return _TEXT, len(array), b"".join(map(_string, array))
    kind = _TYPES[array.dtype.kind]
    return kind, array.size, array.astype(_DTYPES[kind], copy=False).tobytes()


def _string(text: str | None) -> bytes:
    if text is None:
        return _TWO_INTEGERS.pack(_STRING, -1)
    content = text.encode(errors="replace").replace(b"\0", b"\\0")  # R's strings cannot hold NUL
    return _TWO_INTEGERS.pack(_STRING | _UTF8, len(content)) + content


def loads(message: bytes | bytearray) -> object:
    """The reverse of `dumps`, for UTF-8 without NA, where only lists have an attribute: names."""
    stream = BytesIO(message)
    stream.seek(len(_HEADER))
    return _read(stream)


def _read(stream: BytesIO) -> object:
    (flags,) = struct.unpack("i", stream.read(4))
    kind = flags & 0xFF
    if kind == _NULL:
        return None
    (length,) = struct.unpack("i", stream.read(4))
    if kind == _TEXT:
        return texts([_read_string(stream) for _ in range(length)])
    if kind in _DTYPES:
        dtype = np.dtype(_DTYPES[kind])
        array = np.frombuffer(stream.read(length * dtype.itemsize), dtype)
        return array.astype(bool) if kind == _LOGICAL else array
    items = [_read(stream) for _ in range(length)]
    if not flags & _HAS_ATTRIBUTES:
        return items
    _, tag = _TWO_INTEGERS.unpack(stream.read(8))
    if tag == _SYMBOL:  # later it is a reference to this first "names"
        _read_string(stream)
    names = np.asarray(_read(stream))
    stream.read(len(_END))
    return dict(zip(names, items, strict=True))


def _read_string(stream: BytesIO) -> str:
    _, length = _TWO_INTEGERS.unpack(stream.read(8))
    return stream.read(length).decode(errors="backslashreplace")
