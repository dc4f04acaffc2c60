"""Each slice that loses a circuit has an event, and is listed as a stop or a restart, not both."""

import pytest

from tests.support import allocate, ask, cubes, pod, run, tables, write_fleet

EAST = pod(cubes=cubes(4))


def events(result):
    return [(event["slice"], event["event"]) for event in result["events"]]


@pytest.mark.parametrize(
    ("dead", "event", "code"), [([], "degraded", 0), (["cube east/c4"], "broken", 4)]
)
def test_one_link_is_mended_as_another_fails(dead, event, code):
    write_fleet(EAST)
    allocate(ask("a", "4x4x16"))
    write_fleet(EAST, failed=["link east/c1/x00+", *dead])
    allocate(code=code)
    write_fleet(EAST, failed=["link east/c2/x01+", *dead])
    assert events(allocate(code=code)) == [("a", event)]
    assert events(allocate(code=code)) == []


@pytest.mark.parametrize("flags", ["", "--fresh"])
def test_a_circuit_follows_a_patch(flags):
    write_fleet(EAST)
    allocate(ask("a", "4x4x16"))
    before = tables()
    write_fleet(EAST | {"patches": [{"link": "c1/x00+", "port": 99}]})
    result = allocate(ask("a", "4x4x16"), flags=flags)
    assert before["east", "x00"] - tables()["east", "x00"]
    assert (events(result), result["stops"], result["restarts"]) == ([("a", "rewired")], [], [])


def test_a_cube_with_a_bad_link_is_renamed_with_no_event():
    write_fleet(EAST, failed=["link east/c1/x00+"])
    allocate(ask("a", "4x4x16"))
    write_fleet(pod(cubes=cubes(4, c1={"name": "new"})), failed=["link east/new/x00+"])
    assert events(allocate()) == []


def test_a_move_is_a_stop_and_a_repair_is_a_restart():
    write_fleet(EAST)
    allocate(ask("moves", "4x4x4", cubes=["c1"]), ask("fails", "4x4x4", cubes=["c2"]))
    write_fleet(pod(cubes=cubes(4, c1={"state": "draining"})), failed=["host east/c2/h1"])
    text = " ".join(run("allocate fleet.yaml").stdout.split())
    assert text.startswith(
        "Stopped - moves: east/c1 is draining; now on c4; start it again "
        "Must restart - fails: host east/c2/h1 failed; now on c3 slice"
    )
    assert "; 1 stop; 1 restart." in text
