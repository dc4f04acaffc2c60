"""A cluster's Slices against the plan and the state: what each one needs. It calls nothing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import sha256

from tpuplan.live.cluster.task import Action, SliceTask
from tpuplan.model.applied import ClusterState, SliceRecord
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.holding import Ownership, partitions_of, resource_name
from tpuplan.model.manager import Phase, Reported
from tpuplan.model.plan import Plan, Slice
from tpuplan.text.units import duration_text
from tpuplan.text.words import counted, listed

Planned = dict[str, tuple[Pod, Slice]]  # by the cluster's name for each

DEFAULT_PATIENCE = 600.0
MOST_FAILURES = 5
_FIRST_PAUSE = 60


def wanted_digest(pod: Pod, plan: Plan) -> str:
    slices = [
        (s.name, str(s.shape), partitions_of(s))
        for s in plan.slices
        if s.pod == pod.name and not s.paused_for
    ]
    return sha256(repr(slices).encode()).hexdigest()[:16] if slices else ""


def planned_in(fleet: Fleet, plan: Plan, one_pod: Pod) -> Planned:
    """The slices of a pod's whole cluster. One that is paused is to have no Slice."""
    return {
        resource_name(pod, placed): (pod, placed)
        for placed in plan.slices
        if (pod := fleet.pod(placed.pod))
        and pod.cluster == one_pod.cluster
        and not placed.paused_for
    }


