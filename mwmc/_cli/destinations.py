"""Writing the report. No file is touched until everything that will be written exists."""

import io
import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from .reports import Report

PICTURES = ("png", "svg", "pdf", "jpg", "jpeg", "eps", "tif", "tiff", "webp")
# Extensions of formats that --output cannot write. Any other unknown one gets a table.
UNWRITTEN = ("tsv", "xlsx", "xls", "parquet", "arrow", "feather", "dot", *PICTURES)


def check_destinations(arguments: Namespace) -> None:
    """Refuse before the work what could not be saved after it."""
    taken = {Path(arguments.file).resolve(): "the input"}
    for option, name in (("--output", _output(arguments)), ("--plot", arguments.plot)):
        if name is None:
            continue
        path = Path(name).resolve()
        if path in taken:
            raise ValueError(
                f"{option} {name!r} would overwrite {taken[path]}; choose another name"
            )
        if path.is_dir():
            raise ValueError(f"{option} {name!r} is a folder; name a file in it")
        if not path.parent.is_dir():
            raise ValueError(f"{option} {name!r} is in a folder that does not exist; create it")
        taken[path] = option
    if _output(arguments) is None and sys.stdout is None:
        raise ValueError("standard output is closed; name a file with --output")
    chosen_format(arguments)
    if arguments.plot is not None:
        if _extension(arguments.plot) not in PICTURES:
            raise ValueError(f"--plot {arguments.plot!r} must end in one of {', '.join(PICTURES)}")
        os.environ["MPLBACKEND"] = "agg"  # a figure that is only saved needs no display


def deliver(report: Report, arguments: Namespace) -> None:
    chosen, output = chosen_format(arguments), _output(arguments)
    text = report.formats[chosen]()
    files = {} if output is None else {output: text.encode()}
    if arguments.plot is not None:
        picture, figure = io.BytesIO(), report.figure and report.figure().get_figure(root=True)
        assert figure is not None
        figure.savefig(picture, format=_extension(arguments.plot), dpi=150)
        files[arguments.plot] = picture.getvalue()
    _save(files)
    if output is None:
        # People read a table in their terminal's encoding, and programs read the rest as UTF-8.
        encoding = sys.stdout.encoding if chosen == "table" else "utf-8"
        _print(text.encode(encoding, "backslashreplace"))


def _print(content: bytes) -> None:
    rest = memoryview(content)
    try:
        # With PYTHONUNBUFFERED the buffer is the raw file, which may take only a part.
        while rest:
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        raise OSError(error.errno, error.strerror, "standard output") from None


def _output(arguments: Namespace) -> str | None:
    return None if arguments.output in (None, "-") else str(arguments.output)


def _extension(name: str) -> str:
    return Path(name).suffix.lower().removeprefix(".")


def chosen_format(arguments: Namespace) -> str:
    chosen: str = arguments.format or _extension(arguments.output or "")
    if chosen in arguments.formats:
        return chosen
    if chosen in UNWRITTEN:
        raise ValueError(
            f"--output cannot write .{chosen}; end its name in .csv or .json, or pass --format"
        )
    return "table"


def _save(files: Mapping[str, bytes]) -> None:
    """Write temporary files beside the destinations, and rename them once all are complete."""
    with ExitStack() as folders:
        temporary = {}
        for name, content in files.items():
            if Path(name).exists() and not Path(name).is_file():  # a pipe or a device
                Path(name).write_bytes(content)
                continue
            path = Path(name).resolve()
            try:
                folder = folders.enter_context(TemporaryDirectory(prefix=".mwmc", dir=path.parent))
                temporary[path] = Path(folder, path.name)
                temporary[path].write_bytes(content)
                if path.exists():
                    path.open("ab").close()  # a read-only file stays so
                    shutil.copymode(path, temporary[path])
            except OSError as error:
                raise OSError(error.errno, error.strerror, name) from None
        for path, draft in temporary.items():
            draft.replace(path)
