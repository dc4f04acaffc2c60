"""Requests for the slices that the switches already hold."""

from pathlib import Path

from tpuplan.api.drift import read_switches
from tpuplan.files.paths import PathText
from tpuplan.files.requests.writer import pinned_data, pinned_text, write_new
from tpuplan.live.switches.adoption import adopt_pod
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import TpuplanError, refusal
from tpuplan.model.request import Request
from tpuplan.results.adoption import Adoption, Unexplained

__all__ = ["adopt", "pinned_data"]


def adopt(fleet: Fleet, live: PathText | None = None, *, out: PathText | None = None) -> Adoption:
    """From a folder of read-backs, or with none, from the switches themselves."""
    pods = {pod.name: pod for pod in fleet.pods if not pod.managed}
    found, _ = read_switches(pods, live)
    if not found.tables:
        message = "found no switch table here; lay them out as POD/SWITCH.json"
        raise TpuplanError(found.problems[:3] or refusal("unreadable", message, live).problems)
    entries = [entry for pod in pods.values() for entry in adopt_pod(fleet, pod, found)]
    requests = tuple(entry for entry in entries if isinstance(entry, Request))
    text = pinned_text(requests)
    if out:
        write_new(Path(out), text)
    return Adoption(requests, tuple(e for e in entries if isinstance(e, Unexplained)), text)
