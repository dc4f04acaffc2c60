"""What a release read, wrote and offered keeps working. Add to the samples; never edit them."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

import tpuplan
from tests.compatibility.surface import surface
from tests.support import codes, read, run_json, snapshot

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def samples():
    shutil.copytree(HERE / "v1", ".", dirs_exist_ok=True)


def test_the_first_formats_open_whole_and_nothing_moves():
    assert codes(run_json("validate --fleet fleet.yaml .")) == ["degraded-slice"]
    slices = {placed.name: placed for placed in tpuplan.load_plan("plan").slices}
    assert list(slices) == ["adopted", "best", "extra", "gang/1", "gang/2", "no", "pinned"]
    assert (slices["best"].twist, slices["no"].cubes) == ((0, 4, 4), ("010",))
    before = snapshot()
    assert not run_json("allocate fleet.yaml requests.yaml", code=3)["changed"]
    assert snapshot() == before


def test_a_folder_from_an_incident_opens_whole_and_nothing_moves(monkeypatch):
    monkeypatch.chdir(shutil.copytree(HERE / "v1-incident", "incident"))
    warnings = Counter(codes(run_json("validate --fleet fleet.yaml .")))
    assert warnings == {"degraded-slice": 3, "broken-slice": 2}
    plan = tpuplan.load_plan("plan")
    assert [(s.name, s.state, s.cubes) for s in plan.slices] == [
        ("best", "degraded", ("c10", "c11", "c6")),
        ("gang/1", "degraded", ("c9",)),
        ("gang/2", "degraded", ("c7",)),
        ("loses a cube", "broken", ("c8", None)),
        ("scratch", "ok", ("c4",)),
        ("strict", "broken", ("c5", "c3")),
        ("Train A", "ok", ("p1", "p2")),
    ]
    before = snapshot()
    for requests in ("", "requests.yaml"):
        result = run_json("allocate fleet.yaml", requests, code=4)
        assert (result["changed"], result["lingering"]) == (False, ["old"])
        assert [u["name"] for u in result["unplaced"] or result["still_unplaced"]] == ["waits"]
        assert snapshot() == before


def test_a_released_folder_can_be_changed_and_keeps_its_digests(monkeypatch):
    monkeypatch.chdir(shutil.copytree(HERE / "v1-incident", "incident"))
    digest = tpuplan.load_plan("plan").digest
    assert run_json("allocate fleet.yaml --slice more=2x2x1", code=4)["digest"] != digest
    assert read("plan/changes.yaml")["from"] == digest
    assert run_json("allocate fleet.yaml --release more", code=4)["digest"] == digest
    run_json("verify fleet.yaml plan")


def test_no_released_flag_key_or_name_is_gone():
    shutil.copytree(HERE / "v1-incident", "incident")
    released = set((HERE / "released.txt").read_text().splitlines())
    assert released - set(surface()) == set()
