"""The `mwmc` command. Nothing heavy is imported until the arguments have been understood."""

import gc
import os
import sys
import warnings
from collections.abc import Sequence

from .._core.messages import message_of
from .arguments import parse
from .wording import for_command_line, mentions, one_line

FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141  # the last two as a shell reports the signals
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def program() -> int:
    """The entry point: `main` with rarer garbage collections, which saves a tenth of its time."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    status = main()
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
        # Python flushes standard output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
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
        print(f"mwmc: note: {one_line(for_command_line(note))}", file=sys.stderr)
    return 0


def _fail(message: str) -> int:
    print(f"mwmc: error: {one_line(message)}", file=sys.stderr)
    return FAILED
