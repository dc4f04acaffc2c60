"""One node: where it belongs, and whether it works."""

from typing import Any, NamedTuple

from tpuplan.integrations.gke.objects import dig, text_at
from tpuplan.integrations.gke.rules import PREFIX
from tpuplan.model.partitions import SHAPES
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import parse_name
from tpuplan.text.words import quoted
from tpuplan.topology.cube import HOST_CHIPS

BLOCK, CUBE = "gce-topology-block", "gke-tpu-partition-4x4x4-id"
_GENERATIONS = {"tpu-v4-podslice": "v4", "tpu-v5p-slice": "v5p", "tpu7x": "tpu7x"}
_TPU = "google.com/tpu"


class Node(NamedTuple):
    name: str
    generation: str
    pod: str
    cube: str
    ids: tuple[str, ...]  # of its smaller partitions, the largest first; empty where unlabelled
    states: tuple[str, ...]  # of its cube, and then of those
    held_by: str | None
    closed_by: str | None  # what keeps new work off it
    trouble: str | None
    zone: str | None
    reservation: str | None
    maintenance: str  # the label that says when, in seconds since 1970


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
    trouble = _trouble(item)
    return Node(
        parse_name(name),
        _GENERATIONS[accelerator],
        parse_name(label(BLOCK)),
        parse_name(label(CUBE)),
        tuple(label(f"gke-tpu-partition-{shape}-id") for shape in SHAPES),
        tuple(label(f"gke-tpu-partition-{shape}-state").upper() for shape in ("4x4x4", *SHAPES)),
        parse_name(label("gke-tpu-slice")) if label("gke-tpu-slice") else None,
        _closed_by(item, is_down=bool(trouble)),
        trouble,
        text_at(labels, "topology.kubernetes.io/zone"),
        label("reservation-name") or None,
        label("scheduled-maintenance-time"),
    )


def _trouble(item: Any) -> str | None:
    conditions = _items(dig(item, "status", "conditions"))
    ready = [str(dig(c, "status")).lower() for c in conditions if dig(c, "type") == "Ready"]
    if ready != ["true"]:
        return "is not ready"
    chips = str(dig(item, "status", "allocatable", _TPU) or 0)
    return None if chips == str(HOST_CHIPS) else f"offers {chips} of its {HOST_CHIPS} chips"


def _closed_by(item: Any, *, is_down: bool) -> str | None:
    """A node that is down gets taints for that, which must not close the rest of its cube."""
    if str(dig(item, "spec", "unschedulable")).lower() == "true":
        return "is unschedulable"
    for taint in () if is_down else _items(dig(item, "spec", "taints")):
        if dig(taint, "key") != _TPU and dig(taint, "effect") in ("NoSchedule", "NoExecute"):
            return f"has the taint {quoted(dig(taint, 'key'))}"
    return None


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
