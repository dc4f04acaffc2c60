"""Random operations on a live fleet, with the promises of replanning checked after each.

A promise is a function of a `Step` under `@invariant`, or under `@unless_it_starts_anew` if
`--fresh` and `rollback` do not make it, or `@unless_there_is_maintenance` too if that may move a
slice. The operations are in world.py, and test_clock_machine.py adds those of the clock.
"""

import json
from dataclasses import replace
from functools import wraps

import pytest

from tests.oracles import apply_changes
from tests.placement.steps import (
    gang_of,
    held,
    is_protected,
    is_resilient,
    is_torus,
    priority,
    request_of,
    spot,
)
from tests.placement.world import Command, World
from tests.support import by_name, run_json, snapshot

INVARIANTS = []


def invariant(check):
    INVARIANTS.append(check)
    return check


def unless_it_starts_anew(check):
    return invariant(lambda step: step.command.fresh or step.command.rollback or check(step))


def unless_there_is_maintenance(check):
    return wraps(check)(lambda step: step.has_maintenance or check(step))


@invariant
@unless_there_is_maintenance
def an_operation_has_only_the_effects_of_its_kind(step):
    assert step.effects <= step.operation.may


@invariant
def the_exit_code_tells_the_worst(step):
    broken = any(placed["state"] == "broken" for placed in step.after.slices.values())
    is_lacking = step.result["unplaced"] or step.result["unmet"]
    assert step.exit_code == (4 if broken else 3 if is_lacking else 0)


@invariant
def the_folder_is_proved_and_a_run_that_only_repairs_changes_nothing(step):
    run_json("verify fleet.yaml plan")
    if not step.command.rollback:
        again = run_json("allocate fleet.yaml", code=4 if step.exit_code == 4 else 0)
        assert (again["changed"], again["restarts"], again["stops"]) == (False, [], [])
        assert snapshot() == step.after.files


@invariant
def a_second_identical_run_changes_nothing(step):
    # A name is released once, and each run has its own allowance of moves.
    command = replace(step.command, release=None, finish=None, force=False, max_stops=0)
    if command.rollback:
        command = replace(command, to=len(step.target.history))
    if step.moved or command == Command(max_stops=0):
        return
    if command.heal:
        command = replace(
            command, heal=command.heal if command.heal in step.after.running else None
        )
    again = json.loads(command.run("--dry-run").stdout)
    assert by_name(again.get("slices", ())) == step.after.slices, str(again.get("events", again))
    # The second run's files drop an evicted request that they do not name.
    assert not again["changed"] or set(map(gang_of, step.evicted)) - step.asked.keys()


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
        whole = "paused" if "paused_for" in placed else whole
        assert placed["state"] == ("broken" if None in placed["cubes"] else whole)


@unless_it_starts_anew
def slices_come_only_when_asked_and_go_only_when_released_evicted_or_replaced(step):
    evicted = set(map(gang_of, step.evicted))
    # Any run starts the first in line.
    assert set(map(gang_of, step.new)) <= step.tried | evicted | step.before.waiting.keys()
    assert step.unplaced - {step.command.replace} == (
        (step.tried | evicted) - step.after.running.keys() - {step.command.replace}
    )
    assert step.released <= step.gone <= step.released | step.evicted | step.replaced
    freed = (step.gone - step.evicted - step.finished) | (step.dropped & {step.command.release})
    assert set(step.result["released"]) == freed


@unless_it_starts_anew
def no_waiting_request_is_forgotten(step):
    kept = step.before.known.keys() - step.dropped - set(map(gang_of, step.released))
    assert step.after.known.keys() == kept | step.asked.keys()
    for name in kept - step.asked.keys():
        assert request_of(step.after.known[name]) == request_of(step.before.known[name])


@invariant
def starting_over_keeps_what_was_asked_for_and_what_waits_from_the_command_line(step):
    if step.command.fresh:
        assert step.after.known.keys() == step.asked.keys() | (
            step.before.waiting.keys() - step.dropped
        )


@unless_it_starts_anew
def a_request_is_recorded_as_it_was_asked(step):
    for name, asked in step.asked.items():
        now = request_of(step.after.known[name])
        if name in step.unplaced and name in step.after.running:
            continue
        assert now["shape"] == asked["shape"].removesuffix("_T")
        defaults = {"resilient": True, "count": 1}
        for key in asked.keys() - {"shape", "protected"}:
            assert now.get(key, defaults.get(key)) == asked[key]


