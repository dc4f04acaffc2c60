"""Turns of `sync` at chosen times, and what a monitor would read afterwards."""

import json
from pathlib import Path

import tpuplan
from tests.support import read, run

TURN = "sync fleet.yaml requests.yaml --yes"
START = 1_800_000_000


def turn_at(minutes, **keys):
    """Each is a new start: all that it knows of the others is in the state."""
    return tpuplan.sync("fleet.yaml", ["requests.yaml"], clock=lambda: START + 60 * minutes, **keys)


def errors(turn):
    return [(p.code, p.pod or p.slice) for p in turn.blockers if p.severity == "error"]


def mark(state, *parts):
    assert run("mark fleet.yaml", state, *parts).exit_code == 0


def planned():
    return {entry["name"]: entry for entry in read("plan/plan.yaml")["slices"]}


def report():
    return json.loads(Path("plan/applied/sync.json").read_text())


def is_wired_as_planned(rig):
    rig.slices = list(planned().values())
    return rig.lit() == rig.wanted()
