"""What an operator should know of a placement, beside what waits."""

import shlex
from collections.abc import Iterator, Sequence

from tpuplan.model.fleet import Fleet
from tpuplan.model.history import Event, Happening
from tpuplan.model.plan import Slice, SliceState, Unplaced, by_request
from tpuplan.model.request import Request
from tpuplan.placement.inventory.eligibility import standing_exclusion
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.repair.diagnose import causes_of_loss, diagnose
from tpuplan.placement.repair.schedule import Repairs
from tpuplan.placement.solver.admission import Admission
from tpuplan.results.allocation import Note, RepairReport
from tpuplan.text.names import natural
from tpuplan.text.words import counted, listed, owned


def spelling_notes(requests: Sequence[Request]) -> Iterator[Note]:
    for written, shape in sorted({(r.written_as, r.shape) for r in requests if r.written_as}):
        yield Note("shape", f"{written} is taken as {shape}")


def wiring_notes(fleet: Fleet, slices: Sequence[Slice]) -> Iterator[Note]:
    if names := dict.fromkeys(s.request.name for s in slices if not s.topology.has_axes):
        message = f"with no axes, and in need of hardware that loads routes: {listed(names, 4)}"
        yield Note("synthesized", message)
    for placed in (placed for placed in slices if placed.topology.has_axes):
        pod, topology = fleet.pod(placed.pod), placed.topology
        if topology.needs_routing_support:
            message = (
                f"{placed.name} has the {topology.offsets_key} {topology.offsets}, "
                "which is not a standard one and needs routing support"
            )
            yield Note("nonstandard-twist", message, placed.name)
        elif not topology.is_plain and pod and pod.generation.twist_offered is None:
            message = f"{placed.name} is twisted, which is not documented for {pod.generation.name}"
            yield Note("undocumented-twist", message, placed.name)


def repair_notes(repairs: Repairs, slices: Sequence[Slice]) -> Iterator[Note]:
    """Why each broken slice is so, why each that should move has not, and who took spares."""
    for placed in sorted(slices, key=lambda placed: placed.state is not SliceState.BROKEN):
        name, who = placed.name, owned(placed.name, placed.request.owner)
        if placed.state is SliceState.BROKEN:
            yield Note("broken", f"{who} is broken{_plight(repairs, placed)}", name)
        elif name in repairs.unsettled and (
            causes := repairs.reasons_to_leave(placed, heal=name in repairs.heal)
        ):
            if placed.request.protected and name not in repairs.heal:
                yield Note("protected", f"{who} is protected, so the drain passes it over", name)
            elif name in repairs.admission.options.spared:
                yield Note(
                    "stays",
                    f"{who} is not moved until its stop is allowed: {listed(causes, 3)}",
                    name,
                )
            else:
                message = f"{who} runs on, with nowhere better to go: {listed(causes, 3)}"
                yield Note("stays", message, name)
        elif name in repairs.heal and not repairs.journal.summary(name):
            yield Note("unchanged", f"{name} has nothing to heal; --heal leaves it", name)
        if taken := repairs.spares_taken.get(name):
            space = repairs.occupancy.spaces[placed.pod]
            left = f"{space.pod.spares - space.spares_lacking} of its {space.pod.spares}"
            message = f"moving {name} took {counted(taken, 'spare')}; {placed.pod} has {left} left"
            yield Note("took-spares", message, name)


def salvage_notes(repairs: RepairReport | None) -> Iterator[Note]:
    if repairs and (more := repairs.salvage):
        gain = f"{counted(more.slices, 'slice')} on {counted(more.chips, 'chip')}"
        message = f"--salvage would bring back {gain}, with the good cubes of other broken slices"
        if more.instead_of_slices:
            loss = f"{more.instead_of_slices:,} on {counted(more.instead_of_chips, 'chip')}"
            message += f", in place of {loss} that a plain repair brings back"
        yield Note("salvage", message)


