"""A cluster's fleet, plan and state in their first formats. Add to the samples; never edit them."""

import shutil
from pathlib import Path

import pytest

import tpuplan
from tests.support import codes, run_json, snapshot
from tpuplan.files.state.clusters import read_cluster


@pytest.fixture(autouse=True)
def samples(monkeypatch):
    shutil.copytree(Path(__file__).parent / "gke-v1", ".", dirs_exist_ok=True)
    monkeypatch.setenv("TPUPLAN_STATE", "state")


def test_the_fleet_and_the_plan_open_whole_and_nothing_moves():
    assert codes(run_json("verify fleet.yaml plan")) == []
    first, second = tpuplan.load_fleet("fleet.yaml").pods
    assert (first.cluster.context, first.owner, first.reservation) == ("sync", "tpuplan", "r1")
    assert [(f.cube, f.chips.bit_count()) for f in first.failures] == [("k1", 4)] * 2
    assert [(s.name, s.owner) for s in second.slices] == [("small", "tpuplan"), ("theirs", "other")]
    assert [(s.resource_name, s.cubes, s.partition) for s in tpuplan.load_plan("plan").slices] == [
        ("old", ("k4",), None),
        (None, ("m1",), "m1-2h0"),
        (None, ("k3", "k2"), None),
    ]
    before = snapshot()
    assert not run_json("allocate fleet.yaml requests", code=3)["changed"]
    assert snapshot() == before


def test_the_state_still_says_what_is_ours_and_what_was_applied():
    records = read_cluster(Path("state"), "renamed", "https://cluster.example").slices
    pods = tpuplan.load_fleet("fleet.yaml").pods
    ours = {s.name: s.uid for pod in pods for s in pod.slices if s.owner == "tpuplan"}
    assert {name: record.uid for name, record in records.items()} == ours
    assert (records["small"].failures, records["small"].phase) == (2, "active")
    status = run_json("status fleet.yaml plan")
    assert (status["sync"]["last_success"], status["not_applied"]) == ("2026-12-25T11:36:11Z", [])
