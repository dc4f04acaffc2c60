"""One look at a cluster's Pods, and at all that says what they may do."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from tpuplan.integrations.gke.nodes import Node
from tpuplan.integrations.gke.pods import Budget, KubePod, Owner, OwnerName
from tpuplan.text.words import counted

Key = TypeVar("Key")
Item = TypeVar("Item")
KNOWN_KINDS = "Job", "StatefulSet"  # of any other owner, we see only its Pods


@dataclass(frozen=True)
class JobsView:
    pods: list[KubePod]
    owners: dict[OwnerName, Owner]
    budgets: list[Budget]
    nodes: dict[str, Node]

    def of_owner(self, owner: OwnerName) -> list[KubePod]:
        return self.by_owner.get(owner, [])

    def on_slice(self, name: str, partitions: Collection[str]) -> list[KubePod]:
        """Those that are bound to its nodes, and those that may be at any moment."""
        nodes = (node for partition in partitions for node in self._nodes_in.get(partition, ()))
        bound = (pod for node in nodes for pod in self._by_node.get(node, ()))
        return [*bound, *(pod for pod in self._by_slice.get(name, ()) if not pod.node)]

    def let_onto(self, namespace: str, name: str) -> list[KubePod]:
        """The Pods of a namespace that select that Slice, and have no gate of ours."""
        return [pod for pod in self._by_slice.get(name, ()) if pod.namespace == namespace]

    def is_dead(self, pod: KubePod) -> bool:
        """Its node is not ready, so nobody will ever say that it has ended."""
        return bool(pod.node) and not (pod.node in self.nodes and self.nodes[pod.node].is_ready)

    def is_alive(self, pod: KubePod) -> bool:
        return not pod.is_ending or bool(pod.node and not self.is_dead(pod))

    def ending_of(self, owner: OwnerName) -> str | None:
        """In words. A Job with no Pods may only be backing off, so that shows nothing."""
        if found := self.owners.get(owner):
            return found.ending
        if owner.kind in KNOWN_KINDS and not any(pod.asks for pod in self.of_owner(owner)):
            return "is gone"
        if self.of_owner(owner):
            return None
        return "has ended" if owner.kind == "Pod" else "has no Pods"

    def budget_against(self, pods: Iterable[KubePod], spent: Counter[Budget]) -> str | None:
        """Why these cannot all be evicted. If they can, that is added to `spent`.

        A dry run would not tell: it passes for each Pod, even if only one of them may go.
        """
        needed = Counter[Budget]()
        for pod in (pod for pod in pods if not (pod.is_ending or pod.is_pending)):
            its = [
                budget for budget in self._budgets_in.get(pod.namespace, ()) if budget.covers(pod)
            ]
            if len(its) > 1:
                return f"its Pods are under two disruption budgets, {its[0].name} and {its[1].name}"
            needed.update(budget for budget in its if pod.is_ready or not budget.frees_unready)
        for budget, count in needed.items():
            if count > (left := budget.allowed - spent[budget]):
                name = f"{budget.namespace}/{budget.name}"
                return f"the disruption budget {name} lets {left} of its {counted(count, 'Pod')} go"
        spent.update(needed)
        return None

    @cached_property
    def by_owner(self) -> dict[OwnerName, list[KubePod]]:
        """The oldest first, both of the owners and of their Pods."""
        pods = sorted(self.pods, key=lambda pod: (pod.created, pod.owner, pod.name))
        return _grouped((pod.owner, pod) for pod in pods)

    @cached_property
    def _by_node(self) -> dict[str, list[KubePod]]:
        return _grouped((pod.node, pod) for pod in self.pods)

    @cached_property
    def _by_slice(self) -> dict[str | None, list[KubePod]]:
        return _grouped((pod.slice, pod) for pod in self.pods if not pod.is_gated)

    @cached_property
    def _nodes_in(self) -> dict[str, list[str]]:
        nodes = self.nodes.values()
        return _grouped((part, node.name) for node in nodes for part in (node.cube, *node.ids))

    @cached_property
    def _budgets_in(self) -> dict[str, list[Budget]]:
        return _grouped((budget.namespace, budget) for budget in self.budgets)


def _grouped(pairs: Iterable[tuple[Key, Item]]) -> dict[Key, list[Item]]:
    found = defaultdict(list)
    for key, item in pairs:
        found[key].append(item)
    return dict(found)
