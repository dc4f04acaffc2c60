"""Each change leaves one line, which `log` shows and `rollback` undoes."""

import json
import os
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

import tpuplan
from tests.files.test_atomic import before_each_step
from tests.support import (
    ROOT,
    allocate,
    ask,
    by_name,
    codes,
    cubes,
    dump,
    pod,
    read,
    run,
    run_json,
    snapshot,
    tables,
    write,
    write_fleet,
)
from tpuplan.text.dates import parse_past_moment

HISTORY = Path("plan/history.jsonl")


def keep_no_history(*pods):
    dump("fleet.yaml", read(write_fleet(*pods)) | {"history": False})


def lines():
    return [json.loads(line) for line in HISTORY.read_text().splitlines()]


def events(entry):
    return [(event["slice"], event["event"]) for event in entry["events"]]


def serials(words=""):
    return [entry["serial"] for entry in run_json("log", words)["entries"]]


def rollback(words="", code=0):
    return run_json("rollback fleet.yaml", words, code=code)


@pytest.fixture
def week():
    """Three changes, on a Monday, a Tuesday and a Wednesday."""
    write_fleet(pod())
    allocate(ask("llm", "4x4x8", priority=5, owner="ml"), ask("low", "4x4x4"), flags="-m start")
    run("mark fleet.yaml failed east/c1/h5")
    allocate()
    allocate(flags="--slice 急_*=4x4x4 --priority 9 --preempt -m 'a | <b>'", code=3)
    dated = [
        line | {"time": f"2024-01-0{line['serial']}T03:00:00Z", "user": "kim"} for line in lines()
    ]
    write(HISTORY, "".join(json.dumps(line) + "\n" for line in dated))


@pytest.mark.parametrize(
    ("keys", "home"),
    [
        ({}, pod()),
        (
            {"history": False},
            pod(control={"driver": "sonic", "url": "http://127.0.0.1:9/{switch}"}),
        ),
    ],
)
def test_the_history_is_kept_by_default_and_always_with_control(keys, home):
    dump("fleet.yaml", read(write_fleet(home)) | keys)
    allocate(ask("a", "4x4x4"), flags="-m why")
    assert [entry.message for entry in tpuplan.log("plan").entries] == ["why"]


def test_the_fleet_can_turn_the_history_off():
    keep_no_history(pod())
    assert "The message is not kept" in run("allocate fleet.yaml --slice a=4x4x4 -m why").stderr
    assert codes(run_json("log", code=1)) == codes(rollback(code=1)) == ["no-history"]


def test_only_a_change_adds_a_line(week):
    before = snapshot()
    allocate()
    allocate(flags="--release llm --dry-run")
    allocate(flags="--release llm --max-stops 0", code=1)
    rollback("--dry-run")
    assert snapshot() == before
    assert [(line["serial"], line["message"], events(line)) for line in lines()] == [
        (1, "start", [("llm", "placed"), ("low", "placed")]),
        (2, "", [("llm", "repaired")]),
        (3, "a | <b>", [("low", "evicted"), ("急_*", "placed")]),
    ]


def test_every_kind_of_event_is_recorded():
    write_fleet(pod(cubes=2))
    allocate(ask("a", "4x4x4", cubes=["c1"]))
    for marked in ("failed east/x00", "ok east/x00", "draining east/c1", "failed east/c2"):
        run("mark fleet.yaml", marked)
        run("allocate fleet.yaml")
    run("mark fleet.yaml ok east/c1 east/c2")
    allocate()
    allocate(ask("a", "4x4x8"), flags="--replace a")
    allocate(flags="--release a")
    assert " ".join(event for line in lines() for _, event in events(line)) == (
        "adopted degraded restored moved broken repaired replaced released"
    )


