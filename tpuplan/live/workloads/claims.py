"""What all the clusters' jobs ask of one turn of `sync`."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial

from tpuplan.live.cluster.reading import Clusters, by_context
from tpuplan.live.workloads import obstacles
from tpuplan.live.workloads.demand import GRACE_SECONDS, JobDemand
from tpuplan.live.workloads.telling import Teller, notices, tell
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.model.workload_claims import WorkloadClaims
from tpuplan.results.allocation import Allocation
from tpuplan.text.names import fold

_MOST_FAULTS = 20  # among the blockers; each has its Event


class ClusterDemands:
    """`unread` are the pods whose clusters gave no nodes. `names` are the files' requests."""

    def __init__(
        self,
        clusters: Clusters,
        fleet: Fleet,
        unread: Collection[str],
        plan: Plan,
        names: Collection[str],
        endings: Mapping[str, float],
        now: float | None,
    ) -> None:
        self.clusters, self.demands = clusters, list[JobDemand]()
        self.problems: list[Problem] = []
        budgeted, taken = dict[str, str](), set(names)
        for context, pods in by_context(p for p in fleet.pods if p.serves_workloads).items():
            judge = partial(JobDemand, pods=pods, plan=plan, others=taken, endings=endings, now=now)
            demand = None if pods[0].name in unread else self._read(context, judge)
            budgeted |= obstacles.budgeted(demand.view if demand else None, pods, plan)
            if demand:
                self.demands.append(demand)
                taken.update(request.name for request in demand.requests)
                self.problems += obstacles.dead_nodes(demand.view, context, plan)
                self.problems += _faults(demand)
        self.endings = {key: at for demand in self.demands for key, at in demand.endings.items()}
        requests = tuple(request for demand in self.demands for request in demand.requests)
        known = {fold(request.name) for request in plan.requests if request.workload}
        self.claims = WorkloadClaims(
            requests,
            {key: cause for demand in self.demands for key, cause in demand.ended.items()},
            frozenset(known.difference(fold(request.name) for request in requests)),
            budgeted,
        )

    @property
    def next_end(self) -> float | None:
        """When a turn would next free a slice. After an end, its owner may ask anew."""
        times = (since + GRACE_SECONDS for since in self.endings.values())
        return 0 if self.claims.ended else min(times, default=None)

    def tellings(
        self, teller: Teller, allocation: Allocation, kept: Mapping[str, str]
    ) -> Iterator[Callable[[], None]]:
        for demand in self.demands:
            if events := teller.unsaid(
                demand.view, notices(demand, allocation, kept), allocation.time
            ):
                yield partial(tell, self.clusters.get(demand.context), events)

    def _read(self, context: str, judge: Callable[..., JobDemand]) -> JobDemand | None:
        """Only a list that is whole and fresh shows an end."""
        try:
            with self.clusters.reading(context) as cluster:
                demand, fresh = judge(cluster.jobs()), set[str]()
                while cluster.ring and (
                    more := {demand.namespaces[k] for k in demand.ended} - fresh
                ):
                    fresh |= more
                    demand = judge(cluster.jobs(fresh))
                return demand
        except TpuplanError as error:
            self.problems += error.problems
            return None


def _faults(demand: JobDemand) -> Iterator[Problem]:
    for owner, fault in list(demand.faults.items())[:_MOST_FAULTS]:
        message = f"{owner.short} in {owner.namespace} gets no slice: {fault}"
        yield Problem("faulty-workload", message, severity="warning")
