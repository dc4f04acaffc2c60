"""GKE Slice resources, and the script that brings a cluster to them."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from tpuplan.integrations.gke import rules
from tpuplan.integrations.gke.slices import GROUP, PLURAL, slice_resource
from tpuplan.integrations.scripts import script
from tpuplan.model.address import find_pod
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.holding import foreign_names, holdings, report_on, resource_name
from tpuplan.model.manager import Phase
from tpuplan.model.plan import Plan, Slice
from tpuplan.results.export import Export
from tpuplan.text import yaml_out
from tpuplan.text.names import fold
from tpuplan.text.words import listed
from tpuplan.topology.wiring import Wiring

SCRIPT = "apply.sh"
_RESOURCE = f"{PLURAL}.{GROUP}"


def cannot_express(placed: Slice, pod: Pod) -> str | None:
    if pod.generation.name != rules.GENERATION:
        return f"is {pod.generation.name}, and a Slice's type must be {rules.GENERATION}"
    if placed.partition or placed.wiring is Wiring.REGULAR:
        return None
    return f"is {placed.wiring}, and a Slice is a regular torus, or a partition that the nodes name"


def files(placed: Slice, pod: Pod) -> dict[str, str]:
    resource = slice_resource(_as_gke(pod), placed)
    return {f"{resource['metadata']['name']}.yaml": "".join(_lines(resource, ""))}


def passed_over(
    fleet: Fleet, plan: Plan, slices: Sequence[Slice], *, is_chosen: bool
) -> dict[str, list[Slice]]:
    """The slices that get no resource, by the reason."""
    pods, foreign = {s: find_pod(fleet, s.pod) for s in slices}, foreign_names(fleet, plan)
    is_mixed = not is_chosen and any(pod.managed for pod in fleet.pods)
    return {
        "in a pod that GKE does not manage": [
            s for s in slices if is_mixed and not pods[s].managed
        ],
        "another's Slice has the name": [s for s in slices if _name(pods[s], s) in foreign],
    }


def apply_script(
    fleet: Fleet, plan: Plan, slices: Sequence[Slice], stopped: Sequence[str], *, is_chosen: bool
) -> Export:
    """With slices that were chosen by name, no other is touched. A paused one is deleted."""
    pods = {placed: find_pod(fleet, placed.pod) for placed in slices}
    names = {placed: _name(pod, placed) for placed, pod in pods.items()}
    doomed = {
        names[s]
        for s in slices
        if s.paused_for or _must_be_made_again(fleet, pods[s], s, s.name in stopped)
    }
    made = [name for placed, name in names.items() if not placed.paused_for]
    doomed |= set(() if is_chosen else _freed(fleet, plan, stopped))
    delete = sorted(doomed - foreign_names(fleet, plan))
    notes = [
        f"Run {SCRIPT}. It deletes {listed(delete) or 'nothing'}, and then applies each Slice."
    ]
    if any(pod.managed and pod.slices is None for pod in fleet.pods):
        notes.append(
            "The import read no Slices, so it cannot tell whose they are; give it those too."
        )
    return Export({SCRIPT: _steps(delete, made)}, tuple(notes))


def _freed(fleet: Fleet, plan: Plan, stopped: Sequence[str]) -> Iterator[str]:
    held, planned = (
        {name for pod in fleet.pods for name in pod.holders},
        fleet.holder_names(s.name for s in plan.slices),
    )
    yield from held & fleet.holder_names(plan.lingering)
    # A freed name that holds cubes and does not linger has since been taken by somebody else.
    for name in stopped:
        if fold(name) not in planned and not held & fleet.holder_names([name]):
            yield rules.resource_name(name)


def _must_be_made_again(fleet: Fleet, pod: Pod, placed: Slice, has_moved: bool) -> bool:
    """The last import outranks the last plan."""
    name = _name(pod, placed)
    if pod.slices is not None:
        report = report_on(pod, placed)
        exists = any(name in other.reported for other in fleet.pods)
        return report.phase in (Phase.FAILED, Phase.LEAVING) if report else exists or has_moved
    held = {(p.name, cube) for p in fleet.pods for cube, _ in holdings(p, name)}
    planned = {(pod.name, cube) for cube in placed.held}
    # A cube whose nodes are all gone shows no holder, so only a foreign cube is proof.
    return bool(held - planned) or (has_moved and (held != planned or bool(placed.partition)))


def _steps(delete: Sequence[str], apply: Iterable[str]) -> str:
    comment = (
        "A Slice cannot be changed in place, so one that moved is removed and made again. "
        "Applying one that is unchanged does nothing."
    )
    doomed = list(map(shlex.quote, delete))
    commands = [
        'cd "$(dirname "$0")"',
        *(f"kubectl delete {_RESOURCE} {name} --ignore-not-found --wait=false" for name in doomed),
        *(f"kubectl wait --for=delete {_RESOURCE}/{name} --timeout=30m" for name in doomed),
        *(f"kubectl apply -f {shlex.quote(name + '.yaml')}" for name in apply),
    ]
    return script([comment], commands)


def _name(pod: Pod, placed: Slice) -> str:
    return resource_name(_as_gke(pod), placed)


def _as_gke(pod: Pod) -> Pod:
    """A fleet with no managed pod can be exported too."""
    return pod if pod.manager else replace(pod, manager=rules.GKE)


def _lines(mapping: dict[str, Any], indent: str) -> Iterator[str]:
    for key, value in mapping.items():
        if isinstance(value, str):
            yield f"{indent}{key}: {yaml_out.text(value)}\n"
            continue
        yield f"{indent}{key}:\n"
        if isinstance(value, dict):
            yield from _lines(value, indent + "  ")
        else:
            yield from (f"{indent}  - {yaml_out.text(item)}\n" for item in value)