@unless_it_starts_anew
def only_an_explicit_word_changes_protection(step):
    for name, now in step.after.known.items():
        was = name in step.before.known and is_protected(step.before.known[name])
        assert is_protected(now) == step.asked.get(name, {}).get("protected", was)


@unless_it_starts_anew
def a_replacement_is_made_whole_or_the_old_slices_run_on(step):
    name = step.command.replace
    if name not in step.after.running or name in map(gang_of, step.lifted):
        return
    for member in step.after.members(name):
        now = step.after.slices[member]
        if name in step.unplaced:
            assert spot(now)[3:] == spot(step.before.slices[member])[3:]
        elif "cubes" not in now["request"] or not step.site.cubes_in(now["pod"], "draining"):
            assert step.may_stay(now)
    if name in step.unplaced:
        assert step.after.members(name) == step.before.members(name)


@invariant
def each_slice_is_where_its_request_allows(step):
    for placed in step.after.slices.values():
        assert placed["pod"] in placed["request"].get("pods", step.site.pods)
        generation, zone = step.site.domain(placed)
        assert placed["request"].get("generation", generation) == generation
        assert placed["request"].get("zone", zone) == zone


@invariant
def a_gang_is_whole_and_in_one_generation_and_zone(step):
    for name, placed in step.after.running.items():
        members, count = step.after.members(name), placed["request"].get("count", 1)
        assert placed["request"].get("min_count", count) <= len(members) <= count
        assert len({step.site.domain(step.after.slices[member]) for member in members}) == 1


@unless_it_starts_anew
def a_gang_never_leaves_its_generation_or_zone(step):
    for name, was, now in step.survivors:
        if now["request"].get("count", 1) > 1 and name not in step.evicted:
            assert step.site.domain(now) == step.site.domain(was)


@unless_it_starts_anew
@unless_there_is_maintenance
def an_untroubled_slice_stays_unless_it_is_moved_or_evicted(step):
    for name, was, now in step.survivors:
        if not step.is_troubled(was) and name not in step.lifted:
            assert spot(now) == spot(was)


@unless_it_starts_anew
@unless_there_is_maintenance
def a_resilient_slice_keeps_its_cubes_through_link_and_switch_faults(step):
    if step.operation.act in (World.fail_link, World.fail_switch):
        for _, was, now in step.survivors:
            if is_resilient(was) and not step.is_troubled(was):
                assert spot(now) == spot(was) and now["state"] != "broken"


@unless_it_starts_anew
@unless_there_is_maintenance
def a_repair_in_place_keeps_every_good_cube_where_it_was(step):
    for name, was, now in step.survivors:
        if is_torus(was) and now["pod"] == was["pod"] and name not in step.lifted:
            replaced = {
                old for old, new in zip(was["cubes"], now["cubes"], strict=True) if old != new
            }
            assert replaced - {None} <= step.cubes_to_give_up(was)


@unless_it_starts_anew
def only_circuits_of_a_swapped_cube_or_of_a_recabled_fibre_change(step):
    for name, was, now in step.survivors:
        if now["pod"] == was["pod"] and name not in step.lifted and "paused_for" not in was | now:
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


@unless_it_starts_anew
@unless_there_is_maintenance
def a_running_slice_gives_up_no_cube_that_it_could_use_without_getting_another(step):
    for _, was, now in step.survivors:
        if None in now["cubes"]:
            lost = step.site.unusable_cubes(was)
            assert spot(now)[:2] == (was["pod"], [None if c in lost else c for c in was["cubes"]])


@unless_it_starts_anew
@unless_there_is_maintenance
def no_slice_waits_for_cubes_that_lie_idle_in_its_pod(step):
    site, slices = step.site, step.after.slices.values()
    for placed in slices:
        # A gang's members are repaired only together.
        if (missing := placed["cubes"].count(None)) and "count" not in placed["request"]:
            home = placed["pod"]
            used = {cube for other in slices if other["pod"] == home for cube in held(other)}
            sound = site.cubes_in(home, "ready") - site.dead_cubes(home) - site.weak_cubes(home)
            assert len(sound - used) < missing


