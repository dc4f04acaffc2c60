from random import Random

import pytest

from tests.support import (
    TOPOLOGIES,
    allocate,
    ask,
    by_name,
    cubes,
    dump,
    pod,
    read,
    run,
    tables,
    timeless,
    write_fleet,
)


def circuits():
    return sum(map(len, tables().values()))


def test_a_degraded_cube_serves_only_a_resilient_torus_with_one_circuit_less():
    write_fleet(pod(cubes=2), failed=["link east/c2/x12+"])
    refused = allocate(ask("a", "4x4x8", resilient=False), code=3)
    assert "mending east/c2/x12+ would let it in" in refused["unplaced"][0]["reason"]
    placed = allocate(ask("a", "4x4x8"))["slices"][0]
    assert (placed["state"], placed["left_out"], circuits()) == ("degraded", ["c2/x12+"], 95)


@pytest.mark.parametrize(
    ("failed", "fits"),
    [
        (["link east/c1/x00+", "port east/x00/N1"], True),  # one fibre, named twice
        (["link east/c1/x00+", "port east/x00/S1"], False),
        (["port east/x00/N9"], True),
        (["switch east/x00"], True),
        (["switch east/x00", "switch east/y00"], False),
        (["chip east/c1/0.0.0"], False),
    ],
)
def test_what_keeps_a_torus_out(failed, fits):
    write_fleet(pod(cubes=1), failed=failed)
    allocate(ask("a", "4x4x4"), code=0 if fits else 3)
    allocate(ask("small", "2x4x4"), flags="--fresh")


@pytest.mark.parametrize(
    "keys",
    [{"state": "installing"}, {"state": "cordoned"}, {"state": "draining"}, {"held_by": "x"}],
)
def test_a_closed_cube_takes_nothing(keys):
    write_fleet(pod(cubes=cubes(1, c1=keys)))
    assert len(allocate(ask("a", "4x4x4"), ask("b", "1x1x1"), code=3)["unplaced"]) == 2


def test_small_slices_share_a_broken_cube_before_a_whole_one_in_any_pod():
    write_fleet(pod("a"), pod("b"), failed=["host b/c3/h1"])
    placed = allocate(ask("x", "2x2x1"), ask("y", "2x2x1"))["slices"]
    assert [(s["pod"], s["cubes"]) for s in placed] == [("b", ["c3"])] * 2


def test_the_least_important_slice_takes_the_degraded_cube():
    write_fleet(pod(cubes=3), failed=["link east/c1/x00+"])
    placed = by_name(allocate(ask("big", "4x4x8", priority=5), ask("small", "4x4x4"))["slices"])
    assert (placed["big"]["state"], placed["small"]["state"]) == ("ok", "degraded")


def test_a_gang_spans_pods_but_not_generations():
    write_fleet(pod("a", 2), pod("b", 2), pod("c", 2, "v5p"))
    assert not allocate(ask("g", "4x4x8", count=3), code=3)["slices"]
    placed = allocate(ask("g", "4x4x8", count=2))["slices"]
    assert [(s["name"], s["pod"]) for s in placed] == [("g/1", "a"), ("g/2", "b")]


def test_pinned_cubes_keep_their_order_and_come_before_any_priority():
    write_fleet(pod(cubes=cubes(3, c3={"held_by": "old"})))
    result = allocate(
        ask("old", "4x4x8", cubes=["C3", "east/c1"]), ask("new", "4x4x8", priority=9), code=3
    )
    assert result["slices"][0]["cubes"] == ["c3", "c1"]


def test_a_pin_on_a_failed_cube_names_the_failure():
    write_fleet(pod(), failed=["host east/c1/h2"])
    assert (
        "east/c1/h2 has failed"
        in allocate(ask("a", "4x4x4", cubes=["c1"]), code=3)["unplaced"][0]["reason"]
    )


def test_a_patch_moves_one_circuit_end():
    write_fleet(
        pod(cubes=1, patches=[{"link": "c1/x12+", "port": 130}]), failed=["port east/x12/N1"]
    )
    assert allocate(ask("a", "4x4x4", resilient=False))["slices"][0]["state"] == "ok"
    assert tables()["east", "x12"] == {(130, 1, "a")}
    assert tables()["east", "x13"] == {(1, 1, "a")}


def test_a_pod_can_rule_out_twists():
    write_fleet(pod(twist_offered=False))
    assert "offers no twist" in allocate(ask("a", "4x4x8_T"), code=3)["unplaced"][0]["reason"]


@pytest.mark.parametrize(
    ("wanted", "said"),
    [
        (ask("a", "8x8x8"), "can never fit, as the largest pod, east, has 4"),
        (ask("a", "v5p-8"), "no v5p pod"),
        (
            ask("a", "4x8x8", pods=["east"]),
            "east has 2 (of its 4 cubes: 1 used at higher priority, 1 with failed chips)",
        ),
        (ask("a", "4x8x8"), "4 cubes are free in all, but fragmented over 2 pods"),
        (ask("a", "4x4x12"), "mending east/c4/h1 would let it in"),
        (ask("a", "4x4x8", count=3), "there is room for 2"),
    ],
)
def test_a_refusal_gives_counts_and_a_way_forward(wanted, said):
    write_fleet(pod(), pod("west", 2), failed=["host east/c4/h1"])
    result = allocate(ask("first", "4x4x4", priority=1, pods=["east"]), wanted, code=3)
    assert said in result["unplaced"][0]["reason"]


@pytest.mark.parametrize("seed", range(25))
def test_the_repairs_that_a_refusal_names_are_enough(seed):
    random = Random(seed)
    pods = pod("a", 4, spares=seed % 2), pod("b", 4)
    parts = [
        f"{kind} {p}/c{c}/{part}"
        for p in "ab"
        for c in range(1, 5)
        for kind, part in (("host", "h3"), ("link", "x00+"), ("link", "y00-"))
    ]
    failed = [
        *random.sample(parts, 12),
        *random.sample(["switch a/x11", "switch a/x22", "switch b/x11"], 2),
    ]
    wanted = ask("job", random.choice(["4x4x8", "4x4x12"]), count=2, resilient=seed % 3 > 0)
    write_fleet(*pods, failed=failed)
    reason = allocate(wanted, code=3)["unplaced"][0]["reason"]
    mended = reason.split("mending ")[1].replace(",", " ").split()
    write_fleet(*pods, failed=[entry for entry in failed if entry.split()[1] not in mended])
    allocate(wanted, code=3 if "more" in mended else 0)


def test_the_order_of_the_input_does_not_matter():
    fleet, requests = (
        read(TOPOLOGIES / "mixed-fleet.yaml"),
        read(TOPOLOGIES / "production-mix.yaml"),
    )
    requests["slices"] += read(TOPOLOGIES / "mixed-requests.yaml")["slices"][:1]
    for folder in ("one", "two"):
        assert (
            run(
                "allocate", dump("f.yaml", fleet), dump("r.yaml", requests), "--out", folder
            ).exit_code
            == 0
        )
        for items in (fleet["pods"], fleet["failures"], requests["slices"]):
            items.reverse()
    assert timeless("one") == timeless("two")
