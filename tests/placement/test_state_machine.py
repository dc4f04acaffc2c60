"""Random operations on a live fleet, with the promises of replanning checked after each.

A promise is a function of a `Step` under `@invariant`. The operations are in world.py.
"""

from collections import Counter

import pytest

from tests.oracles import apply_changes
from tests.placement.world import World, gang_of, held, is_resilient, is_torus, priority, spot
from tests.support import by_name, run_json, snapshot

INVARIANTS = []


def invariant(check):
    INVARIANTS.append(check)
    return check


@invariant
def an_operation_has_only_the_effects_of_its_kind(step):
    assert step.effects <= step.operation.may


@invariant
def the_exit_code_tells_the_worst(step):
    broken = any(placed["state"] == "broken" for placed in step.after.slices.values())
    assert step.exit_code == (4 if broken else 3 if step.result["unplaced"] else 0)


@invariant
def the_folder_is_proved_and_a_second_run_changes_nothing(step):
    run_json("verify fleet.yaml plan")
    written = snapshot()
    again = run_json("allocate fleet.yaml", code=4 if step.exit_code == 4 else 0)
    assert (again["changed"], again["restarts"]) == (False, [])
    assert snapshot() == written


@invariant
def the_changes_lead_from_the_old_tables_to_the_new(step):
    before, after = step.before, step.after
    if after.changes == before.changes:
        assert after.tables == before.tables
    else:
        assert apply_changes(before.tables, after.changes) == after.tables
        assert after.changes["from"] == (before.changes and before.changes["to"])
        for verb, circuits in (("remove", step.removed), ("add", step.added)):
            assert sum(len(change[verb]) for change in after.changes["switches"]) == len(circuits)


@invariant
def the_circuits_are_the_working_links_of_the_tori(step):
    slices = step.after.slices.values()
    assert step.after.circuits == {c for placed in slices for c in step.site.circuits(placed)}


@invariant
def each_state_follows_from_the_failures(step):
    for placed in step.after.slices.values():
        assert not step.site.unusable_cubes(placed)
        harmed = "degraded" if is_resilient(placed) else "broken"
        whole = harmed if step.site.is_harmed(placed) else "ok"
        assert placed["state"] == ("broken" if None in placed["cubes"] else whole)


@invariant
def slices_come_only_when_asked_and_go_only_when_released_or_evicted(step):
    unplaced = by_name(step.result["unplaced"]).keys()
    waiting = step.asked.keys() - set(map(gang_of, step.before.slices))
    assert set(map(gang_of, step.new)) == waiting - unplaced
    assert set(step.result["released"]) == step.released <= step.gone
    assert step.gone - step.released <= step.evicted
    assert set(map(gang_of, step.gone - step.released)) == unplaced - waiting


@invariant
def terms_change_only_as_asked(step):
    for name, now in step.after.slices.items():
        if asked := step.asked.get(gang_of(name)):
            assert (priority(now), is_resilient(now)) == (asked["priority"], asked["resilient"])
        if was := step.before.slices.get(name):
            fixed = ["shape", "wiring", "twist"] + ["request"] * (not asked)
            assert [now.get(key) for key in fixed] == [was.get(key) for key in fixed]


@invariant
def each_slice_is_where_its_request_allows(step):
    for placed in step.after.slices.values():
        assert placed["pod"] in placed["request"].get("pods", step.site.pods)
        assert placed["request"].get("generation") in (None, step.site.generation(placed))


@invariant
def a_gang_is_whole_and_keeps_to_one_generation(step):
    sizes = Counter((gang_of(n), step.site.generation(s)) for n, s in step.after.slices.items())
    for name, placed in step.after.slices.items():
        assert sizes[gang_of(name), step.site.generation(placed)] == placed["request"].get(
            "count", 1
        )
    for name, was, now in step.survivors:
        if "/" in name and name not in step.evicted:
            assert step.site.generation(now) == step.site.generation(was)


@invariant
def an_untroubled_slice_stays_unless_it_is_moved_or_evicted(step):
    for name, was, now in step.survivors:
        if not step.is_troubled(was) and name not in step.lifted:
            assert spot(now) == spot(was)