@unless_it_starts_anew
def cordoned_and_draining_cubes_take_nothing_new(step):
    for name, now in step.after.slices.items():
        was = step.before.slices.get(name)
        stayed = was and (was["pod"], was.get("origin")) == (now["pod"], now.get("origin"))
        taken = held(now) - (held(was) if stayed else set())
        # Pins adopt a slice that already runs, wherever that is.
        assert taken <= step.site.cubes_in(now["pod"], "ready") or "cubes" in now["request"]


@unless_it_starts_anew
def an_eviction_takes_whole_gangs_of_strictly_lower_priority(step):
    assert step.command.preempt or not step.evicted
    gainers = [step.after.slices[name] for name in step.new | step.replaced - step.gone]
    gainers += [
        now for _, was, now in step.survivors if step.needs_repair(was) and None not in now["cubes"]
    ]
    for name in step.evicted:
        assert any(priority(gainer) > priority(step.before.slices[name]) for gainer in gainers)
        # One with a `min_count` may run on without some members.
        if "min_count" not in step.before.slices[name]["request"]:
            assert step.before.members(gang_of(name)) <= step.evicted


@unless_it_starts_anew
def moves_are_within_the_limit_for_somebody_and_never_off_a_cordoned_cube(step):
    assert len(step.moved) <= step.command.max_moves
    if step.moved:
        assert (
            step.new or step.replaced or any(step.needs_repair(was) for _, was, _ in step.survivors)
        )
    for name, was, _ in step.survivors:
        if name in step.moved and not step.is_troubled(was):
            assert not held(was) & step.site.cubes_in(was["pod"], "cordoned")


@unless_it_starts_anew
def restarts_are_exactly_the_slices_that_changed_or_came_back(step):
    expected = step.gone & step.evicted
    for name, now in step.after.slices.items():
        came_back = step.before.slices.get(name, now)["state"] in ("broken", "paused")
        is_changed = came_back or name in step.relocated | step.repatched
        if name in step.paused or (now["state"] not in ("broken", "paused") and is_changed):
            expected.add(name)
    assert step.causes.keys() == expected


@invariant
def stops_are_exactly_the_running_slices_that_were_taken_off_their_chips(step):
    old = step.before.slices
    taken = (step.gone | step.relocated | step.paused) - step.finished
    assert step.stops.keys() == {n for n in taken if not step.site.has_brought_down(old[n])}
    for name, stop in step.stops.items():
        asked = step.asked.get(gang_of(name), {})
        assert stop["priority"] in (priority(old[name]), asked.get("priority"))
        assert stop.get("owner") == old[name]["request"].get("owner")


def named(problems, code):
    return {problem.get("slice") for problem in problems if problem["code"] == code} - {None}


@invariant
def a_protected_slice_stops_only_by_force(step):
    protected = {
        name
        for name, was in step.before.slices.items()
        if step.asked.get(gang_of(name), {}).get("protected", is_protected(was))
    }
    assert not protected & step.lifted
    refused = named(step.refusals, "protected")
    if step.command.force:
        assert not refused
    else:
        assert protected & step.stops.keys() <= refused <= protected & (step.gone | step.relocated)
    if not (step.command.fresh or step.command.rollback):
        by_name_or_terms = {step.command.release, step.command.heal, *step.asked}
        is_forced = step.command.force and step.has_maintenance
        assert is_forced or set(map(gang_of, protected & step.stops.keys())) <= by_name_or_terms


@invariant
def max_stops_refuses_exactly_the_plans_with_more_and_lists_each(step):
    most = step.command.max_stops
    is_over = most is not None and len(step.stops) > most
    assert named(step.refusals, "too-many-stops") == (step.stops.keys() if is_over else set())
    assert {problem["code"] for problem in step.refusals} <= {"protected", "too-many-stops"}


@invariant
def each_drain_that_is_not_done_is_named(step):
    assert {(drain["cube"], drain["slice"]) for drain in step.result["blocked_drains"]} == {
        (f"{placed['pod']}/{cube}", name)
        for name, placed in step.after.slices.items()
        for cube in held(placed) & step.site.cubes_in(placed["pod"], "draining")
    }


@invariant
def each_written_change_adds_one_line_to_the_history(step):
    old, new = step.before.history, step.after.history
    is_written = step.before.files != step.after.files
    assert step.result["changed"] == (is_written and "to" in new[-1])
    assert new[: len(old)] == old
    assert [line["serial"] for line in new] == [*range(1, len(old) + is_written + 1)]
    assert new[-1]["message"] == "why"


