import os
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

import tpuplan
from tests.network.route_oracle import followed, ports_of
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
)
from tpuplan.network.flows.compiled_paths import CompiledPaths
from tpuplan.network.flows.paths import Paths
from tpuplan.network.routing.annealing import balanced_forest
from tpuplan.network.routing.orders import up_then_down
from tpuplan.network.routing.ports import neighbours
from tpuplan.topology.chip_graph import ChipGraph
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import Torus

THREE_LINKS = ["link east/c1/x00+", "link east/c2/y12-", "link east/c2/z31+"]


def exported(shape, wiring="regular", failed=(), flags=""):
    write_fleet(pod(cubes=5))
    allocate(ask("a", shape, wiring=wiring))
    write_fleet(pod(cubes=5), failed=failed)
    allocate()
    run_json("export routes fleet.yaml plan --out routes", flags)
    return np.load("routes/a.npy"), read("routes/a.yaml")


def verified(code):
    return run_json("verify fleet.yaml plan --routes routes", code=code)


def forge(table, **keys):
    """Damage that the digest does not give away."""
    np.save("routes/a.npy", table)
    digest = sha256(table.tobytes()).hexdigest()
    dump("routes/a.yaml", read("routes/a.yaml") | {"table_digest": digest} | keys)
    return verified(1)


@pytest.mark.parametrize(
    ("shape", "wiring", "failed", "most"),
    [
        ("4x4x4", "regular", [], 33),
        ("4x4x8", "regular", [], 129),
        ("4x4x8", "twisted", [], 74),
        ("4x4x12", "best", [], 129.3 * 1.02),
        ("4x4x8", "regular", ["switch east/z00"], 136.5 * 1.05),
        ("4x4x8", "twisted", THREE_LINKS, 74 * 1.05),
        ("4x4x12", "synthesized", [], 114),
        ("4x4x12", "synthesized", ["switch east/y21"], 114 * 1.05),
        ("4x4x12", "synthesized", THREE_LINKS, 114 * 1.05),
    ],
)
def test_tables_are_sound_and_near_the_ideal(shape, wiring, failed, most):
    table, stated = exported(shape, wiring, failed)
    load, hops, can_deadlock = followed(ports_of("a"), table)
    assert (load, round(hops, 4), can_deadlock) == (stated["link_load"], stated["mean_hops"], False)
    assert stated["ideal_lower_bound"] <= load <= most
    assert (table.dtype, set(table.diagonal())) == (np.uint8, {255})
    assert verified(0)["checked"]["routes"] == 1
    assert run_json("analyze --plan plan --slice a --routed")["routed"]["link_load"] == load


@pytest.mark.parametrize("wiring", ["twisted", "synthesized"])
@pytest.mark.parametrize("vcs", [1, 3])
def test_any_number_of_vcs_gives_sound_tables(wiring, vcs):
    table, stated = exported("4x4x8", wiring, THREE_LINKS, f"--vcs {vcs}")
    assert table[table != 255].max() // 8 < vcs == stated["vcs"]
    load, _, can_deadlock = followed(ports_of("a"), table)
    assert not can_deadlock
    assert load < 2 * stated["ideal_link_load"]


def test_the_last_resort_connects_a_slice_that_is_barely_in_one_piece():
    lost = {(c, f"z{u}{v}") for c in range(2) for u in range(4) for v in range(4)} - {(0, "z12")}
    ahead = neighbours(ChipGraph(Torus(Shape(4, 4, 8)), frozenset(lost)))
    forest = balanced_forest(ahead, up_then_down(ahead, 1), 3, 0, lambda _: None)
    ports = {at: int(chip) for at, chip in np.ndenumerate(ahead) if chip >= 0}
    load, _, can_deadlock = followed(ports, forest.trees.T)
    assert (load, can_deadlock) == (64 * 64, False)


def test_tables_outlive_a_repair_but_not_a_lost_link():
    exported("4x4x8", "twisted")
    before = snapshot("routes")["a.npy"]
    write_fleet(pod(cubes=5), failed=["host east/c1/h3"])
    assert allocate()["slices"][0]["cubes"] == ["c3", "c2"]
    verified(0)
    run_json("export routes fleet.yaml plan --out again")
    assert snapshot("again")["a.npy"] == before
    write_fleet(pod(cubes=5), failed=["host east/c1/h3", "link east/c2/x01+"])
    allocate()
    assert "stale-routes" in codes(verified(1))