def test_the_log_says_why_a_slice_restarted_on_tuesday(week):
    assert run("log --slice LLM --since 2024-01-02").stdout.splitlines() == [
        "2. Tue 2024-01-02 03:00:00 UTC, by kim",
        "  - llm (owner ml) repaired: host east/c1/h5 failed; now on c4",
    ]
    assert serials("--since 'Tue 2024-01-02 03:00:00 UTC'") == [2, 3]
    assert serials("--since 2024-01-02T05:00+01:00") == [3]
    assert run("log --slice lmm").stdout == "No change is recorded for `lmm`.\n"
    assert codes(run_json("log --since soon", code=1)) == ["bad-value"]


@pytest.mark.parametrize(
    ("words", "moment"),
    [
        ("Tuesday", "2024-01-09 00:00"),
        ("tue 14:30", "2024-01-09 14:30"),
        ("wed", "2024-01-10 00:00"),
        ("last wednesday", "2024-01-03 00:00"),
        ("yesterday 23:00", "2024-01-09 23:00"),
        ("2:00", "2024-01-10 02:00"),
        ("22:00", "2024-01-09 22:00"),
        ("2d ago", "2024-01-08 03:00"),
        ("3 Jan 2024", "2024-01-03 00:00"),
    ],
)
def test_times_are_read_as_people_type_them_on_a_wednesday_night(words, moment):
    assert f"{parse_past_moment(words, datetime(2024, 1, 10, 3, tzinfo=UTC)):%F %R}" == moment


def test_markdown_shows_names_and_messages_as_they_are(week):
    assert run("log --slice 急_* --format markdown").stdout.splitlines() == [
        r"### 3. Wed 2024-01-03 03:00:00 UTC, by kim: a \| \<b\>",
        "",
        "| Slice | Event | Cause |",
        "|---|---|---|",
        r"| 急\_\* | placed | requested; 4x4x4 in east, on c3 |",
        "",
    ]


def test_a_gangs_name_finds_its_members_and_its_wait():
    write_fleet(pod(cubes=2))
    allocate(ask("g", "4x4x4", count=2, owner="rl"), ask("gg", "4x4x16"), code=3)
    allocate(flags="--slice u=4x4x4 --priority 1 --preempt", code=3)
    first, second = run_json("log --slice g")["entries"]
    assert (events(first), first["waits"]) == ([("g/1", "placed"), ("g/2", "placed")], [])
    assert [(wait["name"], wait["owner"]) for wait in second["waits"]] == [("g", "rl")]


def test_torn_lines_and_conflict_markers_are_named_and_passed_over(week):
    one, two, three = HISTORY.read_text().splitlines()
    write(HISTORY, "\r\n".join([one, "<<<<<<< HEAD", two[:90], "=======", three, ">>>>>>> b"]))
    found = run_json("log")
    assert [entry["serial"] for entry in found["entries"]] == [1, 3]
    assert [(p["code"], p["line"]) for p in found["problems"]] == [
        ("torn-line", line) for line in (2, 3, 4, 6)
    ]
    assert codes(rollback("--to 1", code=1)) == ["history-gap"]
    assert rollback()["written"]
    assert serials() == [1, 3, 4]


def test_a_long_log_shows_its_end_and_counts_the_rest(week):
    line = lines()[1]
    write(HISTORY, "".join(json.dumps(line | {"serial": n}) + "\n" for n in range(1, 1001)))
    shown = run("log").stdout.splitlines()
    assert shown[0] == "... 970 earlier changes (--all, --since or --slice finds them)"
    assert shown[-3].startswith("1000. ")
    allocate(flags="--release llm")
    assert serials() == list(range(1, 1002))


def test_a_kill_at_any_step_leaves_the_plan_and_its_line_or_neither():
    write_fleet(pod(cubes=1))
    allocate(ask("a", "2x2x1"))
    frozen, busy = [], []

    def freeze():
        if not busy:
            busy.append(True)
            frozen.append(shutil.copytree("plan", f"killed{len(frozen)}", copy_function=copy))
            busy.clear()

    def copy(source, target):
        (os.link if "switches" in source else shutil.copy)(source, target)

    with pytest.MonkeyPatch.context() as patch:
        before_each_step(patch, freeze)
        allocate(flags="--slice b=2x2x1")
    found = [(tpuplan.log(folder), tpuplan.load_plan(folder)) for folder in frozen]
    assert {(len(log.entries), len(log.problems), len(plan.slices)) for log, plan in found} == {
        (1, 0, 1),
        (2, 0, 2),
    }


