"""One Kubernetes cluster, through the context that is named."""

import threading
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.gke import pods
from tpuplan.integrations.gke.connection import AT_ONCE, NO_QUERY, Connection, Query, Refused
from tpuplan.integrations.gke.jobs import JobsView
from tpuplan.integrations.gke.nodes import CUBE, Node, read_node
from tpuplan.integrations.gke.pods import KubePod
from tpuplan.integrations.gke.rules import PREFIX
from tpuplan.integrations.gke.slices import GROUP, PLURAL, VERSION, read_slice
from tpuplan.integrations.gke.watching import ObjectKind, Watch
from tpuplan.model.manager import Phase, Reported
from tpuplan.model.permit import Permit, require
from tpuplan.text.bad_value import BadValue

Item = TypeVar("Item")

_NOT_ENDED = {"fieldSelector": "status.phase!=Succeeded,status.phase!=Failed"}
_NODES = ObjectKind("/api/v1", "nodes", read_node, news=lambda n: None if isinstance(n, str) else n)
_SLICES = ObjectKind(f"/apis/{GROUP}/{VERSION}", PLURAL, read_slice)
_PODS = ObjectKind("/api/v1", "pods", pods.read_pod, _NOT_ENDED, pods.news_of_pod)
_BUDGETS = ObjectKind("/apis/policy/v1", "poddisruptionbudgets", pods.read_budget)
_OWNERS = (
    ObjectKind("/apis/batch/v1", "jobs", pods.read_job),
    ObjectKind("/apis/apps/v1", "statefulsets", pods.read_stateful_set),
)


