"""Threads and the progress bar for one call."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from threading import Lock

import numpy as np

from .._core.arrays import Array, on_host
from .._core.execution import Execution
from .devices import gpu_chunk
from .options import flag, whole_number

# Each thread holds a chunk, and more threads than this mostly wait for memory or the interpreter.
MOST_DEFAULT_THREADS = 8
# On fewer values than this, starting threads takes longer than they save.
SMALL_JOB = 20_000


def thread_count(workers: int | None) -> int:
    if workers is not None:
        return whole_number("workers", workers, 1, 1024)
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MOST_DEFAULT_THREADS)


@cache
def _keep_chunks_mapped() -> None:
    """Free one large, untouched block, after which glibc reuses the memory of smaller ones.

    Until then it returns each chunk to the system, and the page faults triple a call's time.
    See the dynamic M_MMAP_THRESHOLD in mallopt(3).
    """
    np.empty(31 * 2**20, dtype=np.uint8)


@contextmanager
def running(
    like: Array, size: int, workers: int | None, progress: bool | None
) -> Iterator[Execution]:
    """How to run a job of about `size` rows or resamples on the device of `like`.

    With `progress=None` the bar shows in a terminal or a notebook, and not in a log.
    """
    threads = thread_count(workers)
    _keep_chunks_mapped()
    # CUDA's current device and stream belong to the calling thread, so GPU work stays in it.
    on_cpu = Execution(threads if size >= SMALL_JOB else 0)
    execution = on_cpu if on_host(like) else Execution(chunk=gpu_chunk(like))
    if sys.stderr is None or (progress is not None and not flag("progress", progress)):
        yield execution
        return
    from tqdm.auto import tqdm

    lock = Lock()
    layout, hidden = "{l_bar}{bar}| {elapsed}<{remaining}", False if progress else None
    with tqdm(total=1.0, bar_format=layout, disable=hidden) as bar:

        def advance(fraction: float) -> None:
            with lock:
                bar.update(min(fraction, 1 - bar.n))

        yield replace(execution, advance=advance)
        advance(1.0)
