"""`screen` through executors, with a real Dask cluster of two processes on loopback."""

import os
import signal
from concurrent.futures import Future, ThreadPoolExecutor

import dask
import pytest
from distributed import Client, LocalCluster
from polars.testing import assert_frame_equal

import mwmc
from mwmc._api.screen import run

from .test_screen import TABLE


@pytest.fixture(scope="module")
def client():
    # By default, Dask tries a dead worker for 30 s before it computes that worker's results again.
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster, timeout=60) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def _many_tiles(monkeypatch):
    monkeypatch.setattr(run, "CPU_WIDTH", 2)


@pytest.mark.parametrize("options", [{}, {"top": 5}, {"target": "square", "given": "x"}])
def test_a_cluster_gives_what_one_process_does(client, options):
    alone = mwmc.screen(TABLE, **options)
    assert_frame_equal(mwmc.screen(TABLE, executor=client, **options), alone, check_exact=True)


def test_executors_of_the_standard_kind_do_too(client):
    with ThreadPoolExecutor(2) as threads, client.get_executor() as of_dask:
        for executor in (threads, of_dask):
            assert_frame_equal(
                mwmc.screen(TABLE, executor=executor), mwmc.screen(TABLE), check_exact=True
            )


def die_once_during(task, marker):
    """The first worker to get here kills itself, with this task and its results in hand."""
    if not marker.exists():
        marker.write_text(str(os.getpid()))
        os.kill(os.getpid(), signal.SIGKILL)
    return task()


def test_a_killed_worker_changes_nothing(client, tmp_path):
    marker, workers = tmp_path / "killed", set(client.run(os.getpid).values())

    class Doomed:
        submitted = 0

        def submit(self, task):
            self.submitted += 1
            if self.submitted == 9:
                return client.submit(die_once_during, task, marker)
            return client.submit(task)

    assert_frame_equal(mwmc.screen(TABLE, executor=Doomed()), mwmc.screen(TABLE), check_exact=True)
    assert int(marker.read_text()) in workers


def test_a_failure_is_raised_and_the_waiting_tiles_are_cancelled():
    futures = []

    class Failing:
        def submit(self, task):
            futures.append(Future())
            if len(futures) == 1:
                futures[0].set_exception(MemoryError("the worker ran out"))
            return futures[-1]

    with pytest.raises(MemoryError, match="ran out"):
        mwmc.screen(TABLE, executor=Failing())
    assert {future.cancelled() for future in futures[1:]} == {True}
