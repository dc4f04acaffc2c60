"""Routes and synthesized wirings, as a user meets them."""

from pathlib import Path

import pytest

from tests.support import (
    allocate,
    ask,
    codes,
    dump,
    pod,
    read,
    run,
    run_json,
    snapshot,
    write_fleet,
    write_requests,
)
from tpuplan.network.analysis import network_of
from tpuplan.topology.cube import SWITCHES
from tpuplan.topology.factory import recorded_topology
from tpuplan.topology.shape import Shape
from tpuplan.topology.wiring import Wiring

ONE_RING = dict.fromkeys(SWITCHES, 0) | {"x00": 1}
VERIFY = "verify fleet.yaml plan --routes routes"


@pytest.fixture
def exported():
    write_fleet(pod())
    allocate(ask("a", "4x4x4"), ask("small", "2x2x1"))
    run_json("export routes fleet.yaml plan --out routes")


def test_the_load_of_cubes_joined_by_one_ring_is_proved():
    ring = recorded_topology(Shape(4, 4, 12), Wiring.SYNTHESIZED, {"shifts": ONE_RING})
    load = network_of(Wiring.SYNTHESIZED, ring, 50.0).all_to_all
    assert load.link_load == pytest.approx(64 * 64)
    assert load.lower_bound == pytest.approx(64 * 64, rel=0.02)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("4x4x8 --fail c1/x00", "write c1/x00+ or c1/x00- for a link, or x00 for the switch"),
        ("2x2x4 --fail c1/x00+", "uses no optical link"),
    ],
)
def test_analyze_says_why_a_link_cannot_fail(words, said):
    assert said in run_json("analyze", words, code=1)["problems"][0]["message"]


def test_a_lost_switch_never_seems_to_raise_a_rate():
    write_fleet(pod())
    allocate(ask("a", "4x4x12_synthesized"))

    def rate(flags):
        lines = run("allocate fleet.yaml", flags).stdout.splitlines()
        return next(line for line in lines if line.startswith("a ") and "%" in line).split()[-4]

    intact, degraded = rate("--dry-run"), rate("--fail east/z00")
    assert degraded == "?" or float(degraded) < float(intact)


def test_naming_only_a_slice_without_tables_keeps_the_folder(exported):
    before = snapshot("routes")
    refused = run_json("export routes fleet.yaml plan --out routes --slice small", code=1)
    assert "inside one cube: small" in refused["problems"][0]["message"]
    assert snapshot("routes") == before


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        ({"left_out": [{"place": 0, "switch": "x00"}]}, "edited"),
        ({"ideal_link_load": 500}, "wrong-load"),
        ({"ideal_lower_bound": 500}, "wrong-load"),
    ],
)
def test_false_statements_beside_sound_tables_are_not_proved(exported, edit, code):
    dump("routes/a.yaml", read("routes/a.yaml") | edit)
    assert codes(run_json(VERIFY, code=1)) == [code]


@pytest.mark.parametrize("name", ["a.yaml", "a.npy"])
def test_either_file_stands_for_the_pair(exported, name):
    assert codes(run_json(f"validate routes/{name}")) == []
    assert codes(run_json(f"{VERIFY}/{name}")) == []


def test_a_table_without_its_description_is_reported_once(exported):
    Path("routes/a.yaml").unlink()
    (problem,) = run_json(VERIFY, code=1)["problems"]
    assert problem["message"].startswith("this table has no a.yaml beside it")


@pytest.mark.parametrize(
    ("shape", "shifts", "said"),
    [
        ("4x4x12", ONE_RING | {"y12": 3}, "on y12; use 0 to 2"),
        ("4x4x12", ONE_RING | {"x44": 1}, "drop `x44`"),
        ("4x4x12", dict.fromkeys(SWITCHES[:-1], 1), "add z33"),
        ("2x2x2", ONE_RING, "uses no switch; drop `shifts`"),
    ],
)
def test_bad_shifts_name_their_cause(shape, shifts, said):
    refused = run_json("validate", write_requests(ask("a", shape, shifts=shifts)), code=1)
    assert refused["problems"][0]["message"].endswith(said)
