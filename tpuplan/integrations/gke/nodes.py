"""One node: where it belongs, and whether it works."""

from collections.abc import Collection
from typing import Any, NamedTuple

from tpuplan.integrations.gke.rules import PREFIX
from tpuplan.model.partitions import SHAPES
from tpuplan.reading.plain_data import dig, items_at, text_at
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import parse_name
from tpuplan.text.words import quoted
from tpuplan.topology.cube import HOST_CHIPS

BLOCK, CUBE = "gce-topology-block", "gke-tpu-partition-4x4x4-id"
_GENERATIONS = {"tpu-v4-podslice": "v4", "tpu-v5p-slice": "v5p", "tpu7x": "tpu7x"}
_TPU, _NOT_READY = "google.com/tpu", "is not ready"
_CLOSING = "NoSchedule", "NoExecute"


class Node(NamedTuple):
    name: str
    generation: str
    pod: str
    cube: str
    ids: tuple[str, ...]  # of its smaller partitions, the largest first; empty where unlabelled
    states: tuple[str, ...]  # of its cube, and then of those
    held_by: str | None
    is_unschedulable: bool
    taints: tuple[str, ...]  # the keys of those that keep Pods off it
    trouble: str | None
    zone: str | None
    reservation: str | None
    maintenance: str  # the label that says when, in seconds since 1970
    created: str

    @property
    def is_ready(self) -> bool:
        return self.trouble != _NOT_READY

    def closed_by(self, tolerated: Collection[str]) -> str | None:
        """A node that is down gets taints for that, which must not close the rest of its cube."""
        if self.is_unschedulable:
            return "is unschedulable"
        keys = () if self.trouble else (key for key in self.taints if key not in tolerated)
        return next((f"has the taint {quoted(key)}" for key in keys), None)


def read_node(item: Any) -> Node | str:
    """A node, or why it is passed over."""
    name, labels = dig(item, "metadata", "name"), dig(item, "metadata", "labels")
    if not isinstance(name, str):
        raise BadValue(
            "bad-type", "this item is not a named node; save `kubectl get nodes -o json`"
        )

    def label(key: str) -> str:
        return text_at(labels, PREFIX + key) or ""

    accelerator = label("gke-tpu-accelerator").lower()
    if not accelerator:
        return "with no TPU"
    if accelerator not in _GENERATIONS:
        return f"of {quoted(accelerator)}, which has no optical switches that tpuplan knows"
    if not label(BLOCK) or not label(CUBE):
        return "with a TPU but no block or partition label"
    closing = (t for t in items_at(item, "spec", "taints") if dig(t, "effect") in _CLOSING)
    return Node(
        parse_name(name),
        _GENERATIONS[accelerator],
        parse_name(label(BLOCK)),
        parse_name(label(CUBE)),
        tuple(label(f"gke-tpu-partition-{shape}-id") for shape in SHAPES),
        tuple(label(f"gke-tpu-partition-{shape}-state").upper() for shape in ("4x4x4", *SHAPES)),
        parse_name(label("gke-tpu-slice")) if label("gke-tpu-slice") else None,
        str(dig(item, "spec", "unschedulable")).lower() == "true",
        tuple(key for taint in closing if (key := str(dig(taint, "key"))) != _TPU),
        _trouble(item),
        text_at(labels, "topology.kubernetes.io/zone"),
        label("reservation-name") or None,
        label("scheduled-maintenance-time"),
        text_at(item, "metadata", "creationTimestamp") or "",
    )


def _trouble(item: Any) -> str | None:
    conditions = items_at(item, "status", "conditions")
    ready = [str(dig(c, "status")).lower() for c in conditions if dig(c, "type") == "Ready"]
    if ready != ["true"]:
        return _NOT_READY
    chips = str(dig(item, "status", "allocatable", _TPU) or 0)
    return None if chips == str(HOST_CHIPS) else f"offers {chips} of its {HOST_CHIPS} chips"
