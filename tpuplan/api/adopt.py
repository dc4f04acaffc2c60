"""Requests for the slices that the live systems already hold."""

from pathlib import Path

from tpuplan.api.drift import read_switches
from tpuplan.files.paths import PathText
from tpuplan.files.requests.writer import pinned_data, pinned_text, write_new
from tpuplan.live.cluster.adoption import adopt_slices
from tpuplan.live.switches.adoption import adopt_pod
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import TpuplanError, refusal
from tpuplan.model.request import Request
from tpuplan.results.adoption import Adoption, Unexplained

__all__ = ["adopt", "pinned_data"]


def adopt(fleet: Fleet, live: PathText | None = None, *, out: PathText | None = None) -> Adoption:
    """From a folder of read-backs, or with none, from the live systems themselves."""
    entries: list[Request | Unexplained] = []
    managed = [] if live else [pod for pod in fleet.pods if pod.cluster or pod.slices is not None]
    if not managed or any(pod.control for pod in fleet.pods):
        entries += _on_switches(fleet, live)
    for cluster in dict.fromkeys(pod.cluster for pod in managed):
        pods = [pod for pod in managed if pod.cluster == cluster]
        reports = list(dict.fromkeys(report for pod in pods for report in pod.slices or ()))
        if cluster:
            from tpuplan.live.cluster.reading import read_slices

            reports = read_slices(cluster.context)
        entries += adopt_slices(pods, reports)
    requests = tuple(entry for entry in entries if isinstance(entry, Request))
    text = pinned_text(requests)
    if out:
        write_new(Path(out), text)
    return Adoption(requests, tuple(e for e in entries if isinstance(e, Unexplained)), text)


def _on_switches(fleet: Fleet, live: PathText | None) -> list[Request | Unexplained]:
    pods = {pod.name: pod for pod in fleet.pods if not pod.managed}
    found, _ = read_switches(pods, live)
    if not found.tables:
        message = "found no switch table here; lay them out as POD/SWITCH.json"
        raise TpuplanError(found.problems[:3] or refusal("unreadable", message, live).problems)
    return [entry for pod in pods.values() for entry in adopt_pod(fleet, pod, found)]
