"""What GKE's Slice resource can express, and the name that it gives a slice."""

import re
from hashlib import sha256

from tpuplan.model.manager import Manager, Phase
from tpuplan.model.partitions import SHAPES
from tpuplan.text.names import fold
from tpuplan.topology.shape import Shape
from tpuplan.topology.wiring import Wiring

GENERATION = "tpu7x"  # the resource rejects any other type
NAME_LENGTH = 49
PREFIX = "cloud.google.com/"
NEW = "NEW"  # our word for a Slice that has no condition yet
_PHASES = {
    NEW: Phase.ACTIVATING,
    "ACTIVATING": Phase.ACTIVATING,
    "ACTIVE": Phase.ACTIVE,
    "ACTIVE_DEGRADED": Phase.ACTIVE,
    "FAILED": Phase.FAILED,
    "INACTIVE": Phase.FAILED,
    "INCOMPLETE": Phase.FAILED,
    "SLICECREATIONFAILED": Phase.FAILED,
    "DEACTIVATING": Phase.LEAVING,
}
_VALID_NAME = re.compile(r"[a-z]([-a-z0-9]*[a-z0-9])?")


def can_express(shape: Shape, wiring: Wiring, generation: str) -> bool:
    return generation == GENERATION and (wiring is Wiring.REGULAR or str(shape) in SHAPES)


def phase_of(state: str) -> Phase:
    return _PHASES.get(state.upper(), Phase.UNKNOWN)


def workload_keys(name: str, shape: str, generation: str) -> dict[str, dict[str, str]]:
    selector = {"slice": name, "topology": shape, "accelerator": generation}
    return {
        "node_selector": {f"{PREFIX}gke-tpu-{key}": value for key, value in selector.items()},
        "annotations": {f"{PREFIX}gke-tpu-slice-topology": shape},
    }


def resource_name(slice_name: str) -> str:
    """A DNS-style name that depends on the slice's own name alone, so that it never changes."""
    name = fold(slice_name)
    if _VALID_NAME.fullmatch(name) and len(name) <= NAME_LENGTH:
        return name
    # The digest keeps `a b`, `a_b` and `a-b` apart.
    suffix = "-" + sha256(name.encode()).hexdigest()[:8]
    stem = re.sub("[^a-z0-9]+", "-", name).strip("-")
    stem = stem if stem[:1].isalpha() else f"slice-{stem}"
    return stem[: NAME_LENGTH - len(suffix)].rstrip("-") + suffix


GKE = Manager(
    "gke",
    can_express,
    "managed by GKE, which builds only regular tpu7x tori, and the partitions that its nodes name",
    resource_name,
    "Slice",
    phase_of,
    workload_keys,
)
