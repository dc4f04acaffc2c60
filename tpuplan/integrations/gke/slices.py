"""The Slice resource, to and from data."""

from typing import Any

from tpuplan.integrations.gke.rules import GENERATION, NEW, PREFIX, phase_of
from tpuplan.model.fleet import Pod
from tpuplan.model.holding import partitions_of, resource_name
from tpuplan.model.manager import Phase, Reported
from tpuplan.model.plan import Slice
from tpuplan.reading.plain_data import dig, items_at, text_at
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import parse_name

GROUP, VERSION, PLURAL = "accelerator.gke.io", "v1beta1", "slices"
OWNER, SLICE, INTENT = "tpuplan/owner", "tpuplan/slice", "tpuplan/intent"
_AMISS = Phase.FAILED, Phase.UNKNOWN


def read_slice(item: Any) -> Reported:
    name, ids = text_at(item, "metadata", "name"), dig(item, "spec", "partitionIds") or []
    if not name or not isinstance(ids, list):
        raise BadValue("bad-type", "a Slice needs a name, and a list of `partitionIds`")
    conditions = {text_at(c, "type"): c for c in items_at(item, "status", "conditions")}
    state = text_at(conditions.get("Ready"), "reason") or NEW
    is_labelled = text_at(conditions.get("NodeLabeled"), "status") or "True"
    message = text_at(conditions.get("Ready"), "message")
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
        " ".join(message.split())[:300] if message and phase_of(state) in _AMISS else None,
        is_labelled.lower() == "true",
        _scheduler(item),
    )


def _scheduler(item: Any) -> str | None:
    if dig(item, "metadata", "annotations", f"{GROUP}/owner-workload-name") is not None:
        return "Kueue"
    marks = (
        text_at(item, "metadata", key, f"{PREFIX}managed-by") for key in ("annotations", "labels")
    )
    return next(filter(None, marks), None)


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
