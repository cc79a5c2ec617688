"""The `mwmc` command. Nothing heavy is imported until the arguments have been understood."""

import gc
import os
import sys
import warnings
from collections.abc import Sequence

from .arguments import parse
from .wording import as_options, one_line

FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141  # the last two as a shell reports the signals
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def program() -> int:
    """`main` as a whole process, a tenth of which would go to searching modules for garbage."""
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
        message = as_options(str(error))
        excludable = "exclude" in arguments and message.endswith("--categorical")
        return _fail(message + "; --exclude leaves it out" * excludable)
    for warning in caught:
        print(f"mwmc: note: {one_line(as_options(str(warning.message)))}", file=sys.stderr)
    return 0


def _fail(message: str) -> int:
    print(f"mwmc: error: {one_line(message)}", file=sys.stderr)
    return FAILED
