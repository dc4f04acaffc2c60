"""Who holds what in a managed pod, and which of that is ours."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.manager import Phase, Reported
from tpuplan.model.plan import Plan, Slice
from tpuplan.text.names import fold
from tpuplan.topology.cube import WHOLE_CUBE, chip_number, chip_point


def resource_name(pod: Pod, placed: Slice) -> str:
    """Plans of version 1.0 do not record the name of an adopted slice, but the pod shows it."""
    if placed.resource_name or not pod.manager or fold(placed.name) in pod.holders:
        return placed.resource_name or fold(placed.name)
    return pod.manager.resource_name(placed.name)


def partitions_of(placed: Slice) -> tuple[str, ...]:
    return (placed.partition,) if placed.partition else tuple(placed.held)


def report_on(pod: Pod, placed: Slice) -> Reported | None:
    """The manager's report of this very slice: of its name, and on its cubes in their order."""
    report = pod.reported.get(resource_name(pod, placed)) if pod.slices else None
    is_same = report and report.partitions == partitions_of(placed) and None not in placed.cubes
    return report if report and is_same and report.owner in (None, pod.owner) else None


def is_alive(pod: Pod, placed: Slice) -> bool:
    """Such a slice keeps its cubes, whatever their nodes say."""
    return bool((report := report_on(pod, placed)) and report.is_alive)


def failed_as(pod: Pod, placed: Slice) -> str | None:
    """In words, if its manager says that it has failed on these cubes."""
    report = report_on(pod, placed)
    if pod.manager and report and report.phase is Phase.FAILED:
        return f"its {pod.manager.resource_kind} is {report.state_text}"
    return None


def as_reported(pod: Pod, placed: Slice) -> Slice | None:
    """A broken slice whole again, if its manager says that it is alive where it was."""
    report = pod.reported.get(resource_name(pod, placed))
    places = list(map(pod.partition, report.partitions)) if report else []
    cubes = tuple(place[0] for place in places if place)
    if not report or not len(cubes) == len(places) == len(placed.cubes):
        return None
    partition = None if placed.shape.is_whole_cubes else report.partitions[0]
    whole = on_its_block(pod, replace(placed, cubes=cubes, lost=(), partition=partition))
    is_same = all(own in (None, cube) for own, cube in zip(placed.cubes, cubes, strict=True))
    is_found = is_same and whole.mask == (places[0] or ("", 0))[1]
    return whole if is_found and is_alive(pod, whole) else None


class Ownership:
    """The label decides. Without one, a slice is ours if the plan made it, or adopted it."""

    def __init__(self, fleet: Fleet, plan: Plan) -> None:
        self.named = fleet.holder_names(plan.names)
        self._adopted: dict[str, list[tuple[str, ...]]] = {}
        for placed in plan.slices:
            pod = fleet.pod(placed.pod)
            if pod and pod.manager and (placed.resource_name or placed.request.cubes):
                request, size = placed.request, placed.shape.cubes
                pins = request.cubes[(placed.number - 1) * size : placed.number * size]
                start = (
                    (request.partition,)
                    if request.partition
                    else tuple(p.split("/")[-1] for p in pins)
                )
                self._adopted[resource_name(pod, placed)] = [partitions_of(placed), start]

    def is_ours(self, report: Reported, owner: str) -> bool:
        if report.owner is not None:
            return report.owner == owner
        if report.scheduler:
            return False
        is_made = report.slice is not None and report.name in self.named
        return is_made or report.partitions in self._adopted.get(report.name, ())


def foreign_names(fleet: Fleet, plan: Plan) -> set[str]:
    reports = [(report, pod.owner) for pod in fleet.pods for report in pod.slices or ()]
    ownership = Ownership(fleet, plan) if reports else None
    return {r.name for r, owner in reports if ownership and not ownership.is_ours(r, owner)}


def own_holders(fleet: Fleet, plan: Plan) -> set[str]:
    """Every name by which the holder of a cube or a partition is one of the plan's slices."""
    return fleet.holder_names(plan.names) - foreign_names(fleet, plan)


def holdings(pod: Pod, name: str) -> list[tuple[str, int]]:
    """The cubes and chips that the manager's slice of some name has."""
    if report := pod.reported.get(name):
        return list(filter(None, map(pod.partition, report.partitions)))
    return [(cube.name, WHOLE_CUBE) for cube in pod.cubes if fold(cube.held_by or "") == name]


def others_chips(pod: Pod, ours: Collection[str]) -> Iterator[tuple[str, int, str]]:
    """The cube, the chips and the name of each foreign holding that `held_by` does not show."""
    for report in pod.slices or ():
        for name, mask in () if report.name in ours else holdings(pod, report.name):
            if (cube := pod.cube(name)) and fold(cube.held_by or "") != report.name:
                yield name, mask, report.name


def on_its_block(pod: Pod, placed: Slice) -> Slice:
    """A slice on a partition, with the made-up origin that placement and the proof work with."""
    if placed.origin is not None or not placed.partition:
        return placed
    found = pod.partition(placed.partition)
    if not found or placed.held != [found[0]] or found[1].bit_count() != placed.shape.chips:
        return placed
    return replace(placed, origin=chip_point((found[1] & -found[1]).bit_length() - 1))


def with_its_partition(pod: Pod, placed: Slice) -> Slice:
    """The other way: a sub-cube slice of a managed pod is named by the partition at its origin."""
    if placed.shape.is_whole_cubes or not (pod.manager or placed.partition):
        return placed
    cube, partition = pod.cube(placed.cubes[0] or ""), None
    if cube and cube.partitions and placed.origin is not None:
        partition = cube.partitions.id_at(chip_number(placed.origin), placed.shape.chips)
    return replace(placed, partition=partition)


def without_made_up_places(pod: Pod, placed: Slice) -> Slice:
    is_made_up = pod.manager and not placed.shape.is_whole_cubes
    return replace(placed, origin=None, lost=()) if is_made_up else placed
