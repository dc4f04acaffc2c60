"""Stored states carry on with no circuit touched. Add to the samples; never edit them."""

import json
import shutil
from pathlib import Path
from random import Random

import pytest

from tests.live.rig import ready
from tests.model_switch import SWITCHES
from tests.support import ROOT, codes, read, run, run_json
from tpuplan.integrations.emulator.device import Device

STOPPED = "--before-stop 'echo $TPUPLAN_SLICE >> stopped'"


@pytest.fixture(params=["v1", "v2"])
def running(request, sonic, monkeypatch):
    """Pod west's state is two changes behind: `old` was released, and is still lit."""
    samples = ROOT / "tests/compatibility"
    shutil.copytree(samples / "running-v1", ".", dirs_exist_ok=True)
    lit = {}
    for path in Path("state/pods").iterdir():
        lit |= json.loads(path.read_text())["switches"]
    for pod, switch in ((pod, switch) for pod in ("east", "west") for switch in SWITCHES):
        sonic.devices[pod, switch] = device = Device(136)
        device.add({f"{n}A-{s}B": (n, s) for n, s, *_ in lit[f"localhost:1/{pod}/{switch}"]})
    if request.param == "v2":
        shutil.rmtree("state")
        shutil.copytree(samples / "state-v2", "state")
    sonic.homes, sonic.slices = read("fleet.yaml")["pods"], read("plan/plan.yaml")["slices"]
    monkeypatch.setenv("TPUPLAN_STATE", "state")
    return sonic


def test_a_pod_that_is_up_to_date_gets_no_write(running):
    assert ready(running.apply("--pod east")) == {"big", "small", "tiny"}
    assert not running.writes


def test_a_pod_that_is_behind_catches_up_through_the_gate(running):
    result = running.apply(STOPPED)
    assert ready(result) == {"big", "small", "tiny", "stays"} and running.lit() == running.wanted()
    assert Path("stopped").read_text() == "old\n"
    assert {(call.pod, call.verb) for call in running.writes} == {("west", "remove")}


def test_the_first_run_may_be_a_sync_that_repairs(running):
    run_json("mark fleet.yaml failed east/c2/h1")
    running.slices = run_json("sync fleet.yaml --yes", STOPPED)["slices"]
    assert running.lit() == running.wanted()
    assert sorted(Path("stopped").read_text().split()) == ["big", "old"]


def test_another_plan_is_refused(running):
    run_json("allocate fleet.yaml --slice x=4x4x24 --out plna")
    assert set(codes(run_json("apply fleet.yaml plna --yes", code=1))) == {"old-checkout"}
    assert not running.writes


def _damaged(data, random):
    """One value, anywhere in it, becomes one of another type."""
    if isinstance(data, dict | list) and data and random.random() < 0.75:
        key = random.choice(list(data) if isinstance(data, dict) else range(len(data)))
        data[key] = _damaged(data[key], random)
        return data
    return random.choice([[[]], {"": {}}] if isinstance(data, str | int | None) else [7.5, "x"])


def test_a_damaged_state_of_any_form_is_named(running):
    path, random = min(Path("state/pods").iterdir()), Random(1)
    whole = path.read_text()
    texts = [json.dumps(_damaged(json.loads(whole), random)).encode() for _ in range(20)]
    for text in [*texts, b"", b"\xff\x00", b"[" * 100_000, whole[:99].encode()]:
        path.write_bytes(text)
        assert codes(running.apply(code=1)) == ["damaged-state"]
        assert run("status fleet.yaml --part east/c2").exit_code == 1
    assert not running.writes
