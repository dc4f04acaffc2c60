"""What GKE's Slice resource can express, and the name that it gives a slice."""

import re
from hashlib import sha256

from tpuplan.model.manager import Manager
from tpuplan.text.names import fold
from tpuplan.topology.wiring import Wiring

GENERATION = "tpu7x"  # the resource rejects any other type
NAME_LENGTH = 49
_VALID_NAME = re.compile(r"[a-z]([-a-z0-9]*[a-z0-9])?")


def can_express(wiring: Wiring, generation: str) -> bool:
    return wiring is Wiring.REGULAR and generation == GENERATION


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
    "managed by GKE, which builds only regular tpu7x tori of whole cubes",
    resource_name,
    "Slice",
)
