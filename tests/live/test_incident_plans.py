"""Plans that are not the true one, and switches that are not the ones that we think."""

import shutil
from pathlib import Path

import pytest

from tests.live.rig import IMPATIENT, on, ready, said
from tests.live.turns import mark, planned
from tests.support import (
    ask,
    codes,
    dump,
    read,
    run_json,
    snapshot,
    write_fleet,
    write_requests,
)


def copy_plan(name):
    shutil.copytree("plan", name, ignore=shutil.ignore_patterns("applied"))


def lose_the_state():
    shutil.rmtree("plan/applied")


@pytest.mark.parametrize("news", ["request", "repair"])
def test_an_old_copy_that_plans_on_is_refused_and_not_written(rig, news):
    mine = ask("mine", "4x4x4")
    rig.run(mine)
    copy_plan("old")
    rig.run(mine, ask("theirs", "4x4x16", protected=True))
    lit, before, rig.calls = rig.lit(), snapshot("old"), []
    write_requests(mine, *[ask("new", "4x4x8")] * (news == "request"))
    if news == "repair":
        mark("failed", f"east/{planned()['mine']['cubes'][0]}/h1")
    result = run_json("sync fleet.yaml requests.yaml --yes --out old --state plan/applied", code=1)
    assert codes(result) == ["old-checkout"] and "theirs. Update it first" in said(result)
    assert (rig.lit(), rig.writes, snapshot("old")) == (lit, [], before)
    run_json("allocate fleet.yaml requests.yaml --out old")
    assert codes(run_json("apply fleet.yaml old --yes --state plan/applied", code=1)) == [
        "old-checkout"
    ]
    assert not rig.writes
    rig.run()
    assert rig.lit() == rig.wanted()


@pytest.mark.parametrize("state", ["", "--state plan/applied"])
def test_a_mistyped_folder_stops_nothing(rig, state):
    rig.run(ask("a", "4x4x8"), ask("b", "4x4x8"))
    rig.calls.clear()
    run_json("allocate fleet.yaml --slice c=4x4x12 --out plna")
    result = run_json("apply fleet.yaml plna --yes", state, code=1)
    assert codes(result) == ["old-checkout" if state else "foreign-circuit"]
    assert not rig.writes and not ready(result)


def test_a_first_plan_over_anothers_slice_of_the_same_shape_points_to_adopt(rig):
    rig.run(ask("theirs", "4x4x8"))
    shutil.rmtree("plan")
    rig.plan(ask("mine", "4x4x8"))
    assert rig.lit() == rig.wanted()
    result = rig.apply(code=1)
    assert codes(result) == ["foreign-circuit"] and "tpuplan adopt" in said(result)
    assert not ready(result) and not rig.writes
    assert ready(rig.apply("--take-over --pod east")) == {"mine"} and not rig.writes


@pytest.mark.parametrize("change", ["release", "repair"])
def test_a_new_clone_takes_its_state_from_the_last_apply(rig, change):
    rig.run(on("a", 1, 2), ask("b", "4x4x8"))
    lose_the_state()
    if change == "repair":
        mark("failed", f"east/{planned()['b']['cubes'][0]}/h1")
    rig.plan(flags="--release b" * (change == "release"))
    result = rig.apply("--before-stop 'echo $TPUPLAN_SLICE >> stopped'")
    assert result["ok"] and rig.lit() == rig.wanted()
    assert Path("stopped").read_text() == "b\n"


def test_with_no_state_and_other_circuits_than_the_last_apply_left_nothing_is_claimed(rig):
    rig.run(on("a", 1, 2), on("b", 3, 4))
    lose_the_state()
    rig.wipe("x00")
    rig.plan(flags="--release b")
    lit = rig.lit()
    assert codes(rig.apply(code=5)) == ["unknown-state"] and lit <= rig.lit()
    rig.apply("--take-over --pod east")
    assert rig.lit() == rig.wanted()


