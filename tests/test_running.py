"""Devices, threads, chunks, memory, progress and interruption."""

import os
import signal
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import mwmc
from benchmarks.timing import peak_megabytes
from mwmc._core import wit
from mwmc._core.execution import Execution
from mwmc._inputs import running
from tests.samples import dependent, gpu_or_skip, on_strict_device


def calls(move, n):
    """One of each path through the core."""
    x, y = dependent(n, 2 / n**0.5)
    rng = np.random.default_rng(1)
    groups, z = rng.integers(4, size=n), rng.normal(size=(n, 2))
    x[3] = np.nan
    vector, x, y, tied = move(np.c_[x, z]), move(x), move(y), move(y.round().astype(int))
    test = mwmc.independence_test
    return {
        "wit": lambda: mwmc.wit(x, y, rng=0),
        "haar": lambda: mwmc.wit(x, tied, wavelet="haar", scaling="rank", rng=0),
        "cubic": lambda: mwmc.wit(x, y, wavelet="cubic", scaling="rank", n_resamples=77, rng=0),
        "residuals": lambda: mwmc.wit(x, y, given=move(z), regression="spline", rng=0),
        "default": lambda: test(x, tied, rng=0),
        "vector": lambda: test(vector, np.array(list("abcd"))[groups], n_resamples=99, rng=0),
        "strata": lambda: test(x, y, strata=groups, n_resamples=99, rng=0),
        "serial": lambda: test(x, y, serial=True, max_lag=1, rng=0),
    }


PATHS = [(name, 211) for name in calls(np.asarray, 9)] + [("wit", 70_001), ("default", 70_001)]


def assert_same(result, expected):
    # A count of permutations is equal. A formula has the rounding of each backend's sums.
    rounding = 0 if len(expected.null_distribution) else 1e-12
    assert result.pvalue == pytest.approx(expected.pvalue, rel=rounding, abs=0)
    assert result.statistic == pytest.approx(expected.statistic, abs=1e-7)
    np.testing.assert_allclose(result.null_distribution, expected.null_distribution, atol=1e-6)
    np.testing.assert_allclose(result.level_coefficients, expected.level_coefficients, atol=1e-8)


@pytest.mark.parametrize("move", [on_strict_device, gpu_or_skip], ids=["strict", "gpu"])
@pytest.mark.parametrize(("path", "n"), PATHS)
def test_other_devices_give_the_cpus_result(move, path, n):
    result = calls(move, n)[path]()
    assert result.backend == ("cupy" if move is gpu_or_skip else "array_api_strict")
    assert_same(result, calls(np.asarray, n)[path]())


def test_gpu_backend_moves_host_data():
    x, y = dependent(1000)
    on_gpu = gpu_or_skip(x)
    assert_same(mwmc.wit(x, y, backend="cupy", rng=0), mwmc.wit(on_gpu, y, backend="numpy", rng=0))
    assert mwmc.coefficient(x, y, backend="cupy") == pytest.approx(mwmc.coefficient(x, y))


def test_only_summaries_leave_the_device(monkeypatch):
    copied, from_dlpack = [], np.from_dlpack

    def counted(array, **options):
        copied.append(array.size)
        return from_dlpack(array, **options)

    paths = calls(on_strict_device, 70_001)
    monkeypatch.setattr(np, "from_dlpack", counted)
    for path in ("wit", "cubic", "default"):
        paths[path]()
    assert max(copied) < 20_000


def test_the_cupy_backend_says_what_it_lacks(monkeypatch):
    def no_driver(_):
        raise RuntimeError("cudaErrorNoDevice")

    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(ImportError, match="cuda12"):
        mwmc.wit(*dependent(20), backend="cupy")
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(zeros=no_driver))
    with pytest.raises(RuntimeError, match="no usable CUDA device"):
        mwmc.wit(*dependent(20), backend="cupy")


@pytest.mark.parametrize(("path", "n"), PATHS)
def test_threads_and_chunks_change_nothing(monkeypatch, path, n):
    call = calls(np.asarray, n)[path]
    expected = call()
    monkeypatch.setattr(running, "Execution", lambda *_, **__: Execution(3, chunk=n * 3))
    assert_same(call(), expected)


def test_memory_grows_with_neither_resamples_nor_rows_beyond_the_statistics():
    small, large = dependent(1000), dependent(3_000_000)
    mwmc.wit(*small)
    assert peak_megabytes(lambda: mwmc.wit(*small, n_resamples=10**6, workers=1)) < 8 + 25
    assert peak_megabytes(lambda: mwmc.wit(*large, workers=1)) < 25


@pytest.mark.parametrize("test", [mwmc.wit, mwmc.independence_test])
def test_a_progress_bar_reaches_its_end(test, capsys):
    test(*dependent(100))
    assert not capsys.readouterr().err
    test(*dependent(100), progress=True)
    assert "100%" in capsys.readouterr().err


def test_a_pool_shares_the_threads_of_blas_and_gives_them_back():
    def threads(_=None):
        return min(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")

    with threadpool_limits(4):
        first, second = (Execution(2).map(threads, range(9)) for _ in range(2))
        assert next(first) == next(second) == 2
        first.close()
        assert set(second) == {2}
        assert threads() == 4


def test_blas_stays_shared_between_the_pools_of_a_call(monkeypatch):
    seen, largest = [], wit.largest

    def spy(table):
        seen.extend(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")
        return largest(table)

    monkeypatch.setattr(wit, "largest", spy)
    with threadpool_limits(4):
        mwmc.wit(*dependent(100_000), workers=2)
    assert set(seen) == {2}


def test_ctrl_c_does_not_wait_for_running_work():
    release, finished = threading.Event(), []

    def work(item):
        if item == 0:
            os.kill(os.getpid(), signal.SIGINT)
        release.wait(30)
        finished.append(item)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        list(Execution(threads=2).map(work, range(100)))
    signal.signal(signal.SIGINT, handler)
    assert not finished
    release.set()


@pytest.mark.parametrize("terminal", [False, True])
def test_a_bar_that_was_not_asked_for_shows_on_a_terminal_only(terminal, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with running.running(np.empty(0), 1, None, progress=None) as execution:
        execution.advance(0.5)
    assert ("100%" in capsys.readouterr().err) == terminal
