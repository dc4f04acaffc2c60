"""Every way out is run as it is printed, and must give what it promised."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections import Counter
from contextlib import chdir
from itertools import combinations
from pathlib import Path
from random import Random

import pytest

import tpuplan
from tests.support import allocate, ask, cubes, dump, pod, read, run, run_json, write_fleet
from tpuplan.placement.advice import search

NOW = "2099-01-05T00:00Z"
SHAPES = "2x2x2", "2x4x4", "4x4x4", "4x4x4", "4x4x8", "4x4x8", "4x4x12", "4x8x8"


def answer(*words):
    result = run(*words, "--format json")
    assert result.exit_code in (0, 3, 4), result.output
    return json.loads(result.stdout)


def status(flags=""):
    return run_json("status fleet.yaml", flags)


def standing():
    """From the files alone: where each slice that can run is, and all that have a place."""
    fleet, plan = tpuplan.load_fleet("fleet.yaml"), tpuplan.load_plan("plan")
    found = tpuplan.status(fleet, plan, now=NOW)
    well = (s for s in found.slices if s.can_run and s.name not in found.needs_repair)
    return {s.name: s.spot for s in well}, {s.name: s.request.name for s in plan.slices}


def follow(advice):
    """In a copy of this folder. Gives who came back, who was stopped, and the status then."""
    shutil.rmtree("../copy", ignore_errors=True)
    with chdir(shutil.copytree(".", "../copy")):
        ran, known = standing()
        for command in advice["commands"]:
            program, *words = shlex.split(command)
            assert program == "tpuplan" and run(shlex.join(words)).exit_code in (0, 3, 4), command
        runs, placed = standing()
        new = runs.keys() - ran.keys()
        size = Counter(placed.values())
        counts = {s.request.name: s.request.count for s in tpuplan.load_plan("plan").slices}
        whole = {its for its in size if its not in known.values() and size[its] == counts[its]}
        back = {placed[name] if placed[name] in whole else name for name in new}
        gone = {name for name in known if name not in placed}
        stopped = {name for name, spot in ran.items() if runs.get(name) != spot}.union(gone)
        return back, stopped, status(f"--now {NOW}")


def check(advice):
    back, stopped, after = follow(advice)
    assert (back, stopped) == (set(advice["restores"]), set(advice["stops"])), advice
    return after


@pytest.fixture(autouse=True)
def inner_folder(scratch_folder):
    Path("here").mkdir()
    with chdir("here"):
        yield


def troubled_fleet(rng):
    homes = [pod(name, rng.randint(3, 7), spares=rng.choice((0, 0, 1))) for name in "ab"]
    homes = homes[: rng.randint(1, 2)]
    write_fleet(*homes)
    terms = [
        {"priority": rng.randrange(3), "count": rng.choice((1, 1, 1, 2))}
        | {"protected": rng.random() < 0.15, "resilient": rng.random() < 0.8}
        for _ in range(rng.randint(4, 8))
    ]
    requests = [ask(f"s{n}", rng.choice(SHAPES), **its) for n, its in enumerate(terms)]
    dump("requests.yaml", {"format": "tpuplan/requests/v1", "slices": requests})
    answer("allocate fleet.yaml requests.yaml --now", NOW)
    for _ in range(rng.randint(1, 5)):
        home = rng.choice(homes)
        cube = f"{home['name']}/c{rng.randint(1, home['cubes'])}"
        marks = [f"failed {cube}/h{rng.randint(1, 16)}"] * 5 + [f"draining {cube}"] * 2
        marks += [f"cordoned {cube}"]
        marks += [f"failed {cube}/x0{rng.randrange(2)}+", f"failed {home['name']}/z00"]
        marks += [f"maintenance {cube} --from 2099-01-05T00:05Z --for 1h"]
        marks += [f"maintenance {cube} --by 2099-01-05T03:00Z --for 1h"]
        run("mark fleet.yaml", rng.choice(marks))


def test_every_printed_command_gives_what_was_promised():
    seen = Counter()
    for seed in range(int(os.environ.get("TPUPLAN_ADVICE_SEEDS", "30"))):
        shutil.rmtree("plan", ignore_errors=True)
        troubled_fleet(Random(seed))
        if seed % 3:
            allocated = answer("allocate fleet.yaml --now", NOW)
        before = status(f"--now {NOW}")
        assert not seed % 3 or allocated["advice"] == before["advice"], seed
        for advice in before["advice"]:
            after = check(advice)
            seen[advice["action"]] += 1
            off = set(re.findall(r"(\S+) is off ", advice["summary"]))
            assert off.isdisjoint(drain["slice"] for drain in after["blocked_drains"]), seed
    assert seen.keys() >= {"allocate", "mend", "release", "preempt"}, seen


def ways(found):
    return [(way["action"], way["parts"], way["restores"], way["stops"]) for way in found["advice"]]


def test_a_broken_slice_has_its_ways_out_the_cheapest_first():
    write_fleet(pod())
    allocate(ask("a", "4x4x8", priority=2), ask("b", "4x4x4", priority=1), ask("c", "4x4x4"))
    own = read("plan/plan.yaml")["slices"][0]["cubes"][0]
    run("mark fleet.yaml failed", f"east/{own}/h1")
    found = allocate(code=4)
    assert ways(found) == [
        ("mend", [f"east/{own}/h1"], ["a"], []),
        ("preempt", [], ["a"], ["c"]),
        ("release", [], ["a"], ["c"]),
    ]
    assert found["advice"] == status()["advice"] == status("--slice a")["advice"]
    assert (
        status()["best_repair"]["parts"] == [f"east/{own}/h1"] and not status("--slice b")["advice"]
    )


@pytest.mark.parametrize("seed", range(8))
def test_the_mend_has_the_fewest_parts_that_bring_a_slice_back(seed):
    rng = Random(seed)
    write_fleet(pod(cubes=5))
    allocate(ask("a", "4x8x8"))
    hosts = [
        f"east/c{c}/h{h}" for c in rng.sample(range(1, 6), 3) for h in (1, 2)[: rng.randint(1, 2)]
    ]
    run("mark fleet.yaml failed", *hosts)
    (advice,), plan = allocate(code=4)["advice"], tpuplan.load_plan("plan")

    def works(mended):
        failed = [f"host {host}" for host in hosts if host not in mended]
        fleet = tpuplan.load_fleet(write_fleet(pod(cubes=5), failed=failed, path="other.yaml"))
        return tpuplan.allocate(fleet, previous=plan).plan.slices[0].can_run

    fewest = next(n for n in range(7) if any(map(works, combinations(hosts, n))))
    assert len(advice["parts"]) == fewest and works(advice["parts"])


def test_a_mend_for_a_drain_or_the_queue_allows_for_those_that_come_first():
    write_fleet(pod(cubes=3), failed=["host east/c3/h1"])
    allocate(ask("a", "4x4x4", cubes=["east/c1"]), ask("b", "4x4x4", cubes=["east/c2"]))
    run("mark fleet.yaml failed east/c1/h1 east/c1/h2")
    run("mark fleet.yaml draining east/c2")
    found = allocate(flags="--slice w=4x4x4", code=4)
    mends = {name: way for way in found["advice"] if way["parts"] for name in way["about"]}
    assert mends["a"]["parts"] == ["east/c3/h1"] and len(mends["b"]["parts"]) == 3
    assert "w" not in mends and not check(mends["b"])["blocked_drains"]


def test_a_move_a_switch_and_a_campaign():
    write_fleet(pod(cubes=2), pod("west", 2))
    allocate(ask("a", "4x4x4", cubes=["east/c1"]), ask("b", "4x4x4", cubes=["west/c1"]))
    found = allocate(flags="--slice w=4x4x8", code=3)
    assert ways(found)[0][::2] == ("move", ["w"]) and check(found["advice"][0])
    allocate(ask("s", "4x4x4", resilient=False, pods=["west", "east"]), flags="--release w")
    home = status("--slice s")["slices"][0]["pod"]
    run("mark fleet.yaml failed", f"{home}/x00")
    found = allocate(code=4)
    assert [way[:3] for way in ways(found)] == [
        ("mend", [f"{home}/x00"], ["s"]),
        ("move", [], ["s"]),
    ]
    assert all(map(check, found["advice"]))
    run("mark fleet.yaml ok", f"{home}/x00")
    allocate(flags="--release s --release a --release b")
    run("mark fleet.yaml maintenance east --by 2099-01-05T01:30Z --for 1h --at-once 1")
    (advice,) = allocate(flags=f"--now {NOW}")["advice"]
    assert advice["action"] == "service" and "mark fleet.yaml serviced" in advice["commands"][0]
    check(advice)


def test_advice_after_a_dry_run_begins_by_making_that_plan():
    write_fleet(pod(cubes=2))
    allocate(ask("a", "4x4x8"))
    found = allocate(flags="--fail east/c1/h1 --no-salvage --slice w=4x4x16 --dry-run", code=4)
    assert found["advice"][0]["commands"][:2] == [
        "tpuplan mark fleet.yaml failed east/c1/h1",
        "tpuplan allocate fleet.yaml --slice w=4x4x16 --no-salvage",
    ]


@pytest.mark.parametrize("fleet", ["my fleet.yaml", "a long name " * 9 + "fleet.yaml"])
def test_a_shell_takes_the_lines_as_the_terminal_shows_them(fleet):
    name = "it's $(x) -a"
    write_fleet(pod("-p", cubes(9)), path=fleet)
    run("allocate", Path(fleet), "--out 'a plan' --slice big=4x8x16 --slice", Path(f"{name}=4x4x4"))
    run("mark", Path(fleet), "failed --", *(f"-p/c{n}/h1" for n in range(1, 10)))
    run("allocate", Path(fleet), "--out 'a plan'")
    words = "status", Path(fleet), "'a plan'"
    shown = run(*words).stdout.partition("Ways out")[2].splitlines()
    script = "\n".join(line for line in shown if line.startswith(" " * 6))
    assert all(len(line) <= 80 or line.strip(" '\\") == fleet for line in shown)
    assert "\\\n" in script
    echo = 'tpuplan() { printf "%s\\n" tpuplan "$@"; }\n'
    said = subprocess.run(["sh", "-c", echo + script], capture_output=True, text=True, check=True)
    commands = [line for way in run_json(*words)["advice"] for line in way["commands"]]
    assert said.stdout.splitlines() == [word for line in commands for word in shlex.split(line)]


def test_when_the_work_runs_out_nothing_is_promised_and_one_slice_gets_more(monkeypatch):
    write_fleet(pod(cubes=8))
    allocate(*(ask(f"s{n}", "4x4x4") for n in range(8)))
    run("mark fleet.yaml failed", *(f"east/c{n}/h1" for n in range(1, 9)))
    monkeypatch.setattr(search, "WORK", 1e-9)
    monkeypatch.setattr(search._Search, "can_afford_a_way", True)
    found = status()
    assert ways(found) == [("allocate", [], [], [])] and len(found["not_advised"]) == 8
    (advice,) = status("--slice s2")["advice"]
    assert "s2" in advice["restores"] and check(advice)


def test_a_fleet_too_large_to_search_leaves_its_troubles_to_the_search_for_one(monkeypatch):
    write_fleet(pod(cubes=2), failed=["host east/c1/h1"])
    monkeypatch.setattr(search, "WORK", 1e-3)
    found = allocate(ask("w", "4x4x8"), code=3)
    assert (found["advice"], found["not_advised"]) == ([], ["w"])
    assert ways(status("--slice w")) == [("mend", ["east/c1/h1"], ["w"], [])]


def test_a_protected_slice_is_moved_only_by_name_and_never_for_another():
    write_fleet(pod(cubes=3))
    allocate(
        ask("p", "4x4x4", cubes=["east/c1"], protected=True), ask("q", "4x4x4", protected=True)
    )
    run("mark fleet.yaml draining east/c1")
    found = allocate(flags="--slice w=4x4x8 --priority 9", code=3)
    assert found["advice"][0]["commands"] == ["tpuplan allocate fleet.yaml --heal p --force"]
    assert not check(found["advice"][0])["blocked_drains"]
    assert all(way["about"] == way["stops"] == ["p"] for way in found["advice"])
    assert found["no_way_out"] == ["w"]


def test_a_broken_slice_that_is_evicted_or_salvaged_is_named_as_paying():
    write_fleet(pod(cubes=3))
    allocate(ask("low", "4x4x8", resilient=False), ask("hi", "4x4x4", priority=5, cubes=["c3"]))
    run("mark fleet.yaml failed east/y21 east/c3/h1")
    preempt = next(way for way in allocate(code=4)["advice"] if way["action"] == "preempt")
    assert preempt["stops"] == ["low"] and "low waits" in preempt["summary"] and check(preempt)
    shutil.rmtree("plan")
    write_fleet(pod(cubes=4))
    allocate(ask("a", "4x4x8"), ask("b", "4x4x8"))
    run("mark fleet.yaml failed east/c1/h1 east/c3/h1")
    assert "Good cubes are taken from the broken a." in status()["advice"][0]["summary"]


def test_a_way_after_a_dry_run_says_whom_that_run_stops():
    write_fleet(pod(cubes=3))
    allocate(ask("a", "4x4x8"), ask("b", "4x4x4"))
    run("mark fleet.yaml failed east/c1/h1 east/c2/h1")
    summary = allocate(flags="--release b --dry-run", code=4)["advice"][0]["summary"]
    assert summary.startswith("First make the change above, which stops b. Then mend")
    assert summary.endswith("Nobody else stops.")


def test_no_job_is_ended_for_maintenance_that_is_not_yet_due():
    write_fleet(pod(cubes=3))
    allocate(ask("prod", "4x4x8", protected=True))
    run("mark fleet.yaml maintenance east/c1 --from 2099-01-05T06:00Z --for 1h")
    early = status("--now 2099-01-05T05:29Z")
    assert not (early["advice"] or early["no_way_out"] or early["maintenance"]["on_time"])
    assert ways(status("--now 2099-01-05T05:30Z"))[0] == ("force", [], [], ["prod"])


@pytest.mark.parametrize(
    ("closed", "failed", "way"),
    [
        ("draining east/c1", "east/c2/h1", ("mend", ["east/c2/h1"])),
        ("draining east/c1", "east/c1/h1", ("reopen", ["east/c1/h1", "east/c1"])),
        ("cordoned east/c1", "east/c1", ("reopen", ["east/c1"])),
    ],
)
def test_a_broken_slice_on_closed_cubes_is_brought_back_and_not_ended(closed, failed, way):
    write_fleet(pod(cubes=2))
    allocate(ask("a", "4x4x8"))
    run("mark fleet.yaml", closed)
    run("mark fleet.yaml failed", failed)
    for found in status(), allocate(code=4):
        assert ways(found) == [(*way, ["a"], [])] and check(found["advice"][0])


@pytest.mark.parametrize(
    ("marks", "action"),
    [("cordoned {}", "reopen"), ("maintenance {} --by 2099-03-01 --for 1h", "service")],
)
def test_only_the_cubes_that_are_needed_are_reopened_or_serviced(marks, action):
    write_fleet(pod(cubes=12))
    allocate(ask("a", "4x4x8"))
    run("mark fleet.yaml", marks.format(" ".join(f"east/c{n}" for n in range(3, 13))))
    allocate(flags=f"--now {NOW}")
    run("mark fleet.yaml failed east/c1/h1")
    found = allocate(flags=f"--now {NOW}", code=4)
    assert ways(found)[1] == (action, ["east/c3"], ["a"], []) and check(found["advice"][1])


def test_a_broken_slice_may_be_released_for_one_that_waits():
    write_fleet(pod(cubes=2))
    allocate(ask("old", "4x4x8"))
    run("mark fleet.yaml failed east/c1/h1")
    found = allocate(flags="--slice n=4x4x4", code=4)
    assert ways(found)[-1] == ("release", [], ["n"], ["old"]) and check(found["advice"][-1])


def test_a_way_that_stops_a_job_says_what_waiting_would_do_and_who_of_a_gang_starts():
    write_fleet(pod(cubes=2))
    first = ask("keep", "4x4x4", priority=9), ask("short", "4x4x4", duration="1h")
    allocate(*first, flags=f"--now {NOW}")
    gang = ask("g", "4x4x4", priority=5, count=3, min_count=1)
    way = allocate(*first, gang, flags=f"--now {NOW}", code=3)["advice"][0]
    assert way["restores"] == ["g/1"] and check(way)
    assert way["summary"].endswith("If you only wait, g should start at 2099-01-05T01:00Z.")


def test_a_failure_under_a_paused_slice_is_told_while_there_is_time_to_mend_it():
    write_fleet(pod(cubes=2))
    allocate(ask("a", "4x4x8"))
    run("mark fleet.yaml maintenance east/c1 --for 8h --from", NOW)
    answer("allocate fleet.yaml --now", NOW)
    run("mark fleet.yaml failed east/c1/h1 east/c2/h1")
    (note,) = status(f"--now {NOW}")["maintenance"]["notes"]
    assert note["message"].startswith("east/c2/h1 failed under the paused a")
    assert "failed under the paused" in run("status fleet.yaml --now", NOW).stdout