def risk_notes(occupancy: Occupancy) -> Iterator[Note]:
    for placed in sorted(occupancy.slices.values(), key=lambda placed: natural(placed.name)):
        pod = occupancy.spaces[placed.pod].pod
        if pod.slices and (causes := diagnose(pod, occupancy.ours, placed).at_risk.values()):
            who = owned(placed.name, placed.request.owner)
            message = f"{who} is at risk: {listed(causes, 3)}; it stays while its Slice is alive"
            yield Note("at-risk", message, placed.name)


def _plight(repairs: Repairs, placed: Slice) -> str:
    pod, request = repairs.occupancy.spaces[placed.pod].pod, placed.request
    if None not in placed.cubes:
        down = listed((f"{pod.name}/{switch}" for switch in pod.switches_down), 4)
        heal = f"--heal {shlex.quote(placed.name)} moves it to another pod that has room"
        if request.resilient:
            return f": {down} down, and that cuts it in parts. Mend a switch; or {heal}"
        return (
            f": {down} down, and it is not resilient. It runs again when the switch returns, or "
            f"at once, degraded, with `resilient: true`; or {heal}"
        )
    lost = counted(placed.cubes.count(None), "cube") if placed.shape.is_whole_cubes else "a block"
    causes = causes_of_loss(pod, repairs.occupancy.ours, placed)
    may_evict = not repairs.admission.options.preempt and any(
        other.request.priority < request.priority and not other.request.protected
        for other in repairs.occupancy.slices.values()
    )
    return (
        f"{f' ({listed(causes, 3)})' if causes else ''}: it needs {lost} in {placed.pod}, and no "
        "other pod can take it whole; mend a cube or release a slice"
        + ", or try --preempt"
        * may_evict
    )


def passed_over_notes(admission: Admission | None) -> Iterator[Note]:
    if admission and admission.passed_over:
        options = admission.options
        flags = ["--preempt"] * options.preempt + ["--max-moves"] * bool(options.max_moves)
        for name in admission.passed_over:
            yield Note(
                "protected", f"{name} is protected, and passed over by {listed(flags)}", name
            )


def adoption_notes(
    occupancy: Occupancy, events: Sequence[Event], waiting: Sequence[Unplaced]
) -> Iterator[Note]:
    """An adopted slice already runs, so it comes before every priority."""
    adopted = [occupancy.slices[e.slice] for e in events if e.event is Happening.ADOPTED]
    if not adopted:
        return
    broken = [placed.request for placed in occupancy.slices.values() if None in placed.cubes]
    rivals = [*broken, *(entry.request for entry in waiting if entry.request)]
    rivals.sort(key=lambda request: -request.priority)
    for placed in adopted:
        pod = occupancy.spaces[placed.pod].pod
        ahead = [
            rival.name
            for rival in rivals
            if rival.priority > placed.request.priority
            and not standing_exclusion(rival, pod)
            and rival.shape.cubes <= len(pod.cubes)
        ]
        if ahead:
            message = (
                f"{placed.name} was adopted on {listed(placed.held, 4)} in {pod.name}, ahead of "
                f"higher priorities that wait for cubes there: {listed(dict.fromkeys(ahead), 4)}"
            )
            yield Note("adopted-ahead", message, placed.name)


def partial_gang_notes(slices: Sequence[Slice]) -> Iterator[Note]:
    for members in by_request(s for s in slices if s.request.min_count).values():
        if len(members) < (request := members[0].request).count:
            message = (
                f"{request.name} runs with {len(members):,} of its {request.count:,} members, and "
                "grows when a run with its file or --queue finds room"
            )
            yield Note("partial-gang", message, request.name)


def broken_as_it_was(slices: Sequence[Slice]) -> Iterator[Note]:
    for placed in slices:
        if placed.state is SliceState.BROKEN:
            who = owned(placed.name, placed.request.owner)
            yield Note(
                "broken", f"{who} is broken; `tpuplan allocate` repairs what it can", placed.name
            )
