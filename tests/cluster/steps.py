"""What an operator does to the test's cluster."""

from tests.support import read, run, run_json, write_requests


def start(gke, *requests, cubes=4, code=0):
    gke.add_cubes(*(f"k{number}" for number in range(1, cubes + 1)))
    assert run("import kubernetes --context sync --out fleet.yaml").exit_code == 0
    write_requests(*requests)
    return turn(code=code) if requests else None


def turn(flags="", code=0):
    return run_json("sync fleet.yaml requests.yaml --yes --timeout 20s", flags, code=code)


def planned():
    return {entry["name"]: entry for entry in read("plan/plan.yaml")["slices"]}


def codes(result):
    return sorted({problem["code"] for problem in result["problems"]})
