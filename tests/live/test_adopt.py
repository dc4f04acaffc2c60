"""`adopt` recognises any torus, and a plan made from its requests changes no circuit."""

import json
from itertools import combinations_with_replacement, product
from math import prod
from pathlib import Path
from random import Random

import pytest

from tests.live.rig import on
from tests.model_switch import SWITCHES, fibre_pairs, port_of
from tests.support import allocate, ask, codes, cubes, pod, read, run, run_json, write, write_fleet
from tests.support import tables as planned_tables


def torus(grid, twist, names):
    return {
        "shape": "x".join(str(4 * length) for length in grid),
        "wiring": "twisted",
        "twist": dict(zip(("xy", "xz", "yz"), (4 * offset for offset in twist), strict=True)),
        "cubes": names,
    }


def tables_of(home, *slices):
    tables = {switch: set() for switch in SWITCHES}
    for switch, plus, minus in (link for placed in slices for link in fibre_pairs(placed)):
        tables[switch].add((port_of(home, plus, switch, "+"), port_of(home, minus, switch, "-")))
    return tables


def save(tables):
    for switch, pairs in tables.items():
        entries = {f"{n}/{s}": {"a_side": f"{n}A", "b_side": f"{s}B"} for n, s in pairs}
        write(f"live/east/{switch}.json", json.dumps({"OCS_CROSS_CONNECT": entries}))


def planned():
    return {switch: {c[:2] for c in table} for (_, switch), table in planned_tables().items()}


def pods_of_tori():
    """Every shape of up to 9 cubes, and a few more. Those of up to 4 come with every twist."""
    cases = []
    for grid in (g for g in combinations_with_replacement(range(1, 10), 3) if prod(g) <= 9):
        twists = list(product(range(grid[1]), range(grid[2]), range(grid[2])))
        cases += product([grid], twists if prod(grid) <= 4 else Random(1).sample(twists, 1))
    pods = [[]]
    for case in (*cases, ((2, 2, 4), (0, 2, 2)), ((2, 3, 3), (2, 1, 2))):
        if sum(prod(grid) for grid, _ in (*pods[-1], case)) > 64:
            pods.append([])
        pods[-1].append(case)
    return pods


@pytest.mark.parametrize("cases", pods_of_tori())
def test_any_torus_on_shuffled_ports_and_patches_is_adopted_as_it_stands(cases):
    random = Random(str(cases))
    names = [f"c{n}" for n in random.sample(range(1, 65), 64)]
    ports = random.sample(range(1, 129), 64)
    home = pod(
        cubes=[{"name": f"c{n}", "port": port} for n, port in enumerate(ports, 1)],
        patches=[
            {"link": f"{names[-1]}/x00+", "port": 135},
            {"link": f"{names[-2]}/z31-", "port": 131},
        ],
    )
    write_fleet(home)
    slices = [torus(g, twist, [names.pop() for _ in range(prod(g))]) for g, twist in cases]
    save(tables := tables_of(home, *slices))
    found = run_json("adopt fleet.yaml live --out found.yaml")
    assert not found["unexplained"] and len(found["slices"]) == len(slices)
    run_json("allocate fleet.yaml found.yaml")
    assert planned() == tables


def test_a_live_pod_is_adopted_and_applied_without_one_write(rig):
    rig.slices = [torus((1, 1, 3), (0, 1, 2), ["c4", "c6", "c2"]) | {"name": "a", "pod": "east"}]
    for _, switch, *pair in rig.wanted():
        rig.put(switch, *pair)
    write("found.yaml", run("adopt fleet.yaml").stdout)
    run_json("allocate fleet.yaml found.yaml")
    assert rig.apply()["ok"] and not rig.writes
    rig.run(on("next", 2), flags="--release east-c2")
    assert rig.lit() == rig.wanted()