@invariant
def the_events_in_the_history_are_what_changed(step):
    old, new = step.before.slices, step.after.slices
    expected = {name: {"placed", "adopted"} for name in step.new}
    expected |= {name: {"evicted" if name in step.evicted else "released"} for name in step.gone}
    for name in step.before.waiting.keys() - step.after.known.keys():
        expected[name] = {"released"}
    expected |= {name: {"finished"} for name in step.finished}
    for name in old.keys() & new.keys():
        was, now = old[name], new[name]
        if ("paused_for" in was) != ("paused_for" in now):
            expected[name] = {"paused"} if name in step.paused else {"resumed", "broken", "moved"}
        elif name in step.relocated | step.repatched:
            expected[name] = {"repaired", "moved", "replaced", "broken"}
        elif was["state"] != now["state"]:
            is_back = now["state"] == "ok" or was["state"] == "broken"
            expected[name] = {"restored" if is_back else now["state"]}
        elif was.get("left_out") != now.get("left_out"):
            expected[name] = {now["state"]}
        elif any(circuit[-1] == name for circuit in step.removed):
            expected[name] = {"rewired"}
    lines = step.after.history[len(step.before.history) :]
    events = {event["slice"]: event["event"] for line in lines for event in line["events"]}
    assert events.keys() == expected.keys()
    assert all(events[name] in expected[name] for name in events), (events, expected)


@invariant
def a_rollback_restores_the_slices_and_the_queue_of_its_serial(step):
    def unprotected(entries):
        return {name: request_of(e) | {"protected": None} for name, e in entries.items()}

    if then := step.target:
        events = (event for line in step.after.history for event in line["events"])
        over = {gang_of(event["slice"]) for event in events if event["event"] == "finished"}
        assert {n: spot(s) for n, s in step.after.slices.items()} == {
            n: spot(s) for n, s in then.slices.items() if gang_of(n) not in over
        }
        known = {name: entry for name, entry in then.known.items() if name not in over}
        assert unprotected(step.after.known) == unprotected(known)
        for name in step.before.known.keys() & step.after.known.keys():
            assert is_protected(step.after.known[name]) >= is_protected(step.before.known[name])


def a_rollback_refuses_by_name_the_slices_whose_old_cubes_have_failed(step):
    blocked = {n for n, placed in step.target.slices.items() if step.site.unusable_cubes(placed)}
    refused = named(step.result["problems"], "cannot-roll-back")
    assert refused and (refused == blocked or step.site.hour or step.has_maintenance)
    assert step.after.files == step.before.files


@invariant
def mark_and_a_what_if_foretell_the_repairs(step):
    if replace(step.command, force=False, max_stops=None) == Command():
        for source in step.forecasts.keys() & {"mark", "fail"}:
            for key in ("events", "restarts", "stops", "blocked_drains"):
                assert step.forecasts[source][key] == step.result[key]


@invariant
def the_status_of_a_part_agrees_with_failing_it(step):
    if not (part := step.forecasts.get("part")):
        return
    trial, effects = step.forecasts["fail"], {}
    for name, now in by_name(trial["slices"]).items():
        was = step.before.slices[name]
        is_hit = any(was.get(key) != now.get(key) for key in ("state", "left_out"))
        if was["state"] != "broken" and (is_hit or spot(was) != spot(now)):
            if step.site.has_brought_down(was):
                effects[name] = "stops" if now["state"] == "broken" else "restarts"
            elif spot(was) == spot(now) and was.get("left_out") != now.get("left_out"):
                effects[name] = "degraded"
    said = {s["name"]: s["effect"] for s in part["slices"] if s["effect"] != "none"}
    assert said == effects
    assert not (part["safe_to_remove"] and effects)


def check_all(step):
    if step.exit_code == 1:
        a_rollback_refuses_by_name_the_slices_whose_old_cubes_have_failed(step)
    else:
        for each in INVARIANTS:
            each(step)


@pytest.mark.parametrize("seed", range(5))
def test_every_step_changes_only_what_it_may(seed):
    for number, step in enumerate(World(seed).walk(30)):
        print(number, step)
        check_all(step)
