import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from tests.support import ROOT, TOPOLOGIES, read, run
from tpuplan.reading.kinds import KINDS


def validator(kind):
    return Draft202012Validator(json.loads((ROOT / f"schemas/{kind}.schema.json").read_text()))


@pytest.mark.parametrize("kind", KINDS)
def test_the_published_schema_is_current_and_described(kind):
    published = validator(kind).schema
    assert json.loads(run("schema", kind).stdout) == published, "run `make schemas`"
    Draft202012Validator.check_schema(published)
    for model in (published, *published.get("$defs", {}).values()):
        assert all(key.get("description") for key in model["properties"].values())


def _smallest_torus():
    tori = (s for s in read("plan/plan.yaml")["slices"] if "twist" in s and s["state"] != "broken")
    return min(tori, key=lambda s: len(s["cubes"]))["name"]


def test_examples_and_real_outputs_fit_their_schemas():
    run("init .")
    run("allocate", TOPOLOGIES / "every-failure.yaml", TOPOLOGIES / "production-mix.yaml")
    run(
        "export routes",
        TOPOLOGIES / "every-failure.yaml",
        "plan --out routes --slice",
        _smallest_torus(),
    )
    paths = [*TOPOLOGIES.rglob("*.yaml"), *Path().rglob("*.yaml")]
    kinds = {path: read(path)["format"].split("/")[1] for path in paths}
    assert set(kinds.values()) == set(KINDS)
    for path, kind in kinds.items():
        validator(kind).validate(read(path))


def test_a_schema_refuses_a_faulty_file():
    assert not validator("fleet").is_valid(read(ROOT / "tests/files/faulty/fleet.yaml"))
