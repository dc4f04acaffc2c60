"""The Slice resource, to and from data."""

from typing import Any

from tpuplan.integrations.gke.objects import dig, text_at
from tpuplan.integrations.gke.rules import GENERATION, NEW, phase_of
from tpuplan.model.fleet import Pod
from tpuplan.model.holding import partitions_of, resource_name
from tpuplan.model.manager import Reported
from tpuplan.model.plan import Slice
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import parse_name

GROUP, VERSION, PLURAL = "accelerator.gke.io", "v1beta1", "slices"
OWNER, SLICE, INTENT = "tpuplan/owner", "tpuplan/slice", "tpuplan/intent"


def read_slice(item: Any) -> Reported:
    name, ids = text_at(item, "metadata", "name"), dig(item, "spec", "partitionIds") or []
    if not name or not isinstance(ids, list):
        raise BadValue("bad-type", "a Slice needs a name, and a list of `partitionIds`")
    conditions = dig(item, "status", "conditions")
    ready = (
        [c for c in conditions if dig(c, "type") == "Ready"] if isinstance(conditions, list) else []
    )
    state = (text_at(ready[0], "reason") if ready else None) or NEW
    if dig(item, "metadata", "deletionTimestamp"):  # its finalizer keeps it, and its cubes
        state = "DEACTIVATING"
    owner = dig(item, "metadata", "labels", OWNER)
    return Reported(
        parse_name(name),
        text_at(item, "metadata", "uid") or "",
        tuple(map(str, ids)),
        state,
        phase_of(state),
        text_at(item, "spec", "topology") or "",
        None if owner is None else str(owner) or "(empty)",
        text_at(item, "metadata", "annotations", SLICE),
        text_at(item, "metadata", "annotations", INTENT),
        text_at(item, "metadata", "resourceVersion"),
    )


def slice_resource(pod: Pod, placed: Slice, intent: str | None = None) -> dict[str, Any]:
    return {
        "apiVersion": f"{GROUP}/{VERSION}",
        "kind": "Slice",
        "metadata": {"name": resource_name(pod, placed)} | our_marks(pod, placed, intent),
        "spec": {
            "type": GENERATION,
            "topology": str(placed.shape),
            "partitionIds": list(partitions_of(placed)),
        },
    }


def our_marks(pod: Pod, placed: Slice, intent: str | None = None) -> dict[str, Any]:
    annotations = {SLICE: placed.name} | ({INTENT: intent} if intent else {})
    return {"labels": {OWNER: pod.owner}, "annotations": annotations}