class Cluster:
    """With `ring`, it watches each kind that it is asked for, and calls that when one changes."""

    def __init__(self, context: str, ring: Callable[[], None] | None = None) -> None:
        self.connection, self.ring = Connection(context), ring
        self.server = self.connection.server
        self._watches: dict[str, Watch[Any]] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        for watch in self._watches.values():
            watch.close()
        self.connection.close()

    def slices(self) -> list[Reported]:
        """Always as they are now."""
        self._watched(_SLICES)
        return self._listed(_SLICES)

    def nodes_and_slices(self) -> tuple[list[Node | str], list[Reported]]:
        """Slices come last, so that no holder is older than the health of its cubes.

        A watch may not yet have heard why a Slice has failed, so its nodes are read afresh.
        """
        watched = self._watched(_NODES)
        nodes, reports = self._listed(_NODES) if watched is None else watched, self.slices()
        failed = {
            p for report in reports if report.phase is Phase.FAILED for p in report.partitions
        }
        tpus = (node for node in watched or () if isinstance(node, Node)) if failed else ()
        if cubes := {node.cube for node in tpus if not failed.isdisjoint((node.cube, *node.ids))}:
            query = {"labelSelector": f"{PREFIX}{CUBE} in ({','.join(sorted(cubes))})"}
            nodes = [n for n in nodes if not (isinstance(n, Node) and n.cube in cubes)]
            nodes += self._listed(_NODES, query=query)
        return nodes, reports

    def nodes_of(self, name: str) -> list[Node]:
        """Those that carry a Slice's label now."""
        found = self._listed(_NODES, query={"labelSelector": f"{pods.SLICE_LABEL}={name}"})
        return [node for node in found if isinstance(node, Node)]

    def jobs(self, fresh: Collection[str] = ()) -> JobsView:
        """The namespaces in `fresh` are listed now, whatever is watched. "" stands for all."""

        def read(kind: ObjectKind[Item], namespace_of: Callable[[Item], str]) -> list[Item]:
            if "" in fresh or (watched := self._watched(kind)) is None:
                return self._listed(kind)
            found = [item for item in watched if namespace_of(item) not in fresh]
            return found + [item for name in sorted(fresh) for item in self._listed(kind, name)]

        # Pods come first, so that no owner is older than its Pods.
        found = read(_PODS, lambda pod: pod.namespace)
        owners = (o for kind in _OWNERS for o in read(kind, lambda owner: owner.name.namespace))
        nodes = None if "" in fresh else self._watched(_NODES)
        return JobsView(
            found,
            {owner.name: owner for owner in owners},
            read(_BUDGETS, lambda budget: budget.namespace),
            {n.name: n for n in nodes or self._listed(_NODES) if isinstance(n, Node)},
        )

    def create(self, resource: dict[str, Any], *, dry_run: bool = False) -> None:
        query = {"dryRun": "All" if dry_run else None}
        self.connection.call("POST", _SLICES.path(), resource, query)

    def delete(self, report: Reported, permit: Permit) -> None:
        """Only that very object. If it was not active, then only while it is still as read."""
        require([permit], [report.uid])
        version = {} if report.phase is Phase.ACTIVE else {"resourceVersion": report.version}
        body = {"preconditions": {"uid": report.uid} | version}
        self.connection.call("DELETE", f"{_SLICES.path()}/{report.name}", body)

    def mark(self, report: Reported, marks: dict[str, Any]) -> None:
        """A UID cannot be changed, so stating it makes it a precondition."""
        body = {"metadata": marks | {"uid": report.uid}}
        self.connection.call("PATCH", f"{_SLICES.path()}/{report.name}", body, patch="merge-patch")

    def let_in(self, pod: KubePod, selector: dict[str, str]) -> None:
        """In one write, so that it is never free to run anywhere."""
        gates = [{"name": pods.GATE, "$patch": "delete"}]
        spec = {"nodeSelector": selector, "schedulingGates": gates}
        body = {"metadata": {"uid": pod.uid}, "spec": spec}
        self.connection.call("PATCH", _path(pod), body, patch="strategic-merge-patch")

    def remove(self, pod: KubePod, permit: Permit, slice_uid: str, *, evicts: bool) -> None:
        """An eviction keeps to the disruption budgets, and a deletion does not."""
        require([permit], [slice_uid])
        options = {"preconditions": {"uid": pod.uid}}
        if evicts:
            meta = {"name": pod.name, "namespace": pod.namespace}
            body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": meta}
            self.connection.call(
                "POST", f"{_path(pod)}/eviction", body | {"deleteOptions": options}
            )
        else:
            self.connection.call("DELETE", _path(pod), options)

    def tell(self, event: dict[str, Any]) -> None:
        path = f"/api/v1/namespaces/{event['metadata']['namespace']}/events"
        self.connection.call("POST", path, event)

    def each(self, call: Callable[[Item], None], items: Iterable[Item]) -> dict[Item, CallFailed]:
        """Side by side. It gives the faults, but not of an object that is gone or already there."""

        def attempt(item: Item) -> tuple[Item, CallFailed | None]:
            try:
                call(item)
            except CallFailed as error:
                is_moot = isinstance(error, Refused) and error.status in (404, 409)
                return item, None if is_moot else error
            return item, None

        with ThreadPoolExecutor(AT_ONCE) as pool:
            return {item: error for item, error in pool.map(attempt, items) if error}

    def _watched(self, kind: ObjectKind[Item]) -> list[Item] | None:
        with self._lock:
            if self.ring and kind.plural not in self._watches:
                self._watches[kind.plural] = Watch(self.connection, kind, self.ring)
        return self._watches[kind.plural].items() if self.ring else None

    def _listed(
        self, kind: ObjectKind[Item], namespace: str = "", query: Query = NO_QUERY
    ) -> list[Item]:
        try:
            found, _ = self.connection.listed(
                kind.path(namespace), kind.read, {**kind.query, **query}
            )
        except BadValue as error:
            raise CallFailed(str(error), is_final=True) from None
        return [item for item in found if item is not None]


def _path(pod: KubePod) -> str:
    return f"{_PODS.path(pod.namespace)}/{pod.name}"