@pytest.fixture
def two_rings():
    home = pod(cubes=cubes(6))
    write_fleet(home)
    rings = torus((1, 1, 3), (0, 0, 0), ["c1", "c2", "c3"]), torus((1, 1, 1), (0, 0, 0), ["c5"])
    return tables_of(home, *rings)


@pytest.mark.parametrize("failure", ["link east/c1/z12+", "link east/c2/z12-", "switch east/z12"])
def test_circuits_that_a_listed_failure_took_are_not_missed(two_rings, failure):
    write_fleet(pod(cubes=6), failed=[failure])
    two_rings["z12"] -= {(1, 2)} if "link" in failure else two_rings["z12"]
    save(two_rings)
    assert not run_json("adopt fleet.yaml live --out found.yaml")["unexplained"]
    run_json("allocate fleet.yaml found.yaml")
    assert planned() == two_rings


@pytest.mark.parametrize(
    ("remove", "add", "words", "adopted"),
    [
        ({(1, 2)}, set(), "lacks 1 circuit, at east/c1/z12+", ["east-c5"]),
        ({(1, 2), (2, 3)}, {(1, 3), (2, 2)}, "the switches disagree", ["east-c5"]),
        (set(), {(1, 4)}, "c1/z12+ is in two circuits", ["east-c5"]),
        (set(), {(4, 6)}, "no circuit leaves c4", ["east-c1", "east-c5"]),
        (set(), {(99, 99)}, "no fibre in the fleet", ["east-c1", "east-c5"]),
    ],
)
def test_what_forms_no_torus_is_listed_and_not_adopted(two_rings, remove, add, words, adopted):
    two_rings["z12"] = two_rings["z12"] - remove | add
    save(two_rings)
    found = run_json("adopt fleet.yaml live")
    (entry,) = found["unexplained"]
    assert words in entry["reason"] and [s["name"] for s in found["slices"]] == adopted


def test_an_unread_switch_a_failed_host_and_falling_axes_are_listed(two_rings):
    write_fleet(home := pod(cubes=cubes(6)), failed=["host east/c5/h1"])
    falling = tables_of(home, torus((2, 1, 1), (0, 0, 0), ["c4", "c6"]))
    save({switch: pairs | falling[switch] for switch, pairs in two_rings.items()})
    write("live/east/y00.json", "")
    reasons = " ".join(e["reason"] for e in run_json("adopt fleet.yaml live")["unexplained"])
    assert all(w in reasons for w in ("y00 could not be read", "c5/h1 has failed", "8x4x4"))


def test_somebodys_requests_are_never_overwritten(two_rings):
    save(two_rings)
    write("mine.yaml", "slices: []\n")
    assert codes(run_json("adopt fleet.yaml live --out mine.yaml", code=1)) == ["unwritable"]
    assert read("mine.yaml") == {"slices": []}


def test_a_request_may_state_its_twist():
    write_fleet(home := pod(cubes=cubes(4)))
    wanted = torus((1, 1, 3), (0, 1, 2), ["c4", "c1", "c2"])
    allocate(ask("a", "4x4x12", cubes=wanted["cubes"], twist=wanted["twist"]))
    assert planned() == tables_of(home, wanted)
    run_json("verify fleet.yaml plan")


@pytest.mark.parametrize(
    "keys",
    [
        {"shape": "4x4x12", "twist": {"xy": 0, "xz": 3, "yz": 0}},
        {"shape": "4x4x12", "twist": {"xy": 0, "xz": 12, "yz": 0}},
        {"shape": "4x4x12", "twist": {"xy": 0, "xz": 4, "yz": 0}, "wiring": "regular"},
        {"shape": "2x2x2", "twist": {"xy": 0, "xz": 4, "yz": 0}},
    ],
)
def test_a_twist_that_cannot_be_wired_is_refused(keys):
    write_fleet(pod())
    (problem,) = allocate({"name": "a", **keys}, code=1)["problems"]
    assert problem["file"] == "requests.yaml" and not Path("plan/plan.yaml").exists()
