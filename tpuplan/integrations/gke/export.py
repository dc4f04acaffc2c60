"""GKE Slice resources, and the script that brings a cluster to them."""

import json
from collections.abc import Iterable, Sequence

from tpuplan.files.writing import yaml_out
from tpuplan.integrations.gke.rules import GENERATION, can_express, resource_name
from tpuplan.integrations.scripts import script
from tpuplan.model.fleet import Pod
from tpuplan.model.plan import Slice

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


def steps(delete: Iterable[str], apply: Sequence[str]) -> str:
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
