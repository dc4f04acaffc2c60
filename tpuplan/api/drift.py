"""What the switches hold, against the plan."""

from pathlib import Path
from typing import Any

from tpuplan.api.plans import load_plan
from tpuplan.fabric import drift
from tpuplan.fabric.drift import programmed_pods
from tpuplan.files.plan.changes_file import changes_data
from tpuplan.files.read_back import read_back
from tpuplan.model.circuit import Changes
from tpuplan.model.fleet import Fleet
from tpuplan.results.drift import Drift


def find_drift(fleet: Fleet, folder: Path, live: Path) -> tuple[Drift, dict[str, Any]]:
    """The drift, and its mend with the keys of changes.yaml."""
    plan = load_plan(folder)
    found = drift.compare(fleet, plan, read_back(live, programmed_pods(fleet, plan)))
    return found, changes_data(Changes(None, plan.digest, found.changes))
