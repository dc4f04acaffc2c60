import subprocess
import sys

from tests.support import (
    TOPOLOGIES,
    allocate,
    ask,
    codes,
    pod,
    run,
    run_json,
    write,
    write_fleet,
    write_requests,
)


def test_the_examples_are_valid():
    checked = run_json("validate --strict", TOPOLOGIES)["checked"]
    assert checked["passed_over"] == 1  # the Hugging Face config, which is no file of ours


def test_a_folder_passes_over_other_tools_files_but_not_ours():
    write("ci/workflow.yml", "on: push\njobs: {a: {{ broken }\n")
    write("k8s.yaml", "kind: Quota\nspec:\n  pods: 3\n---\nformat: json\n")
    assert codes(run_json("validate .", code=1)) == ["nothing-to-check"]
    write_fleet(pod())
    write("fleet.schema.json", run("schema fleet").stdout)
    write("helm.yaml", "pods: [{name: web}]\noutput: {format: tpu-v4}\ncubes: 3\n")
    assert "Passed over 4 files" in run("validate .").stdout
    write("nameless.yaml", "slices:\n  - {name: a, shape: 4x4x4}\n")
    write("torn.yaml", "format: tpuplan/fleet/v1\npods: [\n")
    assert codes(run_json("validate . gone.yaml", code=1)) == [
        "unreadable",
        "missing-format",
        "syntax",
    ]


def test_requests_are_checked_against_the_fleet():
    write_fleet(pod(), failed=["cube east/c1"])
    write_requests(
        ask("later", "4x8x8"),
        ask("huge", "8x8x8"),
        ask("lost", "4x4x4", pods=["eats"]),
        ask("pin", "4x4x4", cubes=["c9"]),
    )
    run_json("validate requests.yaml")
    assert codes(run_json("validate requests.yaml --fleet fleet.yaml", code=1)) == [
        "never-fits",
        "unknown-pod",
        "unknown-part",
    ]


def test_a_plan_is_proved_against_the_fleet_from_any_of_its_files():
    write_fleet(pod())
    allocate(ask("a", "4x4x4"))
    write_fleet(pod(), failed=["host east/c1/h1"])
    assert run_json("validate .")["checked"] == {
        "files": 52,
        "passed_over": 0,
        "plans": 1,
        "proved": 0,
    }
    for path in (".", "plan", "plan/switches/east/x00.yaml plan/plan.yaml"):
        assert codes(run_json("validate --fleet fleet.yaml", path, code=1)) == ["failed-part"]


def test_warnings_fail_only_when_strict_and_only_they_can_be_waived():
    write_fleet(pod(), failed=["cube east/c1"] * 2)
    assert codes(run_json("validate fleet.yaml")) == ["repeated-failure"]
    run_json("validate fleet.yaml --strict", code=1)
    run_json("validate fleet.yaml --strict --ignore repeated-failure")
    assert run("validate fleet.yaml --ignore unknown-key").exit_code != 0


def test_text_shows_the_line_and_github_output_is_escaped():
    write("a,b.yaml", "format: tpuplan/requests/v1\nslices:\n  - {name: a, shape: 50%}\n")
    assert (
        "     3 |   - {name: a, shape: 50%}\n       | " + " " * 21 + "^"
        in run("validate a,b.yaml").stdout
    )
    annotation = run("validate a,b.yaml --format github").stdout
    assert annotation.startswith("::error file=a%2Cb.yaml,line=3,col=22,title=bad-shape::`50%25`")


def test_validate_never_loads_the_solver():
    write_fleet(pod())
    allocate(ask("a", "4x4x4"))
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "tpuplan",
        "validate",
        "--fleet",
        "fleet.yaml",
        ".",
    ]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "pydantic" in imports and "ortools" not in imports