def test_rollback_undoes_an_eviction_and_can_itself_be_undone(week):
    after = tables()
    assert codes(rollback("--max-stops 0", code=1)) == ["too-many-stops"] * 2
    undone = rollback("-m sorry")
    assert {s["name"]: s["cubes"] for s in undone["slices"]} == {"llm": ["c4", "c2"], "low": ["c3"]}
    assert undone["stops"][0]["cause"] == "rolled back to change 2"
    assert not undone["unplaced"] and not undone.get("still_unplaced")
    assert (lines()[-1]["message"], lines()[-1]["to"]) == ("sorry", lines()[1]["to"])
    run_json("verify fleet.yaml plan")
    assert list(by_name(rollback()["still_unplaced"])) == ["low"]
    assert tables() == after


def test_rollback_refuses_by_name_a_slice_whose_old_cubes_have_failed(week):
    (problem,) = rollback("--to 1", code=1)["problems"]
    assert (problem["code"], problem["slice"]) == ("cannot-roll-back", "llm")
    run("mark fleet.yaml ok east/c1/h5")
    assert rollback("--to 1")["digest"] == lines()[0]["to"]
    assert rollback("--to 0")["slices"] == []
    assert codes(rollback("--to 9", code=1)) == ["bad-value"]


def test_rollback_refuses_a_slice_whose_old_cubes_are_held():
    write_fleet(pod())
    allocate(ask("a", "4x4x4"))
    allocate(flags="--release a")
    write_fleet(pod(cubes=cubes(4, c1={"held_by": "other"})))
    assert [(p["code"], p["slice"]) for p in rollback(code=1)["problems"]] == [
        ("cannot-roll-back", "a")
    ]


def test_rollback_restores_terms_but_never_lifts_protection():
    write_fleet(pod())
    allocate(ask("a", "4x4x4", priority=1))
    allocate(ask("a", "4x4x4", priority=2, protected=True))
    assert rollback()["slices"][0]["request"] == {"priority": 1, "protected": True}
    assert codes(rollback("--to 0", code=1)) == ["protected"]
    assert rollback("--to 0 --force")["slices"] == []


def test_a_change_that_was_not_recorded_is_never_rolled_over():
    write_fleet(pod())
    allocate(ask("a", "4x4x4"))
    keep_no_history(pod())
    allocate(flags="--slice b=4x4x4")
    assert codes(rollback(code=1)) == ["history-gap"]


def test_history_can_start_in_a_released_folder():
    shutil.copytree(ROOT / "tests/compatibility/v1", ".", dirs_exist_ok=True)
    before, circuits = snapshot(), tables()
    allocate()
    assert snapshot() == before
    allocate(flags="--release " + read("plan/plan.yaml")["slices"][0]["name"].split("/")[0])
    rollback()
    assert (serials(), tables()) == ([1, 2], circuits)


def test_the_functions_do_the_same(week):
    fleet, store = tpuplan.load_fleet("fleet.yaml"), tpuplan.PlanStore("plan")
    (entry,) = tpuplan.log("plan", slice="llm", since=datetime(2024, 1, 2, 3)).entries
    assert entry.events == [("llm", "repaired", "host east/c1/h5 failed; now on c4", "ml")]
    assert [stop.name for stop in tpuplan.rollback(fleet, "plan").stops] == ["急_*"]
    options = tpuplan.Options(release=("low",))
    store.update(lambda now: tpuplan.allocate(fleet, previous=now, options=options), message="bye")
    assert [entry.message for entry in tpuplan.log("plan").entries[3:]] == ["rollback", "bye"]
