"""Polars in the children of `parallel::mclapply`.

A child inherits Polars' thread pool without its threads, and would wait for them for ever. So it
hands such work to a Python of its own, which ends when the child closes its input. A spawned
`ProcessPoolExecutor` will not do: its worker outlives a child, which ends without Python's cleanup.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import IO, cast

_WORKER = "import sys; sys.path.insert(0, sys.argv[1]); import {0}; {0}.work()"

# The process that owns Polars' threads: the last one seen before Polars was imported.
_owner = os.getpid()


def with_polars(job: Callable[[], bytes]) -> bytes:
    global _owner
    if "polars" not in sys.modules:
        _owner = os.getpid()
    if _owner == os.getpid():
        return job()
    worker = _worker(os.getpid())
    requests, replies = cast(IO[bytes], worker.stdin), cast(IO[bytes], worker.stdout)
    try:
        pickle.dump((os.getcwd(), job), requests)
        requests.flush()
        return cast(bytes, pickle.load(replies))
    except BaseException:  # its next reply would answer this request
        worker.kill()
        _worker.cache_clear()
        raise


@cache
def _worker(parent: int) -> "subprocess.Popen[bytes]":
    root = Path(__file__).parents[2]
    command = [sys.executable, "-c", _WORKER.format(__name__), str(root)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def work() -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    while True:
        try:
            folder, job = pickle.load(requests)
        except (EOFError, KeyboardInterrupt):
            return
        os.chdir(folder)
        pickle.dump(job(), replies)
        replies.flush()