class ClusterSurvey:
    """`pods` may be changed. `trusts` takes every Slice with our label for one that we recorded.

    With `replans`, a failure that the plan has not seen is left to the next, which comes at once.
    """

    def __init__(
        self,
        fleet: Fleet,
        plan: Plan,
        pods: Sequence[Pod],
        state: ClusterState,
        patience: float = DEFAULT_PATIENCE,
        *,
        trusts: bool = False,
        replans: bool = False,
    ) -> None:
        self.replans = replans
        self.state, self.patience, self.trusts = state, patience, trusts
        self.chosen, self.owner = {pod.name: pod for pod in pods}, pods[0].owner
        self.pods = [pod for pod in fleet.pods if pod.cluster == pods[0].cluster]
        self.ownership = Ownership(fleet, plan)
        self.planned = planned_in(fleet, plan, pods[0])
        self.reports: dict[str, Reported] = {}
        self.now = 0.0
        self._on_cube: dict[str, list[tuple[int, Reported]]] = {}

    def see(self, reports: Iterable[Reported], now: float) -> None:
        """Bring the records up to what was just read."""
        self.reports, self.now, self._on_cube = {r.name: r for r in reports}, now, {}
        for report in self.reports.values():
            for cube, mask in map(self._chips, report.partitions):
                self._on_cube.setdefault(cube, []).append((mask, report))
            if self.is_ours(report):
                self._record(report)
        for name, record in list(self.state.slices.items()):
            if name not in self.reports:
                record.uid = None
                if name not in self.planned:
                    del self.state.slices[name]

    def needs(self) -> list[SliceTask]:
        """Nothing is stopped for a slice that cannot then be made."""
        found = (self._need(name) for name in sorted(self.planned.keys() | self.reports.keys()))
        needs = {need.name: need for need in found if need}
        leaving = {n for n, need in needs.items() if need.deletes}
        leaving |= {n for n, report in self.reports.items() if report.phase is Phase.LEAVING}
        held = {}
        for need in filter(lambda need: need.creates, needs.values()):
            if others := [r.name for r in self.in_the_way(need.name) if r.name not in leaving]:
                held[need.name] = f"its cubes are held by {listed(others)}"
        return self.without(list(needs.values()), held, "held")

    def without(
        self, needs: Sequence[SliceTask], reasons: dict[str, str], code: str
    ) -> list[SliceTask]:
        """Block some slices, and spare the active ones that would stop to make room for them."""
        spared = {
            r.name: name
            for name in reasons.keys() & self.planned.keys()
            for r in self.in_the_way(name)
        }
        return [
            need.blocked(code, reasons[need.name])
            if need.name in reasons
            else need.blocked(code, f"it runs on, as {spared[need.name]} cannot take its place")
            if need.stops and need.name in spared
            else need
            for need in needs
        ]

    def in_the_way(self, name: str) -> list[Reported]:
        """The Slices of other names that have chips which the plan gives to this one."""
        wanted = map(self._chips, partitions_of(self.planned[name][1]))
        found = (r for cube, mask in wanted for its, r in self._on_cube.get(cube, ()) if its & mask)
        return [report for report in dict.fromkeys(found) if report.name != name]

    def record_for(self, name: str) -> SliceRecord:
        """Failures count only while a slice stays on the same partitions."""
        pod, placed = self.planned[name]
        partitions = list(partitions_of(placed))
        record = self.state.slices.get(name)
        if record is None or record.partitions != partitions:
            record = self.state.slices[name] = SliceRecord(placed.name, pod.name, partitions)
        return record

    def _need(self, name: str) -> SliceTask | None:
        report = self.reports.get(name)
        if name not in self.planned:
            return self._unwanted(report) if report and self.is_ours(report) else None
        pod, placed = self.planned[name]
        if pod.name not in self.chosen or None in placed.cubes:
            return None  # a broken slice's Slice keeps its good cubes for it
        need = SliceTask(name, placed.name, pod, Action.CREATE, "it has no Slice", report)
        if report and not self.is_ours(report):
            return need.blocked(
                "name-taken", f"the Slice {name} is somebody else's; rename the request"
            )
        if report and report.phase is Phase.LEAVING:
            need = replace(need, reason="its old Slice is being taken down")
        elif report and not is_as_planned(report, placed):
            reason = f"its Slice is {report.shape} on {listed(report.partitions, 4)}"
            reason += f", and {report.state_text}" * bool(report.message)
            need = self._if_allowed(replace(need, action=Action.RECREATE, reason=reason), report)
        elif report:
            return self._in_place(need, report)
        if need.creates and (failure := next(self._failures(name), None)):
            return need.blocked("failed-part", f"{failure} has failed; import, and run `allocate`")
        return need

    def _in_place(self, need: SliceTask, report: Reported) -> SliceTask | None:
        record = self._known(report)
        waited = self.now - record.since if record else 0
        reason = f"its Slice is {report.state_text}"
        is_overdue = waited > self.patience
        may_be_up = record and (record.was_ready or (report.phase is Phase.UNKNOWN and is_overdue))
        if may_be_up and report.phase in (Phase.ACTIVATING, Phase.UNKNOWN):
            kept = "which does not say that it has failed, so it is kept; look at it in GKE"
            return need.blocked("unknown-phase", f"{reason}, {kept}")
        if report.phase is Phase.ACTIVATING and is_overdue:
            # Not the time itself, or a `sync` that repeats would log it on every turn.
            reason += f" after more than {duration_text(self.patience)}"
        elif report.is_alive:
            if not record:
                return self._if_allowed(need, report)
            if report.owner is None:
                return replace(need, action=Action.LABEL, reason="its Slice lacks our label")
            if report.phase is Phase.ACTIVE:
                reason += ", and its nodes are not yet labelled"
            is_ready = report.phase is Phase.ACTIVE and report.is_labelled
            return None if is_ready else replace(need, action=Action.WAIT, reason=reason)
        seen = need.pod.reported.get(need.name)
        if self.replans and report.phase is Phase.FAILED and (not seen or seen.is_alive):
            return need.blocked("stale-plan", f"{reason} since the plan was made")
        need = replace(need, action=Action.RECREATE, reason=reason, is_failure=True)
        if failure := next(self._failures(need.name), None):
            # The plan keeps a Slice that is activating, so only its end lets a repair begin.
            need = replace(need, action=Action.DELETE, reason=f"{reason}, and {failure} has failed")
        elif record and (pause := self._pause(record)):
            return need.blocked("backing-off", f"{reason}, and {pause}")
        return self._if_allowed(need, report)

    def _pause(self, record: SliceRecord) -> str | None:
        again = f"it was already made again {counted(record.failures, 'time')} on these cubes"
        if record.failures >= MOST_FAILURES:
            return f"{again}; mark a cube failed, or delete the Slice for one more try"
        pause = _FIRST_PAUSE * 2 ** (record.failures - 1) if record.failures else 0
        is_early = pause and 0 <= self.now - record.last_failure < pause
        return f"{again}; it backs off for {duration_text(pause)}" if is_early else None

    def _unwanted(self, report: Reported) -> SliceTask | None:
        pod, record = self.home(report), self.state.slices.get(report.name)
        if pod is None or pod.name not in self.chosen:
            return None
        name = record.slice if record else report.slice or report.name
        need = SliceTask(report.name, name, pod, Action.DELETE, "the plan no longer has it", report)
        if report.phase is Phase.LEAVING:
            return replace(need, action=Action.WAIT, reason="its Slice is being taken down")
        return self._if_allowed(need, report)

    def _if_allowed(self, need: SliceTask, report: Reported) -> SliceTask:
        home = self.home(report) or need.pod
        if home.name not in self.chosen:
            return need.blocked("not-ready", f"its Slice is in {home.name}; name that pod too")
        if record := self._known(report):
            was_up = record.was_ready or report.phase is Phase.UNKNOWN
            return replace(need, may_be_running=report.is_alive and was_up)
        return need.blocked(
            "unknown-uid",
            f"the state does not know this Slice (UID {report.uid}), and so it is never deleted; "
            f"if it is ours, pass --take-over --pod {home.name}",
        )

    def _record(self, report: Reported) -> None:
        record, home = self.state.slices.get(report.name), self.home(report)
        placed = self.planned[report.name][1] if report.name in self.planned else None
        is_made = record and record.intent and record.intent == report.intent
        is_found = (
            not (record and record.uid)
            and report.is_alive
            and placed
            and is_as_planned(report, placed)
        )
        is_trusted = self.trusts and home and home.name in self.chosen
        if home and not self._known(report) and (is_made or is_found or is_trusted):
            if not record or record.partitions != list(report.partitions):
                name = placed.name if placed else report.slice or report.name
                record = SliceRecord(name, home.name, list(report.partitions))
            record = replace(record, uid=report.uid, intent=None, phase="", was_ready=False)
            self.state.slices[report.name] = record
        if record := self._known(report):
            if record.phase != report.phase:
                record.phase, record.since = report.phase.value, self.now
            record.was_ready |= report.phase is Phase.ACTIVE
            if report.phase is Phase.ACTIVE and self.now - record.since > self.patience:
                record.failures = 0

    def _known(self, report: Reported) -> SliceRecord | None:
        record = self.state.slices.get(report.name)
        return record if record and record.uid == report.uid else None

    def is_ours(self, report: Reported) -> bool:
        return self.ownership.is_ours(report, self.owner)

    def home(self, report: Reported) -> Pod | None:
        return next((pod for pod in self.pods if any(map(pod.partition, report.partitions))), None)

    def _chips(self, partition: str) -> tuple[str, int]:
        """An id that the fleet does not know stands for itself."""
        return next(filter(None, (pod.partition(partition) for pod in self.pods)), (partition, 1))

    def _failures(self, name: str) -> Iterator[str]:
        pod, placed = self.planned[name]
        for cube, mask in map(self._chips, partitions_of(placed)):
            yield from (f.address for f in pod.failures_of(cube) if f.chips & mask)


def is_as_planned(report: Reported, placed: Slice) -> bool:
    is_same_shape = sorted(report.shape.split("x")) == sorted(map(str, placed.shape))
    return is_same_shape and report.partitions == partitions_of(placed)
