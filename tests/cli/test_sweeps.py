"""Sweeps, options that are given twice, and Dask."""

import csv
import socket
import sys
from functools import partial
from pathlib import Path
from time import sleep

import click
import pytest

from tests.support import codes, pod, run, run_json, write_fleet
from tpuplan.api.workers import worker_pool
from tpuplan.cli.main import COMMANDS, cli
from tpuplan.integrations.dask import cluster
from tpuplan.model.problem import TpuplanError

SIMULATE = "simulate fleet.yaml --host-mtbf 20d --days 2 --runs 2 --queue easy"
GRID = "--sweep host-mttr=1h,2d --sweep spares=0,1,3"


@pytest.fixture(autouse=True)
def small_fleet(scratch_folder):
    write_fleet(pod(cubes=6))


def test_each_row_is_the_plain_command():
    rows = run_json(SIMULATE, GRID, "--workers 1 --plot p.svg --per-job jobs.csv")["rows"]
    settings = [(mttr, spares) for mttr in ("1h", "2d") for spares in "013"]
    assert [tuple(row["options"].values()) for row in rows] == settings
    for row, (mttr, spares) in zip(rows, settings, strict=True):
        alone = run_json(SIMULATE, f"--workers 1 --host-mttr {mttr} --spares {spares}")
        assert row["result"] == alone
        assert row["static_goodput"] == alone["static"]["mean_goodput"]
    sheet = run(SIMULATE, GRID, "--workers 1 --format csv").stdout.splitlines()
    assert [(r["host-mttr"], float(r["ocs_goodput"])) for r in csv.DictReader(sheet)] == [
        (row["options"]["host-mttr"], row["ocs_goodput"]) for row in rows
    ]
    assert "host-mttr=2d" in Path("p.svg").read_text()
    jobs = csv.DictReader(Path("jobs.csv").read_text().splitlines())
    assert {(job["host-mttr"], job["spares"]) for job in jobs} == set(settings)


def test_a_flag_is_swept_and_a_value_stays_text():
    Path("=$a$.csv").write_text("arrival,duration,shape\n0,1d,4x4x4\n")
    flags = "--no-faults --workers 1 --sweep preempt=no,yes --sweep jobs==$a$.csv"
    rows = run_json("simulate fleet.yaml", flags)["rows"]
    assert [row["result"]["ocs"]["policy"]["preempt"] for row in rows] == [False, True]
    assert "\nyes,'=$a$.csv," in run("simulate fleet.yaml --format csv", flags).stdout


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        ("--sweep host-mtr=1d", 2, "did you mean `host-mttr`"),
        ("--sweep host-mttr", 2, "lacks a value"),
        ("--sweep host-mttr=1d,1d", 2, "value twice"),
        ("--sweep host-mttr=1d --sweep host_mttr=2d", 2, "names host-mttr twice"),
        ("--sweep days=1,2", 2, "both given and swept"),
        ("--sweep format=csv", 2, "cannot be swept"),
        ("--sweep spares=1,-1", 2, "--sweep spares: -1"),
        ("--sweep host-mttr=1d,7", 1, "with host-mttr=7: --host-mttr: the duration 7 has no unit"),
    ],
)
def test_bad_sweeps(flags, code, words):
    assert words in run_json(SIMULATE, flags, "--plot p.png", code=code)["problems"][0]["message"]
    assert not Path("p.png").exists()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_warns_of_an_option_given_twice(name):
    for option in cli.get_command(None, name).params:
        if isinstance(option, click.Option):
            once = option.opts[0] + " 1" * (not option.is_flag)
            told = run(name, once, once, "--help").stderr
            assert ("[repeated-option]" in told) == (not option.is_flag and not option.multiple)


def test_the_last_of_a_repeated_option_counts():
    ran = run("stragglers --workers=3 --workers 2")
    assert "on 2 workers" in ran.stdout and "--workers is given 2 times" in ran.stderr


def test_a_dask_cluster_gives_the_same_bytes(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "PATIENCE", 1)
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(
        n_workers=0, processes=False, protocol="tcp://", host="127.0.0.1", **quiet
    ) as local:
        line = SIMULATE, "--sweep host-mttr=1h,2d --format json"
        dask = f"--dask {local.scheduler_address}"
        assert "has no worker" in run(*line, dask).stderr
        monkeypatch.setattr(cluster, "PATIENCE", 30)
        local.scale(1)
        assert run(*line, dask).stdout == run(*line, "--workers 1").stdout
        assert local.scheduler.n_tasks > 0
        with monkeypatch.context() as patch:
            patch.setattr("tpuplan.api.workers.__version__", "0.1")
            assert "install 0.1 on its scheduler" in " ".join(run(*line, dask).stderr.split())
        monkeypatch.setattr(cluster, "PATIENCE", 1)
        with (
            pytest.raises(TpuplanError, match="run again"),
            worker_pool(None, local.scheduler_address) as workers,
        ):
            naps = workers([partial(sleep, 0.2)] * 99)
            next(naps)
            for link in list(local.scheduler.client_comms.values()):
                local.scheduler.loop.add_callback(link.abort)
            list(naps)


def test_a_missing_cluster_or_extra(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "PATIENCE", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        line = SIMULATE, f"--host-mttr 1d --dask tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert codes(run_json(*line, code=1)) == ["cluster-unreadable"]
        assert codes(run_json(SIMULATE, "--host-mttr 1d --dask 127.0.0.1", code=2)) == ["usage"]
        assert "certificates" in run(line[0], line[1].replace("tcp:", "tls:")).stderr
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "tpuplan[dask]" in run_json(*line, code=1)["problems"][0]["message"]
