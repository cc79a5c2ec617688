"""How work is cut up and run. No setting here changes a result beyond rounding."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from threading import RLock
from typing import Protocol, TypeVar

from threadpoolctl import ThreadpoolController

from .arrays import Array, on_host

Item = TypeVar("Item")
Value = TypeVar("Value")
Value_co = TypeVar("Value_co", covariant=True)

# Values in a chunk's largest array: near the cache's size on a CPU, and on a GPU enough to
# make a kernel's launch cheap beside its run.
CPU_CHUNK = 2**19
GPU_CHUNK = 2**26
# Sizes that were set for a cache are multiplied by this on a GPU.
_GPU_FACTOR = 16
FEWEST_ROWS_A_CHUNK = 512
LONGEST_PARALLEL_SORT = 2**23


class Pending(Protocol[Value_co]):
    """A future, of `concurrent.futures` or of Dask."""

    def result(self) -> Value_co: ...

    def cancel(self) -> object: ...


def in_order(submitted: Iterable[Pending[Value]], most_pending: int) -> Iterator[Value]:
    """The results of futures that `submitted` creates lazily, with at most so many at a time.

    `Executor.map` would submit them all at once, and so hold every task's data in memory.
    """
    pending: deque[Pending[Value]] = deque()
    try:
        for future in submitted:
            pending.append(future)
            if len(pending) >= most_pending:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


class _SharedBlas:
    """Divides BLAS's threads among those of a pool, with which they would otherwise contend.

    The setting is the process's, so the first pool makes it and the last one restores it.
    """

    def __init__(self) -> None:
        self._lock, self._pools, self._restore = RLock(), 0, ExitStack()

    @cached_property
    def _libraries(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="blas")

    @contextmanager
    def shared_by(self, threads: int) -> Iterator[None]:
        with self._lock:
            if not self._pools:
                usual = min((each["num_threads"] for each in self._libraries.info()), default=1)
                self._restore.enter_context(self._libraries.limit(limits=max(usual // threads, 1)))
            self._pools += 1
        try:
            yield
        finally:
            with self._lock:
                self._pools -= 1
                if not self._pools:
                    self._restore.close()


_BLAS = _SharedBlas()


def cache_sized(values: int, like: Array) -> int:
    """A size that suits a CPU's cache, or as much more as suits a GPU if `like` is on one."""
    return values if on_host(like) else values * _GPU_FACTOR


def silent(fraction: float) -> None:
    """Report no progress."""


@dataclass(frozen=True)
class Execution:
    """Threads (0 for the caller's own), the values in a chunk, and a progress callback.

    `advance` is called with the fraction of the whole job that has just been finished.
    """

    threads: int = 0
    chunk: int = CPU_CHUNK
    advance: Callable[[float], None] = silent

    def inline(self) -> "Execution":
        return replace(self, threads=0)

    def rows_a_chunk(self, features: int) -> int:
        """For features that are passed over several times, and so need a nearer cache."""
        # They are evaluated column by column, which costs more than the values in a shorter chunk.
        return max(self.chunk // (4 * features), min(self.chunk, FEWEST_ROWS_A_CHUNK))

    def for_sorting(self, column: Array) -> "Execution":
        """A sort holds several copies of its column, so long columns are sorted one at a time."""
        turns = column.shape[0] > LONGEST_PARALLEL_SORT
        return replace(self, threads=min(self.threads, 1 if turns else 2))

    def sharing_blas(self) -> AbstractContextManager[None]:
        """Leaves BLAS only the cores that these threads do not take.

        Hold it between the pools of one job too. BLAS's own threads spin for a tenth of a second
        after any product, and so would take a core from the next pool.
        """
        return _BLAS.shared_by(self.threads) if self.threads else nullcontext()

    def portion(self, fraction: float) -> "Execution":
        """For a step whose progress counts as this fraction of the whole job."""
        return replace(self, advance=lambda done: self.advance(fraction * done))

    def map(self, work: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
        """Results in the items' order, so that sums of them do not depend on the threads."""
        if not self.threads:
            yield from map(work, items)
            return
        # A pool that lasts one call is safe across forks, which R's mclapply makes.
        pool = ThreadPoolExecutor(self.threads)
        try:
            with self.sharing_blas():
                yield from in_order((pool.submit(work, item) for item in items), self.threads + 1)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for a long sort


def spans(total: int, most: int) -> list[tuple[int, int]]:
    """The fewest even (start, stop) pieces of range(total) with at most `most` items each."""
    pieces = -(-total // max(most, 1))
    return [(i * total // pieces, (i + 1) * total // pieces) for i in range(pieces)]
