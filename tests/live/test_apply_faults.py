"""The order of a change, and what `apply` does when a switch does not do as told."""

from itertools import count, groupby

import pytest

from tests.live.rig import IMPATIENT, on, ready, said
from tests.support import by_name, codes, run, run_json
from tpuplan.integrations.emulator.device import Answer


def rewire(rig):
    rig.run(on("old", 1, 2), on("stays", 5))
    rig.plan(on("p", 1, 3), on("q", 2, 4), flags="--release old")


def test_removals_come_before_additions_and_each_starts_on_one_switch(rig):
    rewire(rig)
    rig.apply()
    assert [verb for verb, _ in groupby(call.verb for call in rig.writes)] == ["remove", "add"]
    for verb in ("remove", "add"):
        at, first = next((n, c) for n, c in enumerate(rig.calls) if c.verb == verb)
        alone = list(next(groupby(rig.calls[at:], lambda call: call.switch))[1])
        assert rig.calls[at - 1][:3] == ("east", first.switch, "read") == alone[-1][:3]


@pytest.mark.parametrize("answer", [204, 500, None], ids=["lie", "error", "silence"])
@pytest.mark.parametrize("verb", ["remove", "add"])
def test_a_phase_stops_on_its_first_switch_if_that_does_not_do_as_told(rig, verb, answer):
    rewire(rig)
    rig.spoil(verb, answer)
    result = rig.apply(IMPATIENT, code=5)
    assert len({call.switch for call in rig.writes if call.verb == verb}) == 1
    assert "write-failed" in codes(result) and ready(result) == {"stays"}


def test_one_removal_that_is_not_confirmed_holds_back_every_addition(rig):
    rewire(rig)
    rig.spoil("remove", 204, "z33")
    assert rig.apply(IMPATIENT, code=5)["problems"][0]["switch"] == "z33"
    assert {call.verb for call in rig.writes} == {"remove"}


def test_a_login_that_may_only_read_changes_nothing(rig):
    rig.plan(on("a", 1))
    rig.spoil("add", 403)
    assert ".netrc" in said(rig.apply(code=1)) and len(rig.writes) == 1


def test_one_pod_is_finished_first_and_if_it_halts_no_other_starts(sonic):
    names = "east", "north", "west"
    sonic.fleet(*names)
    sonic.plan(*(on(name, 1, pods=[name]) for name in names))
    sonic.spoil("add", 500, "y00")
    assert codes(sonic.apply(code=5)) == ["write-failed", "not-ready"]
    assert {call.pod for call in sonic.writes} == {"east"}
    sonic.mend()
    sonic.apply()
    pods = [call.pod for call in sonic.calls[sonic.calls.index(sonic.writes[0]) :]]
    assert "east" not in pods[pods.count("east") :] and sonic.lit() == sonic.wanted()


def test_a_switch_that_changes_before_its_turn_is_not_written_to(rig):
    rig.plan(on("a", 1, 2))

    def second_applier(call, obey):
        if call.verb == "add":
            rig.put("z33", 1, 6)
        return obey()

    rig.meddle = second_applier
    assert codes(rig.apply(code=5)) == ["switch-changed"]
    assert "z33" not in rig.written and ("east", "z33", 1, 6) in rig.lit()


def test_a_write_whose_answer_was_lost_is_not_sent_again(rig):
    rewire(rig)
    rig.meddle = lambda call, obey: (obey(), None)[call.verb != "read"]
    rig.apply()
    additions = [repr(call) for call in rig.writes if call.verb == "add"]
    assert len(additions) == len(set(additions)) and rig.lit() == rig.wanted()


def test_each_circuit_has_its_own_tries(rig):
    rig.plan(on("a", 1, 2, 3, 4, 5, 6))
    calls = count()
    rig.meddle = lambda c, obey: (
        Answer(500) if (c.switch, c.verb) == ("y11", "add") and next(calls) % 2 == 0 else obey()
    )
    rig.apply()


@pytest.mark.parametrize("body", ["<html>Log in</html>", '{"errors": {}}', '{"sonic-ocs', "[]"])
def test_an_answer_that_is_no_table_is_not_taken_for_an_empty_one(rig, body):
    rig.plan(on("a", 1))
    rig.meddle = lambda call, obey: Answer(200, body) if call.switch == "y11" else obey()
    assert codes(rig.apply(code=1)) == ["switch-unreadable"]


def test_a_read_is_tried_three_times(rig):
    rig.plan(on("a", 1))
    tries = count(1)
    rig.meddle = lambda c, obey: Answer(503) if c.switch == "y11" and next(tries) < 3 else obey()
    rig.apply()


def test_a_circuit_that_takes_its_time_is_waited_for_and_not_touched(rig):
    rig.plan(on("a", 1))
    for switch in ("x00", "z33"):
        rig.devices["east", switch].tuning_seconds = 0.1
    assert ready(rig.apply()) == {"a"} and len(rig.writes) == 48 and rig.lit() == rig.wanted()


