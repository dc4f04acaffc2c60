"""A request is dropped or pruned only by a run that read the file that it came from."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tpuplan
from tests.support import (
    ROOT,
    ask,
    pod,
    read,
    run,
    run_json,
    snapshot,
    timeless,
    write,
    write_fleet,
    write_requests,
)

A = ask("a", "4x4x4"), ask("a-waits", "8x8x8")
B = ask("B", "4x4x4"), ask("b-waits", "8x8x8")
EVERYTHING = {"a", "a-waits", "B", "b-waits"}
PRUNE = tpuplan.Options(prune=True)


def allocate(*words, folder="plan"):
    """What then runs or waits, and the notes. `none` never fits, so the exit code is always 3."""
    answer = run_json("allocate fleet.yaml", *words, "--slice none=8x8x8 --out", folder, code=3)
    return held(folder) - {"none"}, {(note["code"], note["slice"]) for note in answer["notes"]}


def held(folder="plan"):
    plan = read(f"{folder}/plan.yaml")
    return {
        e["name"] for key in ("slices", "unplaced", "still_unplaced") for e in plan.get(key, ())
    }


def sources(folder="plan"):
    return {e.get("file"): e["requests"] for e in read(f"{folder}/plan.yaml").get("sources", ())}


@pytest.fixture(autouse=True)
def teams():
    write_fleet(pod())
    write_requests(*A, path="teams/a.yaml")
    write_requests(*B, path="teams/b.yaml")
    allocate("teams")


def test_the_plan_records_each_file_from_its_own_folder():
    assert sources() == {"../teams/a.yaml": ["a", "a-waits"], "../teams/b.yaml": ["b", "b-waits"]}
    answer = run_json("allocate fleet.yaml teams --out deep/plan", code=3)
    assert list(sources("deep/plan")) == ["../../teams/a.yaml", "../../teams/b.yaml"]
    assert read("deep/plan/plan.yaml")["sources"] == answer["sources"]
    assert answer["digest"] == read("plan/plan.yaml")["digest"]


@pytest.mark.parametrize("flags", ["", "--prune", "--prune --force"])
def test_one_teams_file_leaves_the_others_alone(flags):
    before = snapshot()
    assert allocate("teams/a.yaml", flags) == (
        EVERYTHING,
        {("kept", "B"), ("kept", "b-waits")} if flags else set(),
    )
    assert snapshot() == before


@pytest.mark.parametrize("named", ["teams/a.yaml", "teams"])
def test_a_file_that_now_holds_no_request_gives_up_its_own(named):
    write_requests(path="teams/a.yaml")
    assert allocate(named)[0] == {"a", "B", "b-waits"}
    assert allocate(named, "--prune")[0] == {"B", "b-waits"}


@pytest.mark.parametrize("named", ["teams/a.yaml", "teams"])
def test_a_file_that_is_gone_is_reported_and_waits_for_release_or_force(named):
    Path("teams/b.yaml").unlink()
    for flags in ("", "--prune"):
        assert allocate(named, flags) == (
            EVERYTHING,
            {("file-gone", "B"), ("file-gone", "b-waits")},
        )
    shutil.copytree("plan", "other")
    assert allocate(named, "--release b --release b-waits", folder="other")[0] == {"a", "a-waits"}
    assert allocate(named, "--force")[0] == {"a", "a-waits", "B"}
    assert allocate(named, "--prune --force")[0] == {"a", "a-waits"}


def test_a_move_between_files_is_no_change_and_is_learnt_with_the_next_one():
    write_requests(A[1], path="teams/a.yaml")
    write_requests(A[0], *B, path="teams/b.yaml")
    before = snapshot()
    assert allocate("teams --prune --check")[0] == allocate("teams --prune")[0] == EVERYTHING
    assert snapshot() == before
    allocate("teams --slice more=2x2x1")
    assert "a" in allocate("teams/a.yaml --prune")[0]
    write_requests(*B, path="teams/b.yaml")
    assert "a" not in allocate("teams/b.yaml --prune")[0]


def test_a_repair_and_a_rollback_keep_the_sources():
    recorded = sources()
    write_fleet(pod(), failed=["cube east/c1"])
    allocate()
    write_requests(path="teams/b.yaml")
    assert allocate("teams --prune")[0] == {"a", "a-waits"}
    run_json("rollback fleet.yaml")
    assert sources() == recorded
    assert allocate("teams/a.yaml --prune")[0] == EVERYTHING


def test_a_checkout_may_move_and_be_named_from_anywhere(monkeypatch):
    for name in ("fleet.yaml", "teams", "plan"):
        shutil.move(name, write("moved/x", "").parent)
    Path("link").symlink_to("moved")
    write_requests(A[1], ask("new", "2x2x1"), path="moved/teams/a.yaml")
    through_link = Path("link/teams/a.yaml").absolute()
    monkeypatch.chdir("moved/teams")
    run_json("allocate ../fleet.yaml", through_link, "--prune --out ../plan", code=3)
    assert sources("../plan") == {
        "../teams/a.yaml": ["a-waits", "new"],
        "../teams/b.yaml": ["b", "b-waits"],
    }


def test_a_link_is_the_same_file_and_stays_so_when_a_mount_swaps_its_target():
    write_requests(ask("c", "2x2x1"), ask("d", "2x2x1"), path="mount/..1/c.yaml")
    Path("mount/c.yaml").symlink_to("..1/c.yaml")
    allocate("mount")
    shutil.rmtree("mount/..1")
    Path("mount/c.yaml").unlink()
    write_requests(ask("d", "2x2x1"), path="mount/..2/c.yaml")
    Path("mount/c.yaml").symlink_to("..2/c.yaml")
    assert allocate("mount/..2/c.yaml --prune")[0] == EVERYTHING | {"d"}


@pytest.mark.parametrize("name", ["東 京.yaml", "50%20.yaml", "a\nb ", os.fsdecode(b"\xff.yaml")])
def test_any_file_name_is_recorded(name):
    allocate(write_requests(ask("c", "2x2x1"), path=name))
    assert allocate(write_requests(path=name), "--prune")[0] == EVERYTHING


def test_a_pipe_prunes_only_what_came_from_no_file():
    def piped(*requests):
        words = ["-m", "tpuplan", "allocate", "fleet.yaml", "/dev/stdin", "--prune"]
        text = write_requests(*requests).read_bytes()
        subprocess.run([sys.executable, *words], input=text, capture_output=True, check=True)

    piped(ask("c", "2x2x1"))
    assert allocate("teams --prune --force")[0] == EVERYTHING | {"c"}
    piped()
    assert held() == EVERYTHING | {"none"}


def test_python_follows_the_same_rule():
    fleet, store = tpuplan.load_fleet("fleet.yaml"), tpuplan.PlanStore("plan")

    def pruned_to(requests):
        store.update(lambda plan: tpuplan.allocate(fleet, requests, previous=plan, options=PRUNE))
        return held() - {"none"}

    c, d = (tpuplan.make_request(name, "2x2x1") for name in "cd")
    assert pruned_to([c, d]) == EVERYTHING | {"c", "d"}
    assert pruned_to([d]) == EVERYTHING | {"d"}
    emptied = tpuplan.load_requests(write_requests(path="teams/a.yaml"))
    assert pruned_to(emptied) == {"B", "b-waits", "d"}
    assert pruned_to([r for r in tpuplan.load_requests("teams") if r.name != "B"]) == {
        "b-waits",
        "d",
    }


def test_plans_that_were_never_saved_know_their_sources_too():
    fleet = tpuplan.load_fleet("fleet.yaml")
    first = tpuplan.allocate(fleet, tpuplan.load_requests("teams")).plan
    second = tpuplan.allocate(
        fleet, tpuplan.load_requests("teams/a.yaml"), previous=first, options=PRUNE
    )
    assert not second.changed
    tpuplan.save_plan(second, "other")
    assert sources("other") == sources()


def test_the_same_files_give_the_same_bytes_however_they_are_named():
    allocate(Path("teams/b.yaml").absolute(), "plan/../teams/a.yaml", folder="other")
    assert timeless("other") == timeless()


def test_a_released_plan_is_pruned_as_before_until_a_change_teaches_it(monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/compatibility/v1-incident", "old"))
    other = write_requests(ask("more", "2x2x1"), path="other.yaml")

    def released(flags):
        answer = json.loads(
            run("allocate fleet.yaml", other, flags, "--dry-run --format json").stdout
        )
        return {event["slice"] for event in answer["events"] if event["event"] == "released"}

    assert released("") == set()
    run_json("allocate fleet.yaml requests.yaml", code=4)
    assert sources() == {}
    assert {"best", "waits"} <= released("--prune")
    run_json("allocate fleet.yaml requests.yaml", other, code=4)
    assert not {"best", "waits"} & released("--prune")