@invariant
def a_resilient_slice_keeps_its_cubes_through_link_and_switch_faults(step):
    if step.operation.act in (World.fail_link, World.fail_switch):
        for _, was, now in step.survivors:
            if is_resilient(was) and not step.is_troubled(was):
                assert spot(now) == spot(was) and now["state"] != "broken"


@invariant
def a_repair_in_place_keeps_every_good_cube_where_it_was(step):
    for name, was, now in step.survivors:
        if is_torus(was) and now["pod"] == was["pod"] and name not in step.lifted:
            replaced = {
                old for old, new in zip(was["cubes"], now["cubes"], strict=True) if old != new
            }
            assert replaced - {None} <= step.cubes_to_give_up(was)


@invariant
def only_circuits_of_a_swapped_cube_or_of_a_recabled_fibre_change(step):
    for name, was, now in step.survivors:
        if now["pod"] == was["pod"] and name not in step.lifted:
            swapped = held(was) ^ held(now)
            fibres = step.before.site.circuits(was), step.site.circuits(now)
            for changed, ends, cubes in zip(
                (step.removed, step.added), fibres, (held(was), held(now)), strict=True
            ):
                for_repair = [
                    ends[circuit]
                    for circuit in changed
                    if circuit[-1] == name
                    and not any(step.is_recabled(was["pod"], fibre) for fibre in ends[circuit])
                ]
                assert all(swapped & {plus[0], minus[0]} for plus, minus in for_repair)
                assert len(for_repair) <= 96 * len(swapped & cubes)


@invariant
def a_running_slice_gives_up_no_cube_that_it_could_use_without_getting_another(step):
    for _, was, now in step.survivors:
        if None in now["cubes"]:
            lost = step.site.unusable_cubes(was)
            assert spot(now)[:2] == (was["pod"], [None if c in lost else c for c in was["cubes"]])


@invariant
def no_slice_waits_for_cubes_that_lie_idle_in_its_pod(step):
    site, slices = step.site, step.after.slices.values()
    for placed in slices:
        if missing := placed["cubes"].count(None):
            home = placed["pod"]
            used = {cube for other in slices if other["pod"] == home for cube in held(other)}
            sound = site.cubes_in(home, "ready") - site.dead_cubes(home) - site.weak_cubes(home)
            assert len(sound - used) < missing


@invariant
def cordoned_and_draining_cubes_take_nothing_new(step):
    for name, now in step.after.slices.items():
        was = step.before.slices.get(name)
        stayed = was and (was["pod"], was.get("origin")) == (now["pod"], now.get("origin"))
        taken = held(now) - (held(was) if stayed else set())
        assert taken <= step.site.cubes_in(now["pod"], "ready")


@invariant
def an_eviction_takes_whole_gangs_of_strictly_lower_priority(step):
    assert step.command.preempt or not step.evicted
    gainers = [step.after.slices[name] for name in step.new]
    gainers += [
        now for _, was, now in step.survivors if step.needs_repair(was) and None not in now["cubes"]
    ]
    for name in step.evicted:
        assert any(priority(gainer) > priority(step.before.slices[name]) for gainer in gainers)
        assert {
            other for other in step.before.slices if gang_of(other) == gang_of(name)
        } <= step.evicted


@invariant
def moves_are_within_the_limit_for_somebody_and_never_off_a_cordoned_cube(step):
    assert len(step.moved) <= step.command.max_moves
    if step.moved:
        assert step.new or any(step.needs_repair(was) for _, was, _ in step.survivors)
    for name, was, _ in step.survivors:
        if name in step.moved and not step.is_troubled(was):
            assert not held(was) & step.site.cubes_in(was["pod"], "cordoned")


@invariant
def restarts_are_exactly_the_slices_that_changed_or_came_back(step):
    expected = step.gone - step.released
    for name, was, now in step.survivors:
        repatched = not is_resilient(now) and any(circuit[-1] == name for circuit in step.removed)
        changed = name in step.relocated or was["state"] == "broken" or repatched
        if changed and now["state"] != "broken":
            expected.add(name)
    assert step.causes.keys() == expected


@pytest.mark.parametrize("seed", range(8))
def test_every_step_changes_only_what_it_may(seed):
    for number, step in enumerate(World(seed).walk(25)):
        print(number, step)
        for check in INVARIANTS:
            check(step)
