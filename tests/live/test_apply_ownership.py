"""What `apply` may touch: its own circuits, from a plan that is not old, after the checkpoints."""

import shutil
from pathlib import Path

import pytest

from tests.live.rig import IMPATIENT, on, ready, said
from tests.support import ask, codes, run, run_json, snapshot

NOTE = """--before-stop 'echo "$TPUPLAN_POD $TPUPLAN_SLICE" >> stopped'"""


def stopped():
    return Path("stopped").read_text().splitlines() if Path("stopped").exists() else []


def keep(name):
    """A checkout has the plan and its history, and not the state."""
    shutil.copytree("plan", name, ignore=shutil.ignore_patterns("applied"))


def apply_checkout(name, flags="", code=0):
    return run_json(f"apply fleet.yaml {name} --yes --state plan/applied", flags, code=code)


def test_a_first_plan_a_repair_and_a_release_each_reach_the_switches(rig):
    result = rig.run(ask("a", "4x4x8_T"), ask("b", "4x4x8"), ask("small", "2x2x1"))
    assert rig.lit() == rig.wanted() and len(rig.lit()) == 4 * 48
    assert result["ok"] and ready(result) == {"a", "b", "small"}
    rig.fleet(failed=[f"host east/{rig.slices[0]['cubes'][0]}/h1"])
    assert [s["name"] for s in rig.run()["slices"] if s["touched"]] == ["a"]
    assert rig.lit() == rig.wanted()
    rig.run(flags="--release b")
    assert rig.lit() == rig.wanted("a") and {call.verb for call in rig.writes} == {"remove"}


def test_a_second_run_needs_no_yes_and_writes_nothing_anywhere(rig):
    rig.run(on("a", 1, 2))
    before, rig.calls = snapshot(), []
    assert run_json("apply fleet.yaml")["changed"] is False
    assert not rig.writes and snapshot() == before


def test_a_plan_that_was_never_applied_and_a_lost_changes_file_make_no_difference(sonic):
    sonic.run(on("a", 1, 2))
    sonic.plan(on("b", 2, 3), flags="--release a")
    sonic.plan(on("c", 3, 1), flags="--release b")
    Path("plan/changes.yaml").unlink()
    sonic.apply()
    assert sonic.lit() == sonic.wanted()


def test_a_foreign_circuit_on_a_planned_cube_is_refused_until_it_is_taken_over(rig):
    rig.put("y21", 5, 2, "theirs")
    rig.put("y21", 6, 6)
    rig.plan(on("a", 1, 2))
    result = rig.apply(code=1)
    assert codes(result) == ["foreign-circuit"] and "y21 N5-S2" in said(result)
    assert run("apply fleet.yaml --yes --take-over").exit_code == 2
    assert not rig.writes
    result = rig.apply("--take-over --pod east")
    assert rig.lit() == rig.wanted() | {("east", "y21", 6, 6)}
    assert "1 foreign circuit" in result["notes"][0]


def test_a_foreign_circuit_in_one_pod_is_refused_before_a_write_in_any(sonic):
    sonic.fleet("central", "east")
    sonic.put("x00", 1, 3)
    sonic.plan(on("a", 1, pods=["central"]), on("b", 1, pods=["east"]))
    assert codes(sonic.apply(code=1)) == ["foreign-circuit"] and not sonic.writes


def test_an_adopted_circuit_is_ours_whatever_its_key(rig):
    rig.put("x00", 1, 1, "job 7/a=b,c%")
    rig.run(on("a", 1))
    assert "x00" not in rig.written
    rig.run(flags="--release a")
    assert not rig.lit()


def test_a_confirmed_removal_ends_ownership(rig):
    rig.run(on("a", 1))
    rig.run(flags="--release a")
    rig.put("x00", 1, 1)
    rig.apply()
    assert rig.lit() == {("east", "x00", 1, 1)}


