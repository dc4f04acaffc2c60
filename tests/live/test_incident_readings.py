"""Switches whose readings are empty or false. Not knowing is never a reason to cut."""

import shutil
import time
from pathlib import Path

import pytest

from tests.live.rig import IMPATIENT, on, ready
from tests.live.turns import TURN, errors, mark, planned, report, turn_at
from tests.support import ask, codes, run_json, write_requests
from tpuplan.integrations.emulator.device import Lie


def lie(rig, what, *switches, reads=None):
    for (_, name), device in rig.devices.items():
        if not switches or name in switches:
            device.lie, device.false_reads = what, reads


@pytest.fixture
def clock(monkeypatch):
    """Seconds that have been skipped."""
    skipped, now = [0], time.time
    monkeypatch.setattr("time.time", lambda: now() + skipped[0])
    return skipped


def test_empty_status_tables_cause_no_write(sonic, clock):
    write_requests(on("a", 1, 2, 3), on("b", 4))
    run_json(TURN)
    success, sonic.calls = report()["last_success"], []
    lie(sonic, Lie.NO_STATUS)
    for clock[0] in (30, 600, 7200):
        result = run_json(TURN, IMPATIENT, code=1)
        assert codes(result) == ["no-status"] and not ready(result)
    assert not sonic.writes and report()["last_success"] == success
    lie(sonic, None)
    assert ready(run_json(TURN)) == {"a", "b"} and not sonic.writes


def test_switches_that_read_wholly_empty_lose_no_light(rig):
    write_requests(on("a", 1, 2, 3))
    run_json(TURN)
    lit, rig.calls = rig.lit(), []
    lie(rig, Lie.EMPTY)
    assert not turn_at(0, timeout=0.02).ok
    assert rig.lit() == lit and "remove" not in {call.verb for call in rig.writes}


@pytest.mark.parametrize("reads", [1, 2, 3])
def test_one_empty_reading_during_a_release_disowns_nothing(rig, reads):
    rig.run(on("a", 1, 2), on("b", 3, 4))
    rig.plan(on("a", 1, 2), flags="--prune")
    lie(rig, Lie.EMPTY, "y11", reads=reads)
    turn_at(0, timeout=0.02)
    lie(rig, None)
    rig.apply()
    assert rig.lit() == rig.wanted()
    mark("failed", "east/c1/h1")
    rig.run()
    assert rig.lit() == rig.wanted()


def test_a_dark_circuit_alone_is_made_again_and_backs_off(sonic, clock):
    write_requests(on("a", 1, 2, 3))
    run_json(TURN)
    device = sonic.devices["east", "x00"]
    key, path = next(iter(device.paths.items()))
    device.stuck.add((0, path.pair[0]))
    device.paths[key] = path._replace(is_valid=False)
    lit, tried = sonic.lit(), []
    for clock[0] in (0, 30, 70, 130, 200):
        sonic.calls.clear()
        assert errors(turn_at(0, timeout=0.02)) == [("untuned", "east")]
        assert sonic.lit() == lit
        tried.append(bool(sonic.writes))
    assert tried == [True, False, True, False, True]


def test_a_pod_that_calls_every_circuit_dark_waits_for_a_person(sonic, clock):
    write_requests(on("a", 1, 2, 3, 4, 5))
    run_json(TURN)
    sonic.calls.clear()
    lie(sonic, Lie.DARK)
    for clock[0] in (0, 7200):
        assert errors(turn_at(0, timeout=0.02)) == [("brake", "east")]
    assert not sonic.writes
    sonic.apply(IMPATIENT, code=5)
    assert sonic.writes


def is_safe(part, flags=""):
    return run_json(f"status fleet.yaml --part {part}", flags)["safe_to_remove"]


def test_a_drained_cube_is_safe_only_once_its_small_slice_has_left(rig):
    rig.run(ask("small", "2x2x1"))
    cube = f"east/{planned()['small']['cubes'][0]}"
    mark("draining", cube)
    rig.plan()
    assert is_safe(cube) is False
    assert is_safe(cube, "--state staet") is None
    rig.apply("--before-stop 'echo $TPUPLAN_SLICE > stopped'")
    assert is_safe(cube) is True and Path("stopped").read_text() == "small\n"


def test_a_failed_switch_is_safe_once_no_plan_needs_it(rig):
    rig.run(on("a", 1, 2))
    assert is_safe("east/x00") is False
    rig.devices["east", "x00"].is_dead = True
    mark("failed", "east/x00")
    rig.run()
    assert is_safe("east/x00") is True


def test_a_slice_whose_circuits_are_made_again_is_named_as_interrupted(sonic):
    write_requests(on("a", 1, 2))
    run_json(TURN)
    lie(sonic, Lie.DARK, "x00", reads=1)
    assert [s.touched for s in turn_at(0).applied.slices] == [False]
    lie(sonic, Lie.DARK, "x00")
    assert turn_at(0, timeout=0.02).applied.interrupted == ("a",)


def test_a_switch_that_is_replaced_interrupts_nobody(rig):
    rig.run(on("a", 1, 2))
    mark("failed", "east/x00")
    rig.run()
    rig.wipe("x00")
    mark("ok", "east/x00")
    assert not rig.run()["interrupted"] and rig.lit() == rig.wanted()


def test_a_small_slice_that_has_moved_is_ready_to_start(sonic):
    assert sonic.run(ask("small", "2x2x1"))["slices"][0]["touched"]
    assert not sonic.apply()["slices"][0]["touched"]
    mark("failed", "east/c1")
    assert sonic.run()["slices"][0]["touched"]


def test_a_lost_state_is_rebuilt_although_its_first_reading_was_false(rig):
    rig.run(on("a", 1, 2))
    shutil.rmtree("plan/applied")
    lie(rig, Lie.EMPTY, reads=1)
    turn_at(0, timeout=0.02)
    assert ready(rig.apply()) == {"a"}
