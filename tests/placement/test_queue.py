"""What waits is remembered, and so is what a broken slice lost."""

import shutil
from pathlib import Path

import pytest

import tpuplan
from tests.clock import allocate_at, at, plan_work, window
from tests.support import (
    ROOT,
    allocate,
    ask,
    by_name,
    codes,
    pod,
    read,
    run,
    run_json,
    snapshot,
    write,
    write_fleet,
    write_requests,
)


def running(document):
    return list(by_name(document["slices"]))


def waiting():
    plan = read("plan/plan.yaml")
    return sorted(by_name(plan["unplaced"] + plan.get("still_unplaced", [])))


def test_an_evicted_job_is_first_in_line_and_comes_back_with_any_run():
    write_fleet(pod(cubes=2))
    (before,) = allocate(flags="--slice job=4x4x8_twisted --priority 3")["slices"]
    allocate(flags="--slice urgent=4x4x4 --priority 9 --preempt", code=3)
    assert allocate(flags="--release urgent")["slices"] == [before]
    assert waiting() == []


def test_a_waiting_request_keeps_every_term():
    terms = {"priority": 2, "resilient": False, "count": 3, "min_count": 2, "protected": True}
    terms |= {"owner": "研究", "zone": "z", "reservation": "r", "generation": "v4", "pods": ["e"]}
    write_fleet(pod("e", 1, zone="z", reservation="r"))
    allocate(ask("g", "4x4x4", **terms), code=3)
    allocate(flags="--queue", code=3)
    write_fleet(pod("e", 2, zone="z", reservation="r"))
    assert [placed["request"] for placed in allocate(flags="--queue")["slices"]] == [terms, terms]


def test_the_queue_is_served_by_priority():
    write_fleet(pod(cubes=1))
    allocate(*(ask(name, "4x4x4", priority=n) for n, name in enumerate("abc")), code=3)
    assert running(allocate(flags="--release c --queue", code=3)) == ["b"]
    assert waiting() == ["a"]


def test_a_file_drops_what_it_no_longer_names_and_only_release_drops_the_rest():
    write_fleet(pod(cubes=1))
    allocate(ask("filed", "4x4x8"), flags="--slice typed=4x4x8", code=3)
    allocate(flags="--slice small=2x2x1")
    assert waiting() == ["filed", "typed"]
    allocate(ask("other", "2x2x1"), flags="--prune")
    assert waiting() == ["typed"]
    assert allocate(flags="--release typed")["stops"] == []
    assert waiting() == []


def test_a_released_plans_waiting_entry_needs_its_file_and_is_not_rewritten():
    shutil.copytree(ROOT / "tests/compatibility/v1-incident", ".", dirs_exist_ok=True)
    before, (name, *_) = snapshot(), waiting()
    assert f"{name} waits by name alone, so --queue cannot try it; it needs its requests file" in [
        note["message"] for note in allocate(flags="--queue", code=4)["notes"]
    ]
    for command in ("allocate fleet.yaml", "status fleet.yaml plan"):
        assert f"{name} (needs its requests file):" in run(command).stdout
    run_json("allocate fleet.yaml requests.yaml", code=4)
    assert snapshot() == before


@pytest.mark.parametrize("mended", [[(1, 2, 3, 4)], [(3, 4), (1, 2)]])
def test_broken_slices_get_their_own_cubes_back(mended):
    write_fleet(pod())
    before = allocate(ask("a", "4x4x8", cubes=["c4", "c3"]), ask("b", "4x4x8", cubes=["c2", "c1"]))
    tpuplan.mark("fleet.yaml", "failed", [f"east/c{n}/h1" for n in (1, 2, 3, 4)])
    assert [placed["cubes"] for placed in allocate(code=4)["slices"]] == [[None, None]] * 2
    for numbers in mended:
        tpuplan.mark("fleet.yaml", "ok", [f"east/c{n}/h1" for n in numbers])
        after = allocate(code=0 if numbers == mended[-1] else 4)
    assert (after["slices"], after["digest"]) == (before["slices"], before["digest"])


def test_files_and_folders_make_one_list():
    write_fleet(pod())
    write_requests(ask("a", "4x4x4"), path="teams/ml/a.yml")
    write("teams/b.JSON", '{"format": "tpuplan/requests/v1", "slices": []}')
    write_requests(ask("hidden", "4x4x4"), path="teams/.a.yaml")
    write("teams/kustomization.yaml", "resources: []")
    write_fleet(pod(), path="teams/fleet.yaml")
    write_requests(ask("c", "4x4x4"))
    words = "allocate fleet.yaml teams requests.yaml teams/ml/a.yml --out teams/plan"
    assert running(run_json(words)) == ["a", "c"]
    assert not run_json(words, "--prune")["written"]
    assert [r.name for r in tpuplan.load_requests(["teams", Path("requests.yaml")])] == ["a", "c"]


def test_a_name_in_two_files_is_an_error_with_both_places():
    write_fleet(pod())
    write_requests(ask("llm", "4x4x4"), path="teams/a.yaml")
    write_requests(ask("x", "4x4x4"), ask("LLM", "4x4x8"), path="teams/b.yaml")
    (problem,) = run_json("allocate fleet.yaml teams", code=1)["problems"]
    assert (problem["file"], problem["line"], problem["message"]) == (
        "teams/b.yaml",
        4,
        "the slice name `LLM` is also used at teams/a.yaml:3; rename one",
    )


@pytest.mark.parametrize(
    "wreck",
    [
        "",
        "# all gone\n",
        "slices: []",
        "<<<<<<< HEAD\n",
        "slices: [",
        "slice: [{name: b, shape: 4x4x4}]",
    ],
)
def test_a_teams_wrecked_file_never_prunes_its_slices(wreck):
    write_fleet(pod())
    for name in "ab":
        write_requests(ask(name, "4x4x4"), path=f"teams/{name}.yaml")
    run_json("allocate fleet.yaml teams")
    write("teams/b.yaml", wreck)
    problems = run_json("allocate fleet.yaml teams --prune", code=1)["problems"]
    assert {problem["file"] for problem in problems} == {"teams/b.yaml"}


def test_a_folder_with_no_requests_is_an_error():
    write_fleet(pod())
    allocate(ask("a", "4x4x4"))
    assert codes(run_json("allocate fleet.yaml plan --prune", code=1)) == ["unreadable"]


def test_a_window_that_closes_just_as_a_job_ends_puts_the_start_after_it():
    write_fleet(pod(cubes=1))
    first = ask("a", "4x4x4", duration="1h")
    allocate_at(0, first)
    plan_work(window("east/c1", 1.5, 2))
    (waiting,) = allocate_at(0, first, ask("b", "4x4x4"), code=3)["unplaced"]
    assert waiting["expected_start"] == at(3.5)