def test_an_old_checkout_is_refused_until_it_is_taken_over(rig):
    rig.run(on("a", 1))
    keep("old")
    rig.run(on("b", 2))
    assert codes(apply_checkout("old", code=1)) == ["old-checkout"]
    assert rig.lit() == rig.wanted()
    apply_checkout("old", "--take-over --pod east")
    assert rig.lit() == rig.wanted("a")
    rig.apply()


@pytest.mark.parametrize("skipped", [None, 1, 2])
def test_a_plan_may_come_round_again_and_its_earlier_checkouts_stay_old(sonic, skipped):
    steps = ["--slice a=4x4x4", "--slice b=4x4x4", "--release b", "--slice b=4x4x4"]
    for number, flags in enumerate(steps):
        sonic.plan(flags=flags)
        keep(f"at{number}")
        if number != skipped:
            sonic.apply()
        if number == 2 != skipped:
            assert codes(apply_checkout("at1", code=1)) == ["old-checkout"]
    for name in ("at0", "at2"):
        assert codes(apply_checkout(name, code=1)) == ["old-checkout"]
    assert sonic.lit() == sonic.wanted()


def test_a_rollback_is_no_old_checkout(sonic):
    sonic.run(on("a", 1, 2))
    first = sonic.wanted()
    sonic.run(on("b", 2, 3), flags="--release a")
    run_json("rollback fleet.yaml")
    sonic.apply()
    assert sonic.lit() == first


def test_the_hook_runs_once_for_each_slice_that_stops_and_before_any_write(rig):
    odd = "it's $(touch hacked)"
    rig.run(on(odd, 1, 2), on("b", 3), on("stays", 4))
    rig.plan(on("heir", 3), flags=f'--release "{odd}" --release b')
    seen = []
    rig.meddle = lambda call, obey: seen.append((call.verb, len(stopped()))) or obey()
    rig.apply(NOTE)
    assert sorted(stopped()) == ["east b", f"east {odd}"] and not Path("hacked").exists()
    assert {count for verb, count in seen if verb != "read"} == {2}
    rig.apply(NOTE)
    assert len(stopped()) == 2


def test_a_hook_that_fails_leaves_its_pod_and_the_others_go_on(sonic):
    sonic.fleet("east", "west")
    sonic.run(on("a", 1, pods=["east"]), on("b", 1, pods=["west"]))
    kept = sonic.wanted("a")
    sonic.plan(flags="--release a --release b")
    hook = "--before-stop 'test $TPUPLAN_SLICE = b'"
    assert codes(sonic.apply(hook, code=5)) == ["before-stop"] and sonic.lit() == kept
    sonic.apply(hook, code=1)


def test_the_hook_runs_again_only_while_the_slice_is_whole(sonic):
    sonic.run(on("a", 1, 2))
    sonic.plan(flags="--release a")
    for spoilt, count in ((None, 1), ("z33", 2), ("z33", 2)):
        sonic.spoil("remove", 500, spoilt)
        sonic.apply(NOTE, code=5)
        assert len(stopped()) == count


def test_a_slice_found_running_gets_its_hook_even_if_no_apply_ever_finished(sonic):
    sonic.plan(on("found", 1))
    for _, switch, *pair in sonic.wanted():
        sonic.put(switch, *pair)
    sonic.put("x00", 2, 3)
    sonic.plan(on("new", 2))
    sonic.spoil("remove", 500)
    sonic.apply("--take-over --pod east", code=5)
    sonic.mend()
    sonic.plan(flags="--release found --release new")
    sonic.apply(NOTE)
    assert stopped() == ["east found"]


def test_a_slice_that_only_loses_a_failed_link_does_not_stop(sonic):
    sonic.run(on("a", 1, 2, 3, 4, 5, 6))
    sonic.fleet(failed=["link east/c1/z12+"])
    sonic.plan()
    sonic.apply(f"{NOTE} {IMPATIENT}")
    assert sonic.written == {"z12"} and not stopped()
