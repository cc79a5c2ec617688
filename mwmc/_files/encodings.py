"""From bytes in any usual encoding to the UTF-8 that Polars reads."""

import codecs
import re

from .._core.messages import Message, Option

# A table has too few words to tell code pages apart, so Windows-1252 is the only one tried.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# chardet reads this far past the first byte that is not ASCII. A whole file would be slow.
SAMPLE_BYTES = 200_000
ADVICE = Message("name its encoding, as in ", Option("encoding", "cp1251"))


def as_utf8(content: bytes, encoding: str | None) -> bytes:
    import chardet

    non_ascii = None if content.isascii() else re.search(rb"[\x80-\xff]", content)
    size = SAMPLE_BYTES + (non_ascii.start() if non_ascii else 0)
    if encoding is None:
        encoding = chardet.detect(content, max_bytes=size, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise ValueError(
            Message("the file is not CSV, Parquet, Arrow or Excel; if it is text, ", ADVICE)
        )
    if encoding == "ascii" and not non_ascii:
        return content
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        raise ValueError(Message(f"the file is not {encoding} text ({error}); ", ADVICE)) from None
    return (content if encoding == "utf-8" else text.encode()).removeprefix(codecs.BOM_UTF8)