@pytest.mark.parametrize("switch", ["x00", "z12"])
def test_a_circuit_that_will_not_tune_is_tried_once_more_and_holds_up_its_own_slice(rig, switch):
    rig.plan(on("a", 1, 2, 3, 4, 5), on("b", 6))
    rig.devices["east", switch].stuck.add((0, 1))
    result = rig.apply(IMPATIENT, code=5)
    assert ready(result) == {"b"} and codes(result) == ["untuned"]
    assert [call.switch for call in rig.writes if call.verb == "remove"] == [switch]
    assert f"east/c1/{switch}+ and east/c{1 + (switch == 'z12')}/{switch}-" in said(result)
    advice = said(result).split("`")[1]
    run_json(advice.removeprefix("tpuplan ").replace("FLEET", "fleet.yaml"))
    assert ready(rig.run()) == {"a", "b"}


def test_one_dark_circuit_on_the_first_switch_is_passed_over_and_two_are_not(rig):
    rig.plan(on("a", 1))
    for device in rig.devices.values():
        device.stuck.add((0, 1))
    assert "write-failed" in codes(rig.apply(IMPATIENT, code=5)) and len(rig.written) == 2


def test_a_wanted_circuit_that_lost_its_port_is_made_again(sonic):
    sonic.run(on("a", 1), on("b", 2))
    sonic.devices["east", "y00"].add({"thief": (1, 9), "other": (8, 8)})
    assert ready(sonic.apply("--take-over --pod east")) == {"a", "b"}
    assert sonic.lit() == sonic.wanted() | {("east", "y00", 8, 8)}


@pytest.mark.parametrize("key", ["1A-2B", "conn-7", "5A-5B-not", "6A-6B"])
def test_a_circuit_that_stays_in_the_status_is_added_and_deleted_again(sonic, key):
    sonic.put("z00", 1, 2, key)
    rewire(sonic)
    sonic.devices["east", "z00"].leaves_ghosts = True
    sonic.apply()
    assert sonic.lit() == sonic.wanted()


def test_a_key_that_other_ports_have_is_not_used_again(sonic):
    sonic.put("x00", 9, 9, "1A-1B")
    sonic.run(on("a", 1))
    assert sonic.lit() == sonic.wanted() | {("east", "x00", 9, 9)}


def test_a_status_entry_on_unknown_ports_is_never_robbed_of_them(sonic):
    sonic.put("y00", 1, 9, "conn-7")
    sonic.devices["east", "y00"].config.clear()
    sonic.plan(on("a", 1), on("b", 2))
    result = sonic.apply(IMPATIENT, code=5)
    assert ready(result) == {"b"} and "conn-7" in result["notes"][0]
    assert ("east", "y00", 1, 9) in sonic.lit()


def test_an_image_with_no_bulk_call_gets_a_delete_for_each_key(sonic):
    sonic.put("x00", 1, 1, "a/b c%")
    sonic.run(on("a", 1))
    sonic.meddle = lambda call, obey: Answer(404) if call.verb == "remove" and call.body else obey()
    sonic.run(flags="--release a")
    assert not sonic.lit()


def test_an_unreadable_switch_stops_its_pod_and_no_other(rig):
    rig.fleet("east", "west")
    rig.plan(on("a", 1, pods=["east"]), on("b", 1, pods=["west"]))
    rig.devices["east", "y12"].is_dead = True
    result = rig.apply(code=5)
    assert rig.lit() == rig.wanted("b") and ready(result) == {"b"}
    assert "mark fleet.yaml failed east/y12" in said(result) and "--skip east/y12" in said(result)
    assert codes(rig.apply(code=1)) == ["switch-unreadable"]


def test_with_no_switch_read_nothing_says_that_no_circuit_differs(rig):
    rig.run(on("a", 1))
    for device in rig.devices.values():
        device.is_dead = True
    for command in ("drift fleet.yaml plan", "apply fleet.yaml plan --yes"):
        ran = run(command)
        assert ran.exit_code == 1 and "No switch" in ran.output
        assert "circuit differs" not in ran.output


@pytest.mark.parametrize("choice", ["skip", "mark"])
def test_a_switch_left_out_keeps_its_record_and_slices_that_it_joins_are_not_ready(rig, choice):
    rig.run(on("old", 1, 2), on("stays", 5))
    rig.devices["east", "z12"].is_dead = True
    rig.fleet(failed=["switch east/z12"] * (choice == "mark"))
    rig.plan(on("p", 1), on("q", 2), flags="--release old")
    result = rig.apply("--skip z12" * (choice == "skip"), code=5)
    assert ready(result) == {"stays"} and "z12" not in {call.switch for call in rig.calls}
    assert "may still join it to q" in by_name(result["slices"])["p"]["reason"]
    rig.devices["east", "z12"].is_dead = False
    rig.fleet()
    assert ready(rig.run()) == {"p", "q", "stays"} and rig.lit() == rig.wanted()


def test_a_switch_that_comes_back_empty_is_filled_and_its_slices_are_named(rig):
    rig.run(on("a", 1, 2), on("b", 3))
    rig.wipe("y30")
    result = rig.apply("--before-stop false")
    assert result["interrupted"] == ["a", "b"] and "come back empty" in result["notes"][0]
    assert rig.written == {"y30"} and rig.lit() == rig.wanted()
    assert "a was interrupted" in run("log").stdout
    assert not rig.apply()["interrupted"]
