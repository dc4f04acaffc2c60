"""What the tests of the imports share."""

import random
from pathlib import Path

import tpuplan
from tests.support import pod, run, run_json, write, write_fleet


def named_fleet(count=3, **keys):
    """The pod east, whose cube cN has the hosts nN-01 to nN-16."""
    cubes = [{"name": f"c{n}", "port": n, "hosts": f"n{n}-[01-16]"} for n in range(1, count + 1)]
    return write_fleet(pod(cubes=cubes), **keys)


def take(kind, text, flags="", code=0):
    return run_json("import", kind, write("input", text), "--out fleet.yaml", flags, code=code)


def said(result):
    return " ".join(result.get("notes") or [p["message"] for p in result.get("problems", ())])


def refused(kind, text, flags=""):
    """The line and message of the first problem. The fleet must be as it was."""
    path = Path("fleet.yaml")
    before = path.exists() and path.read_bytes()
    problem = take(kind, text, flags, code=1)["problems"][0]
    assert before == (path.exists() and path.read_bytes())
    return problem["line"], problem["message"]


def health():
    """The failed parts without their pod, and the states of the cubes that are not ready."""
    pods = tpuplan.load_fleet("fleet.yaml").pods
    failed = {failure.address.partition("/")[2] for pod in pods for failure in pod.failures}
    return failed, {c.name: c.state for pod in pods for c in pod.cubes if c.state != "ready"}


def answers_or_refuses(kind, samples, flags="", rounds=40):
    """Damages the samples at random, and imports each onto fleet.yaml as it stands now."""
    rng, fleet, codes = random.Random(kind), Path("fleet.yaml").read_bytes(), set()
    scraps = [*',;|"[]{}:-*/ \n\t\0é²', "", "---\n", "9" * 5000, "-1", "1e400", "null", "\n\n"]
    for _ in range(rounds):
        text = rng.choice(samples)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(scraps) + text[at + rng.choice((0, 1, 4, 30, 10**6)) :]
        write("fleet.yaml", fleet)
        result = run("import", kind, write("input", text), "--out fleet.yaml", flags)
        codes.add(result.exit_code)
        if result.exit_code:
            assert Path("fleet.yaml").read_bytes() == fleet and "input" in result.stderr, text
        else:
            tpuplan.load_fleet("fleet.yaml")
    assert codes == {0, 1}
