"""A real cluster of worker processes, on the loopback interface."""

import os
import signal
from concurrent.futures import Executor

import numpy as np
import pytest

import montmort as mm

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


class Saboteur(Executor):
    """Ends one of the cluster's worker processes as soon as some tasks are done."""

    def __init__(self, client):
        self.inner, self.victim = client.get_executor(), min(client.run(os.getpid).values())
        self.submitted = self.finished = self.unfinished_at_the_blow = 0

    def submit(self, *call):
        future = self.inner.submit(*call)
        self.submitted += 1
        future.add_done_callback(self.note)
        return future

    def note(self, _):
        self.finished += 1
        if self.finished == 5:
            self.unfinished_at_the_blow = self.submitted - self.finished
            os.kill(self.victim, signal.SIGTERM)


def test_a_cluster_gives_the_same_counts_again_and_again(client):
    arguments = {"n": 100, "trials": 50_000, "rng": 1}
    expected = mm.simulate.fixed_points.counts(**arguments)
    with mm.simulate.settings(executor=client.get_executor()):
        for _ in range(5):
            assert mm.simulate.fixed_points.counts(**arguments) == expected


def test_a_rerun_shares_no_task_with_an_earlier_run(client):
    """If it did, it could wait for ever on a task that had been cancelled."""
    keys = []

    class Noting(Executor):
        def submit(self, *call):
            keys.append(client.submit(*call).key)
            return client.get_executor(pure=False).submit(*call)

    for _ in range(2):
        mm.simulate.heads(n=5, p=0.5, trials=10, rng=1, executor=Noting())
    assert len(set(keys)) == len(keys) == 2


def test_losing_a_worker_mid_run_changes_nothing(client):
    arguments = {"rows": 1000, "trials": 60_000, "rng": 1}
    saboteur = Saboteur(client)
    outcomes = mm.simulate.out_of_bag(**arguments, executor=saboteur)
    assert saboteur.unfinished_at_the_blow > 0
    assert saboteur.victim not in client.run(os.getpid).values()
    assert np.array_equal(outcomes, mm.simulate.out_of_bag(**arguments))
