"""What 1.1 wrote still opens, and what its manual shows keeps working. Never edit a sample."""

import shutil
from pathlib import Path

import pytest

import tpuplan
from tests.compatibility.later_surface import later_surface
from tests.support import run_json, snapshot

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def samples(monkeypatch):
    shutil.copytree(HERE / "v1-history", ".", dirs_exist_ok=True)
    monkeypatch.delenv("TPUPLAN_STATE", raising=False)


def test_a_sealed_folder_with_a_history_and_routes_opens_whole_and_nothing_moves():
    assert run_json("verify fleet.yaml plan --routes routes")["ok"]
    plan = tpuplan.load_plan("plan")
    assert [(s.name, s.wiring, s.cubes) for s in plan.slices[:2]] == [
        ("gives", "regular", (None, None)),
        ("moe", "synthesized", ("c4", "c2")),
    ]
    assert (plan.slices[1].request.protected, plan.slices[2].request.min_count) == (True, 2)
    assert [entry.message for entry in tpuplan.log("plan").entries] == ["first plan", "", "salvage"]
    before = snapshot()
    assert not run_json("allocate fleet.yaml requests.yaml", code=4)["changed"]
    assert snapshot() == before


def test_its_history_still_leads_back():
    run_json("mark fleet.yaml ok east/c1/h1 east/c3 east/c7")
    slices = run_json("rollback fleet.yaml --to 1 --force")["slices"]
    assert [entry["cubes"] for entry in slices[:2]] == [["c3", "c4"], ["c1", "c2"]]


def test_no_flag_key_or_name_is_gone():
    released = set((HERE / "released-1.1.txt").read_text().splitlines())
    assert released - set(later_surface()) == set()
