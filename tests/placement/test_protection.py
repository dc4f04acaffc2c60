"""Who may be stopped, and how many."""

import pytest

import tpuplan
from tests.support import (
    allocate,
    ask,
    by_name,
    codes,
    fleet,
    pod,
    run,
    snapshot,
    write_fleet,
)

LLM = ask("llm", "4x4x4", protected=True, owner="ml", priority=-9)


def notes(document, code):
    return [note["message"] for note in document["notes"] if note["code"] == code]


def stopped(document):
    return [stop["name"] for stop in document["stops"]]


def test_a_large_low_job_is_evicted_before_a_small_high_one():
    write_fleet(pod(cubes=3))
    allocate(ask("high", "4x4x4", priority=8), ask("low", "4x4x8", priority=-2, owner="kim"))
    assert allocate(flags="--slice u=4x4x4 --priority 9 --preempt", code=3)["stops"] == [
        {"name": "low", "priority": -2, "cause": "preempted for u", "owner": "kim"}
    ]


def test_the_lowest_priority_is_the_one_moved():
    write_fleet(pod(cubes=2), pod("west", 2))
    allocate(
        ask("high", "4x4x4", priority=100, cubes=["east/c1"]),
        ask("low", "4x4x4", priority=-1, cubes=["west/c1"]),
    )
    assert stopped(allocate(flags="--slice u=4x4x8 --max-moves 1")) == ["low"]


def test_preemption_passes_a_protected_slice_over_and_says_so_even_with_force():
    write_fleet(pod(cubes=2))
    allocate(LLM, ask("other", "4x4x4", priority=5))
    result = allocate(flags="--slice u=4x4x4 --priority 9 --preempt --force", code=3)
    assert stopped(result) == ["other"]
    assert notes(result, "protected") == ["llm is protected, and passed over by --preempt"]


def test_moves_pass_a_protected_slice_over_and_say_so():
    write_fleet(pod(cubes=2), pod("west", 1))
    allocate(LLM | {"cubes": ["east/c1"]})
    result = allocate(flags="--slice u=4x4x8 --max-moves 1", code=3)
    assert stopped(result) == []
    assert notes(result, "protected") == ["llm is protected, and passed over by --max-moves"]


def test_pruning_passes_a_protected_slice_over_and_says_so():
    write_fleet(pod())
    allocate(LLM, ask("old", "4x4x4"))
    result = allocate(ask("new", "4x4x4"), flags="--prune")
    assert stopped(result) == ["old"]
    assert notes(result, "protected") == [
        "llm is protected, so --prune passes it over; --release llm --force frees it"
    ]


def test_a_protected_slice_leaves_a_draining_cube_only_when_healed_by_force():
    write_fleet(pod())
    allocate(LLM)
    run("mark fleet.yaml draining east/c1")
    reason = "it is protected; `allocate --heal llm --force` moves it"
    assert allocate()["blocked_drains"] == [{"cube": "east/c1", "slice": "llm", "reason": reason}]
    assert codes(allocate(flags="--heal llm", code=1)) == ["protected"]
    result = allocate(flags="--heal llm --force")
    assert (result["slices"][0]["cubes"], result["blocked_drains"]) == (["c2"], [])


@pytest.mark.parametrize(
    ("requests", "flags"),
    [
        ([], "--release llm"),
        ([ask("new", "4x4x4")], "--fresh"),
        ([LLM | {"shape": "4x4x8"}], "--replace llm"),
        ([], "--heal llm"),
    ],
)
def test_a_flag_that_would_stop_a_protected_slice_needs_force(requests, flags):
    write_fleet(pod())
    allocate(LLM)
    write_fleet(pod(), failed=["link east/c1/x00+"])
    allocate()
    before, flag = snapshot(), flags.split()[0]
    assert [p["message"] for p in allocate(*requests, flags=flags, code=1)["problems"]] == [
        f"llm (owner ml) is protected, and {flag} would stop it; pass --force to allow that"
    ]
    assert snapshot() == before
    assert stopped(allocate(*requests, flags=f"{flags} --force")) == ["llm"]


def test_only_an_explicit_false_lifts_protection():
    write_fleet(pod())
    allocate(LLM)
    assert notes(allocate(ask("llm", "4x4x4")), "protected") == [
        "llm stays protected; `protected: false` lifts that"
    ]
    allocate(flags="--slice llm=4x4x4")
    assert codes(allocate(flags="--release llm", code=1)) == ["protected"]
    allocate(ask("llm", "4x4x4", protected=False))
    assert stopped(allocate(flags="--release llm")) == ["llm"]


def test_a_file_protects_a_slice_in_the_very_run_that_first_says_so():
    write_fleet(pod(cubes=1))
    allocate(ask("llm", "4x4x4"))
    assert stopped(allocate(LLM, ask("u", "4x4x4", priority=9), flags="--preempt", code=3)) == []


def test_a_failure_is_repaired_whatever_the_protection_and_is_no_stop():
    write_fleet(pod())
    allocate(LLM)
    write_fleet(pod(), failed=["host east/c1/h1"])
    result = allocate(flags="--max-stops 0")
    assert (list(by_name(result["restarts"])), result["stops"]) == (["llm"], [])


def test_too_many_stops_are_all_listed_and_nothing_is_written():
    write_fleet(pod(cubes=12))
    allocate(ask("g", "4x4x4", count=12, owner="rl"))
    before = snapshot()
    refused = allocate(flags="--release g --max-stops 11", code=1)["problems"]
    assert [problem["message"] for problem in refused[:-1]] == [
        f"g/{n} (owner rl), priority 0, would stop: released with --release" for n in range(1, 13)
    ]
    assert snapshot() == before
    assert len(allocate(flags="--release g --max-stops 12")["stops"]) == 12


def test_pruning_is_a_stop_and_no_restart():
    write_fleet(pod())
    allocate(ask("old", "4x4x4"))
    new = ask("new", "4x4x4")
    assert set(codes(allocate(new, flags="--prune --max-stops 0", code=1))) == {"too-many-stops"}
    result = allocate(new, flags="--prune --no-restarts")
    assert (stopped(result), result["restarts"]) == (["old"], [])


def test_adopting_ahead_of_a_higher_priority_is_noted():
    write_fleet(pod(cubes=2))
    result = allocate(ask("high", "4x4x8", priority=9), ask("old", "4x4x4", cubes=["c1"]), code=3)
    assert notes(result, "adopted-ahead") == [
        "old was adopted on c1 in east, ahead of higher priorities that wait for cubes there: high"
    ]


def test_healing_onto_a_spare_is_noted():
    write_fleet(pod(cubes=2, spares=1))
    allocate(ask("a", "4x4x4"))
    write_fleet(pod(cubes=2, spares=1), failed=["link east/c1/x00+"])
    assert notes(allocate(flags="--heal a"), "took-spares") == [
        "moving a took 1 spare; east has 0 of its 1 left"
    ]


def test_the_functions_keep_the_same_limits():
    inventory = fleet(pod())
    plan = tpuplan.allocate(inventory, [tpuplan.make_request("a", "4x4x4", protected=True)]).plan

    def release(**keys):
        options = tpuplan.Options(release=("a",), **keys)
        return tpuplan.allocate(inventory, previous=plan, options=options)

    with pytest.raises(tpuplan.TpuplanError) as refused:
        release(max_stops=0)
    assert {p.code for p in refused.value.problems} == {"protected", "too-many-stops"}
    assert [(stop.name, stop.priority) for stop in release(force=True).stops] == [("a", 0)]
