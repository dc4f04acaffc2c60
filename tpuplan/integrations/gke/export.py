"""GKE Slice resources, and the script that brings a cluster to them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tpuplan.files.writing import yaml_out
from tpuplan.integrations.gke.rules import GENERATION, can_express, resource_name
from tpuplan.integrations.scripts import script
from tpuplan.model.address import find_pod
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.plan import Plan, Slice
from tpuplan.results.export import Export
from tpuplan.text.names import fold
from tpuplan.text.words import listed

SCRIPT = "apply.sh"
_RESOURCE = "slices.accelerator.gke.io"


def cannot_express(placed: Slice, pod: Pod) -> str | None:
    if can_express(placed.wiring, pod.generation.name):
        return None
    if pod.generation.name != GENERATION:
        return f"is {pod.generation.name}, and a Slice's type must be {GENERATION}"
    return f"is {placed.wiring}, and a Slice is a regular torus of whole cubes"


def files(placed: Slice, pod: Pod) -> dict[str, str]:
    name = resource_name(placed.name)
    lines = [
        "apiVersion: accelerator.gke.io/v1beta1",
        "kind: Slice",
        "metadata:",
        f"  name: {yaml_out.text(name)}",
        "  annotations:",
        f"    tpuplan/slice: {yaml_out.text(placed.name)}",
        "spec:",
        f"  type: {GENERATION}",
        f"  topology: {json.dumps(str(placed.shape))}",
        "  partitionIds:",
        *(f"    - {yaml_out.text(cube)}" for cube in placed.held),
    ]
    return {f"{name}.yaml": "\n".join(lines) + "\n"}


def passed_over(fleet: Fleet, slices: Sequence[Slice]) -> dict[str, list[Slice]]:
    """The slices that are none of GKE's business, by the reason."""
    if not any(pod.managed for pod in fleet.pods):
        return {}
    ours = [placed for placed in slices if not find_pod(fleet, placed.pod).managed]
    return {"in a pod that GKE does not manage": ours}


def apply_script(
    fleet: Fleet, plan: Plan, slices: Sequence[Slice], stopped: Sequence[str]
) -> Export:
    delete = list(_to_delete(fleet, plan, slices, stopped))
    note = (
        f"Run {SCRIPT}. It deletes {listed(sorted(delete)) or 'nothing'}, "
        "and then applies each Slice."
    )
    return Export({SCRIPT: _steps(delete, [placed.name for placed in slices])}, (note,))


def _steps(delete: Iterable[str], apply: Sequence[str]) -> str:
    """Resource names hold only letters, digits and hyphens, so none needs quoting."""
    doomed = sorted(set(map(resource_name, delete)))
    return script(
        [
            "A Slice cannot be changed in place, so one that moved is removed and made again. "
            "Applying one that is unchanged does nothing."
        ],
        [
            'cd "$(dirname "$0")"',
            *(
                f"kubectl delete {_RESOURCE} {name} --ignore-not-found --wait=false"
                for name in doomed
            ),
            *(f"kubectl wait --for=delete {_RESOURCE}/{name} --timeout=30m" for name in doomed),
            *(f"kubectl apply -f {resource_name(name)}.yaml" for name in apply),
        ],
    )


def _to_delete(
    fleet: Fleet, plan: Plan, slices: Sequence[Slice], stopped: Sequence[str]
) -> Iterator[str]:
    """Slices that were freed, or that have other cubes. The last import outranks the last plan."""
    holdings = defaultdict(set)
    for pod in fleet.pods:
        for cube in pod.cubes:
            if cube.held_by:
                holdings[fold(cube.held_by)].add((fold(pod.name), fold(cube.name)))

    def held_by(name: str) -> set[tuple[str, str]]:
        return set().union(*(holdings[form] for form in fleet.holder_names([name])))

    yield from plan.lingering
    # A freed name that holds cubes and does not linger has since been taken by somebody else.
    yield from (
        name for name in stopped if fold(name) not in plan.holders(fleet) and not held_by(name)
    )
    for placed in slices:
        held, planned = held_by(placed.name), {(fold(placed.pod), fold(c)) for c in placed.held}
        # A cube whose nodes are all gone shows no holder, so only a foreign cube is proof.
        if held - planned or (placed.name in stopped and held != planned):
            yield placed.name
