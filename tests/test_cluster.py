"""On a real Dask scheduler, with worker processes on loopback."""

import os
import signal
import socket
from contextlib import contextmanager

import dask
import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster
from tables import groceries

import glasswood as gw
from glasswood.data.streaming import budget, cluster
from glasswood.models.streamed import trees

TABLE = groceries()
OPTIONS = {"time": "date", "horizon": "7d", "n_estimators": 8, "max_samples": 3_000, "trend": False}

pytestmark = pytest.mark.usefixtures("tiny", "glasswood")


@contextmanager
def started(n_workers):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 100}
    options["scheduler_kwargs"] = {"dashboard": False}
    with (
        LocalCluster(n_workers=n_workers, threads_per_worker=1, **options) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client():
    # Unlike those that a nanny starts by default, workers may each order a set in their own way.
    with (
        dask.config.set({"distributed.nanny.pre-spawn-environ.PYTHONHASHSEED": "random"}),
        started(2) as client,
    ):
        yield client


def nodes_of(study):
    return study._case.forest.trees.nodes.tobytes()


def as_dask(table, n_partitions):
    return dd.from_pandas(table.to_pandas(), npartitions=n_partitions)


def test_the_workers_read_and_grow_the_forest_that_one_machine_does(client, monkeypatch):
    TABLE.write_csv("sales.csv")
    options = OPTIONS | {"history": ["store", "item"], "trial": False}
    expected = gw.Study("sales.csv", "units", **options)
    nodes, score = nodes_of(expected), expected.score().table
    monkeypatch.setattr(trees, "gathered", None)  # in this process only
    monkeypatch.setattr("glasswood.data.reading.delimited.read_delimited", None)
    study = gw.Study("sales.csv", "units", client=client, **options)
    assert nodes_of(study) == nodes
    assert study.score().table["rmse"].to_numpy() == pytest.approx(score["rmse"].to_numpy())
    later = TABLE[-50:]
    assert np.array_equal(gw.load(study.save("m.gw")).predict(later), expected.predict(later))


def test_a_dask_frame_gives_that_forest_however_it_is_partitioned(client):
    expected = nodes_of(gw.Study(TABLE.to_pandas(), "units", **OPTIONS))
    assert nodes_of(gw.Study(as_dask(TABLE, 3), "units", **OPTIONS)) == expected
    assert nodes_of(gw.Study(as_dask(TABLE, 7), "units", client=client, **OPTIONS)) == expected
    with client.as_current():
        study = gw.Study(as_dask(TABLE, 1), "units", **OPTIONS)
    assert study._case.learner.data.scale.crew.n_workers == 2
    assert nodes_of(study) == expected


def test_a_table_that_fits_in_memory_gives_the_forest_of_one_machine(client, monkeypatch):
    monkeypatch.setattr(budget, "MOST_HELD", 10**6)
    table = TABLE.with_columns(pl.format("band {}", pl.col("units") // 4).alias("units"))
    options = {"n_estimators": 7, "min_samples_leaf": 3}
    expected = gw.Study(table, "units", **options)
    nodes, score = nodes_of(expected), expected.score().table
    study = gw.Study(table, "units", client=client.scheduler.address, **options)
    with monkeypatch.context() as patch:
        patch.setattr("glasswood.estimators.base.fit_forest", None)  # in this process only
        assert nodes_of(study) == nodes
    assert study.score().table.equals(score)
    study._case.learner.data.scale.crew.client.close()


def test_predictions_and_explanations_stay_in_their_partitions(client):
    study, frame = gw.Study(TABLE, "units", **OPTIONS), as_dask(TABLE[:300], 3)
    expected = study.explain(TABLE[:300], "shap")
    found, predicted = study.explain(frame, "shap"), study.predict(frame)
    assert (predicted.npartitions, found.values.npartitions) == (3, 3)
    assert (found.baseline, found.columns) == (expected.baseline, expected.columns)
    for lazy, wanted in [
        (predicted, study.predict(TABLE[:300])),
        (study.predict_interval(frame), study.predict_interval(TABLE[:300])),
        (found.values, expected.values),
        (found.prediction, expected.prediction),
    ]:
        assert client.compute(lazy).result() == pytest.approx(wanted)
    with pytest.raises(gw.InputError, match="its own sample"):
        study.explain(frame, rows=5)


def test_the_commands_take_a_scheduler(client, glasswood):
    TABLE.write_csv("sales.csv")
    there = f"--scheduler {client.scheduler.address}"
    for name, where in ("here", ""), ("there", there):
        assert glasswood(f"fit sales.csv --target units --trees 4 {where} -o {name}.gw")[0] == 0
        assert glasswood(f"predict {name}.gw sales.csv {where} -o {name}.csv")[0] == 0
    assert pl.read_csv("there.csv").equals(pl.read_csv("here.csv"))


def test_a_workers_complaint_reaches_the_user(client):
    lines = TABLE.write_csv().splitlines()
    with open("sales.csv", "w") as file:  # noqa: PTH123
        file.write("\n".join([*lines[:9_000], "1,2", *lines[9_000:]]))
    with pytest.raises(gw.InputError, match="line 9,001 has 2 fields"):
        gw.Study("sales.csv", "units", client=client)


def test_a_tasks_own_timeout_is_not_waited_out(client):
    def time_out(part):
        raise TimeoutError("the store is slow")

    frame = as_dask(TABLE, 2)
    with pytest.raises(TimeoutError, match="the store is slow"):
        gw.Study(frame.map_partitions(time_out, meta=frame), "units", client=client)


def test_the_fit_is_the_same_when_a_worker_dies_among_the_trees(monkeypatch):
    TABLE.write_csv("sales.csv")
    options = OPTIONS | {"n_estimators": 24}
    expected, run, killed = (
        nodes_of(gw.Study("sales.csv", "units", **options)),
        cluster.Cluster.run,
        [],
    )

    def run_and_kill(self, task, jobs, doing, *more, **keywords):
        for number, outcome in enumerate(run(self, task, jobs, doing, *more, **keywords)):
            if doing == "Growing trees" and number == 2:
                holder = max(own.has_what().items(), key=lambda it: len(it[1]))[0]
                killed.append(own.run(os.getpid)[holder])
                os.kill(killed[0], signal.SIGKILL)
            yield outcome

    monkeypatch.setattr(cluster.Cluster, "run", run_and_kill)
    with started(3) as own:
        assert nodes_of(gw.Study("sales.csv", "units", client=own, **options)) == expected
        assert len(killed) == 1


def test_a_scheduler_that_is_absent_closed_or_without_workers_is_named(glasswood, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECTING", 0.5)
    monkeypatch.setattr(cluster, "AWAITING_WORKERS", 0.2)
    TABLE.write_csv("sales.csv")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        status, _, said = glasswood(f"fit sales.csv --target units --scheduler {address}")
    assert (status, f"No Dask scheduler answers at {address}" in said) == (2, True)
    with started(0) as idle, pytest.raises(gw.InputError, match="has had no worker"):
        gw.Study(TABLE, "units", client=idle)
    with pytest.raises(gw.InputError, match="lost or closed"):
        gw.Study(TABLE, "units", client=idle)
    with pytest.raises(gw.InputError, match="is no Dask client"):
        gw.Study(TABLE, "units", client=3)
