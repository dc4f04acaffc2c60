"""Ways to write inputs, run commands and read outputs, as a user's script would."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import yaml
from click.testing import CliRunner

import tpuplan
from tpuplan.cli.main import cli

ROOT = Path(__file__).parent.parent
TOPOLOGIES = ROOT / "topologies"


def run(*words):
    arguments = [
        part for w in words for part in (shlex.split(w) if isinstance(w, str) else [str(w)])
    ]
    return CliRunner().invoke(cli, arguments, catch_exceptions=False, prog_name="tpuplan")


def run_json(*words, code=0):
    result = run(*words, "--format json")
    assert result.exit_code == code, result.stderr or result.output
    return json.loads(result.stdout)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode() if isinstance(text, str) else text)
    return Path(path)


def read(path):
    return yaml.load(Path(path).read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def dump(path, data):
    return write(path, yaml.safe_dump(data, sort_keys=False, default_flow_style=None))


def pod(name="east", cubes=4, generation="v4", **keys):
    return {"name": name, "generation": generation, "cubes": cubes, **keys}


def cubes(count, **changes):
    """The cubes c1..cN as a list, with extra keys for some: `cubes(4, c2={"state": ...})`."""
    return [{"name": f"c{n}", "port": n, **changes.get(f"c{n}", {})} for n in range(1, count + 1)]


def write_fleet(*pods, failed=(), path="fleet.yaml"):
    """Failures are written "host east/c1/h1"."""
    failures = [dict([entry.split(" ", 1)]) for entry in failed]
    return dump(path, {"format": "tpuplan/fleet/v1", "pods": list(pods), "failures": failures})


def fleet(*pods, failed=()):
    return tpuplan.load_fleet(write_fleet(*pods, failed=failed))


def ask(name, shape, **keys):
    return {"name": name, "shape": shape, **keys}


def write_requests(*slices, path="requests.yaml"):
    return dump(path, {"format": "tpuplan/requests/v1", "slices": list(slices)})


def allocate(*slices, flags="", code=0):
    """Run `allocate` on fleet.yaml, with these requests if there are any."""
    files = [write_requests(*slices)] if slices else []
    return run_json("allocate fleet.yaml", *files, flags, code=code)


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


def snapshot(folder="plan"):
    files = (p for p in Path(folder).rglob("*") if p.is_file() and ".tpuplan" not in p.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def timeless(folder="plan"):
    """A snapshot that is the same whenever the folder was written."""
    files = snapshot(folder)
    if "history.jsonl" in files:
        files["history.jsonl"] = re.sub(rb'"time": "[^"]*"', b"", files["history.jsonl"])
    return files


def tables(folder="plan"):
    """The circuits of each switch, read with a plain YAML parser."""
    programs = map(read, Path(folder).glob("switches/*/[xyz][0-3][0-3].yaml"))
    return {
        (p["pod"], p["switch"]): {(c["north"], c["south"], c["slice"]) for c in p["cross_connects"]}
        for p in programs
    }


def codes(document):
    return [problem["code"] for problem in document["problems"]]


def calls(script, program, *arguments):
    """Run an exported script against a stand-in program that only records its arguments."""
    write(f"bin/{program}", '#!/bin/sh\nfor word; do printf "%s\\t" "$word"; done; echo\n').chmod(
        0o755
    )
    environment = os.environ | {"PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"}
    printed = subprocess.run(
        ["sh", script, *arguments], env=environment, capture_output=True, text=True, check=True
    )
    return [line.rstrip("\t").split("\t") for line in printed.stdout.splitlines()]
