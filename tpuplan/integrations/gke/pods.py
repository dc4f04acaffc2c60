"""Kubernetes's Pods, their owners and their disruption budgets, each as the little that we use."""

from collections.abc import Mapping
from sys import intern
from typing import Any, NamedTuple

from tpuplan.integrations.gke.rules import PREFIX
from tpuplan.reading.plain_data import dig, items_at, text_at

GATE = "tpuplan/slice"
SHAPE, SLICE_LABEL = f"{PREFIX}gke-tpu-slice-topology", f"{PREFIX}gke-tpu-slice"
_KUEUE_GATES = "kueue.x-k8s.io/admission", "kueue.x-k8s.io/elastic-job"
_LONGEST_TERM = 100  # of an annotation, which may otherwise be 256 KiB

Labels = tuple[tuple[str, str], ...]


class OwnerName(NamedTuple):
    namespace: str
    kind: str
    name: str

    @property
    def short(self) -> str:
        return f"{self.kind}/{self.name}"


class KubePod(NamedTuple):
    uid: str
    name: str
    owner: OwnerName  # the controlling one; or else the Pod itself
    owner_uid: str
    owner_api: str
    created: str
    is_gated: bool
    awaits_kueue: bool
    is_ending: bool
    selector: Labels  # the keys of its node selector that are about TPUs
    terms: Labels  # our annotations
    priority: int
    preempts: bool
    node: str
    labels: Labels
    is_pending: bool
    is_ready: bool

    @property
    def namespace(self) -> str:
        return self.owner.namespace

    @property
    def asks(self) -> bool:
        return self.is_gated and not (self.awaits_kueue or self.is_ending)

    @property
    def slice(self) -> str | None:
        """The Slice that it selects."""
        return next((value for key, value in self.selector if key == SLICE_LABEL), None)


class Owner(NamedTuple):
    name: OwnerName
    uid: str
    ending: str | None  # in words, if it will make no more Pods
    waits_for_dead_pods: bool  # it replaces a Pod only once that has ended


class Budget(NamedTuple):
    namespace: str
    name: str
    labels: Labels
    expressions: tuple[tuple[str, str, tuple[str, ...]], ...]
    allowed: int
    frees_unready: bool

    def covers(self, pod: KubePod) -> bool:
        labels = dict(pod.labels) if pod.namespace == self.namespace else None
        return (
            labels is not None
            and all(labels.get(key) == value for key, value in self.labels)
            and all(_holds(labels, *expression) for expression in self.expressions)
        )


def read_pod(item: Any) -> KubePod | None:
    """None for one that has ended, or that belongs to its node."""
    meta, spec, phase = dig(item, "metadata"), dig(item, "spec"), dig(item, "status", "phase")
    references = (r for r in items_at(meta, "ownerReferences") if dig(r, "controller") is True)
    owner = next(references, None) or meta | {"kind": "Pod", "apiVersion": "v1"}
    gates = [dig(gate, "name") for gate in items_at(spec, "schedulingGates")]
    if phase in ("Succeeded", "Failed") or (owner["kind"] in ("DaemonSet", "Node") and not gates):
        return None
    annotations = _pairs(dig(meta, "annotations")) if GATE in gates else ()
    ready = (c for c in items_at(item, "status", "conditions") if dig(c, "type") == "Ready")
    return KubePod(
        meta["uid"],
        meta["name"],
        OwnerName(*map(intern, (meta["namespace"], owner["kind"][:300], owner["name"][:300]))),
        intern(owner["uid"][:_LONGEST_TERM]),
        intern(owner["apiVersion"][:_LONGEST_TERM]),
        text_at(meta, "creationTimestamp") or "",
        GATE in gates,
        any(gate in _KUEUE_GATES for gate in gates),
        bool(dig(meta, "deletionTimestamp")),
        tuple(p for p in _pairs(dig(spec, "nodeSelector")) if p[0].startswith(f"{PREFIX}gke-tpu-")),
        tuple(p for p in annotations if p[0] == SHAPE or p[0].startswith("tpuplan/"))[:20],
        int(dig(spec, "priority") or 0),
        dig(spec, "preemptionPolicy") != "Never",
        text_at(spec, "nodeName") or "",
        _pairs(dig(meta, "labels")),
        phase in ("Pending", None),
        any(dig(condition, "status") == "True" for condition in ready),
    )


def news_of_pod(pod: KubePod) -> object:
    """Its being bound, or ready, changes nothing that we decide."""
    if pod.is_gated or pod.slice:
        return pod.is_gated, pod.awaits_kueue, pod.is_ending, pod.terms, pod.selector, pod.owner
    return None


def read_job(item: Any) -> Owner:
    conditions = items_at(item, "status", "conditions")
    holding = {dig(c, "type") for c in conditions if dig(c, "status") == "True"}
    endings = {
        "has finished": "Complete" in holding,
        "has failed": "Failed" in holding,
        "is suspended": dig(item, "spec", "suspend") is True,
    }
    waits = dig(item, "spec", "podReplacementPolicy") == "Failed"
    return _owner(item, "Job", endings, waits or bool(dig(item, "spec", "podFailurePolicy")))


def read_stateful_set(item: Any) -> Owner:
    return _owner(
        item, "StatefulSet", {"has no replicas": dig(item, "spec", "replicas") == 0}, True
    )


def read_budget(item: Any) -> Budget | None:
    meta, selector = item["metadata"], dig(item, "spec", "selector")
    if selector is None:
        return None
    is_current = (dig(item, "status", "observedGeneration") or 0) >= meta.get("generation", 0)
    return Budget(
        meta["namespace"],
        meta["name"],
        _pairs(dig(selector, "matchLabels")),
        tuple(
            (entry["key"], entry["operator"], tuple(items_at(entry, "values")))
            for entry in items_at(selector, "matchExpressions")
        ),
        int(dig(item, "status", "disruptionsAllowed") or 0) if is_current else 0,
        dig(item, "spec", "unhealthyPodEvictionPolicy") == "AlwaysAllow",
    )


def _owner(item: Any, kind: str, endings: Mapping[str, bool], waits: bool) -> Owner:
    meta = item["metadata"]
    endings = {"is being deleted": "deletionTimestamp" in meta, **endings}
    ending = next((words for words, holds in endings.items() if holds), None)
    return Owner(OwnerName(meta["namespace"], kind, meta["name"]), meta["uid"], ending, waits)


def _pairs(mapping: Any) -> Labels:
    entries = sorted(mapping.items()) if isinstance(mapping, dict) else ()
    return tuple((intern(key), intern(str(value)[:_LONGEST_TERM])) for key, value in entries)


def _holds(labels: Mapping[str, str], key: str, operator: str, values: tuple[str, ...]) -> bool:
    is_met = labels.get(key) in values if operator in ("In", "NotIn") else key in labels
    return is_met == (operator in ("In", "Exists"))
