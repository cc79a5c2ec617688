"""The `mwmc` command. Nothing heavy is imported until the arguments have been understood."""

import gc
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress

from .._core.messages import message_of
from .arguments import parse
from .wording import for_command_line, mentions, one_line

FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141  # the last two as a shell reports the signals
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def program() -> int:
    """The entry point: `main` with rarer garbage collections, which saves a tenth of its time."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    if sys.stderr is None:  # it was closed, and `print` would write to standard output instead
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    status = main()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and print the error
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse(argv)
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            from .commands import run

            run(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("there is not enough memory; choose fewer columns or rows")
    except (ValueError, TypeError, ImportError, RuntimeError) as error:
        message = message_of(error)
        excludable = "exclude" in arguments and mentions(message, "categorical")
        return _fail(for_command_line(message) + "; --exclude leaves it out" * excludable)
    for warning in caught:
        note = warning.message if isinstance(warning.message, str) else message_of(warning.message)
        _tell("note", for_command_line(note))
    return 0


def _fail(message: str) -> int:
    _tell("error", message)
    return FAILED


def _tell(kind: str, message: str) -> None:
    with suppress(OSError):  # there is nowhere left to report it
        print(f"mwmc: {kind}: {one_line(message)}", file=sys.stderr)