def test_a_take_over_needs_force_for_a_protected_slice(rig):
    rig.run(on("kept", 1, 2, protected=True))
    lit = rig.lit()
    run_json("allocate fleet.yaml --slice other=4x4x12 --out other")
    take = "apply fleet.yaml other --yes --state plan/applied --take-over --pod east"
    assert codes(run_json(take, code=1)) == ["protected"] and rig.lit() == lit
    run_json(take, "--force --before-stop 'echo $TPUPLAN_SLICE > stopped'")
    assert Path("stopped").read_text() == "kept\n" and len(rig.lit()) == 3 * 48


def test_a_fresh_start_continues_the_history(sonic):
    sonic.run(on("a", 1, 2))
    sonic.run(on("b", 2, 3, 4), flags="--fresh")
    assert sonic.lit() == sonic.wanted()


def test_two_pods_swapped_urls_are_refused(rig):
    rig.fleet("east", "west")
    rig.run(ask("a", "4x4x8", pods=["east"]), ask("b", "4x4x12", pods=["west"]))
    east, west = ({**home, "control": dict(home["control"])} for home in rig.homes)
    east["control"]["url"], west["control"]["url"] = (
        rig.url.replace("{pod}", name) for name in ("west", "east")
    )
    write_fleet(east, west)
    result = rig.apply(code=1)
    assert codes(result) == ["wrong-switch"] * 2 and not rig.writes and not ready(result)


@pytest.mark.parametrize("has_identity", [True, False])
def test_two_names_for_one_device_are_both_named_and_nothing_is_ready(rig, has_identity):
    for device in () if has_identity else rig.devices.values():
        device.identity = None
    rig.aliases["east", "x33"] = "east", "x32"
    rig.plan(on("a", 1, 2))
    result = rig.apply(IMPATIENT, code=1 if has_identity else 5)
    assert "east/x32 and east/x33 lead to one device" in said(result) and not ready(result)
    assert not ready(run_json("apply fleet.yaml --yes", IMPATIENT, code=1 if has_identity else 5))
    rig.aliases.clear()
    assert ready(rig.apply()) == {"a"} and rig.lit() == rig.wanted()


def test_a_rehearsal_of_the_real_plan_leaves_no_mark_on_it(sonic):
    write_requests(on("a", 1, 2))
    sonic.plan(on("a", 1, 2))
    dump("trial.yaml", read("fleet.yaml") | {"rehearsal": True})
    before = snapshot()
    run_json("sync trial.yaml requests.yaml --yes --state elsewhere")
    assert sonic.lit() == sonic.wanted() and snapshot() == before
    assert not Path("elsewhere/sync.json").exists()


def test_a_rehearsals_plan_reaches_no_real_switch(sonic):
    dump("trial.yaml", read("fleet.yaml") | {"rehearsal": True})
    run_json("allocate trial.yaml --slice a=4x4x8")
    assert codes(sonic.apply(code=1)) == ["rehearsal"] and not sonic.calls


def test_a_small_slice_is_not_ready_in_a_run_that_was_refused(sonic):
    sonic.put("x00", 1, 5)
    sonic.plan(on("a", 1, 2), ask("small", "2x2x1"))
    assert not ready(sonic.apply(code=1))


def test_a_checkout_that_lacks_only_a_waiting_request_is_not_old(sonic):
    sonic.run(on("a", 1, 2))
    copy_plan("other")
    sonic.plan(on("a", 1, 2), ask("huge", "4x4x20"), code=3)
    sonic.apply()
    run_json("allocate fleet.yaml --slice b=4x4x4 --out other")
    assert ready(run_json("apply fleet.yaml other --yes --state plan/applied")) == {"a", "b"}


def test_a_checkout_that_lacks_a_protection_is_old(sonic):
    sonic.run(on("a", 1, 2))
    copy_plan("other")
    sonic.run(on("a", 1, 2, protected=True))
    run_json("allocate fleet.yaml --release a --out other")
    result = run_json("apply fleet.yaml other --yes --state plan/applied", code=1)
    assert codes(result) == ["old-checkout"]