def test_each_kind_of_damage_is_named():
    table, stated = exported("4x4x4", failed=["link east/c1/x00+"])

    def changed(*entries):
        copy = table.copy()
        for chip, goal, code in entries:
            copy[chip, goal] = code
        return copy

    for damaged, code, words in [
        (changed((48, 5, 0)), "missing-link", "from chip 48 to chip 5"),
        (changed((3, 9, 6)), "bad-route", "from chip 3 to chip 9"),
        (changed((3, 9, 16)), "bad-route", "a VC below 2"),
        (changed((3, 9, 255)), "bad-route", "from chip 3 to chip 9"),
        (changed((7, 7, 2)), "bad-route", "not 255"),
        (changed((0, 40, 4), (1, 40, 5)), "no-arrival", "from chip 0 to chip 40"),
        (
            changed(*((z, goal, 4) for z in range(4) for goal in range(4) if z != goal)),
            "deadlock",
            "vc0 -> chip",
        ),
    ]:
        problems = {p["code"]: p["message"] for p in forge(damaged)["problems"]}
        assert words in problems[code]
    assert "wrong-load" in codes(forge(table, link_load=stated["link_load"] - 1))


@pytest.mark.parametrize("command", ["verify fleet.yaml plan --routes routes", "validate routes"])
def test_a_table_that_is_edited_cut_short_or_gone_is_refused(command):
    exported("4x4x4")
    run_json(command)
    path = Path("routes/a.npy")
    whole = path.read_bytes()
    for damaged in (whole[:-2] + bytes([whole[-2] ^ 8, 255]), whole[:-9], b""):
        path.write_bytes(damaged)
        assert {"edited", "unreadable"} & set(codes(run_json(command, code=1)))
    path.unlink()
    assert codes(run_json(command, code=1)) == ["unreadable"]


def test_equal_slices_share_tables_and_others_are_passed_over():
    write_fleet(pod(cubes=3), pod("gke", 1, "tpu7x", managed="gke"))
    allocate(
        ask("g", "4x4x4", count=2, pods=["east"]),
        ask("m", "4x4x4", pods=["gke"]),
        ask("s", "2x2x1"),
    )
    found = tpuplan.routes(tpuplan.load_fleet("fleet.yaml"), "plan")
    assert [placed.name for placed in found.tables] == ["g/1", "g/2"]
    assert found["g/1"] is found["g/2"]
    assert found.notes == (
        "Passed over, as in a managed pod: m.",
        "Passed over, as inside one cube: s.",
    )
    run_json("export routes fleet.yaml plan --out routes --slice g/2")
    assert codes(verified(0)) == ["no-routes"]


def test_a_link_can_be_named_by_either_end():
    plus, minus = (run_json("analyze 4x4x12 --fail", link) for link in ("c1/z01+", "east/c2/z01-"))
    assert (plus["missing_links"], plus) == (1, minus)
    assert run("analyze 4x4x12 --fail c4/z01+").exit_code == 1


def test_compiled_paths_agree_with_scipy():
    graph = ChipGraph(Torus(Shape(4, 4, 12)), frozenset([(0, "z01"), (2, "x33")]))
    ours, theirs = CompiledPaths(graph), Paths(graph)
    prices = np.random.default_rng(1).uniform(0.01, 1, len(ours.axis))
    assert ours.hops() == pytest.approx(theirs.hops())
    assert ours.bound(prices) == pytest.approx(theirs.bound(prices))
    assert ours.loads(ours.sources[:9], prices) == pytest.approx(
        theirs.loads(ours.sources[:9], prices)
    )


def test_the_bytes_do_not_depend_on_the_threads():
    script = (
        "import hashlib, tpuplan.network.routing.annealing as a; a._TWO_LANES_FROM = 64\n"
        "from tpuplan.network.routing.router import route, ChipGraph\n"
        "from tpuplan.topology.torus import Torus; from tpuplan.topology.shape import Shape\n"
        "print(hashlib.sha256(route(ChipGraph(Torus(Shape(4, 4, 4))), 2, 99).trees).hexdigest())"
    )
    one, two = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"NUMBA_NUM_THREADS": n}
        )
        for n in "12"
    )
    assert one == two
