"""Requests that name their cubes. They adopt slices that already run, so they come first."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from tpuplan.model.fleet import Cube, Fleet, Pod, State
from tpuplan.model.holding import is_alive, on_its_block, others_chips, report_on, resource_name
from tpuplan.model.pins import pinned_cubes
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.model.tolerance import tolerance_of
from tpuplan.placement.inventory.eligibility import Exclusion, exclusion
from tpuplan.placement.inventory.free_cubes import is_held
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import natural
from tpuplan.text.words import counted, listed


def adopt(occupancy: Occupancy, request: Request) -> str | None:
    """Put what is missing of a request on its own cubes, or say why not."""
    try:
        members = pinned_cubes(occupancy.fleet, request)
    except BadValue as error:
        return str(error)
    missing, added = set(occupancy.missing(request)), list[str]()
    for name, (pod, cubes) in zip(request.members, members, strict=False):
        if name not in missing:
            continue
        placed = _member(occupancy, name, request, pod, cubes)
        if isinstance(placed, str):
            for earlier in added:
                occupancy.remove(earlier)
            return f"is pinned to {listed(request.cubes)}, but {placed}; mend that, or drop `cubes`"
        occupancy.add(placed)
        added.append(name)
    occupancy.claim(_names(occupancy.fleet, request))
    return None


def adopt_all(occupancy: Occupancy, requests: Iterable[Request]) -> dict[str, str]:
    """Why each request that could not be adopted was not."""
    in_order = sorted(
        requests, key=lambda r: (-r.priority, r.origin is None, -r.shape.chips, natural(r.name))
    )
    return {r.name: reason for r in in_order if (reason := adopt(occupancy, r))}


def names_in_use(
    fleet: Fleet, requests: Iterable[Request], foreign: set[str], *, fresh: bool
) -> dict[str, str]:
    """Why each new request whose name a pod's manager already uses cannot be placed."""
    kinds = {name: p.manager.resource_kind for p in fleet.pods if p.manager for name in p.holders}
    reasons = {}
    for request in requests if kinds else ():
        clash = _names(fleet, request) & kinds.keys()
        if taken := min(clash & foreign, default=None):
            reasons[request.name] = (
                f"the cluster has a {kinds[taken]} named {taken} that is not ours; choose another "
                "name, or take it in with `tpuplan adopt`"
            )
        elif clash and request.workload:
            reasons[request.name] = "it waits for its old Slice to be taken down"
        elif clash and not fresh:
            reasons[request.name] = (
                f"the cluster still has a {kinds[min(clash)]} named {min(clash)}; adopt it with "
                "`cubes`, choose another name, or import again once it is deleted"
            )
    return reasons


def _names(fleet: Fleet, request: Request) -> set[str]:
    return {request.resource_name} if request.resource_name else fleet.holder_names(request.members)


def _member(
    occupancy: Occupancy, name: str, request: Request, pod: Pod, cubes: list[Cube]
) -> Slice | str:
    space = occupancy.spaces[pod.name]
    excluded = exclusion(request, pod, space.switches_down)
    if excluded and not (excluded is Exclusion.SWITCHES and _was_found_running(request)):
        return f"pod {pod.name} is ruled out ({excluded.said_of(pod)})"
    names = tuple(cube.name for cube in cubes)
    placed = occupancy.new_slice(name, request, pod.name, (names, request.origin))
    found = _in_managed_pod(occupancy, pod, placed) if pod.manager or request.partition else placed
    if isinstance(found, str):
        return found
    if found.origin is None and not request.shape.is_whole_cubes:
        if not (spot := space.find_block(request.shape.chips, names)):
            return f"{pod.name}/{names[0]} has no free, healthy {request.shape} block"
        found = replace(found, origin=spot[1])
    faults = [fault for cube in cubes for fault in _rivals(occupancy, found, pod, cube)]
    if not is_alive(pod, found):
        faults[:0] = (fault for cube in cubes for fault in _faults(found, pod, cube))
    return listed(faults, 4) if faults else found


def _was_found_running(request: Request) -> bool:
    """`adopt` states the offsets. What runs is taken in with more damage than a new slice is."""
    return request.topology is not None and request.resilient


def _in_managed_pod(occupancy: Occupancy, pod: Pod, placed: Slice) -> Slice | str:
    """With the name and the partition of the manager's slice, if there is one."""
    request, name = placed.request, resource_name(pod, placed)
    report = next(filter(None, (p.reported.get(name) for p in occupancy.fleet.pods)), None)
    if request.origin:
        return f"no place in a cube of {pod.name} is known; give `partition`, not `origin`"
    if not placed.shape.is_whole_cubes:
        partition = request.partition or (report and next(iter(report.partitions), None)) or None
        placed = on_its_block(pod, replace(placed, partition=partition))
        if partition and placed.origin is None:
            return f"{pod.name}/{placed.cubes[0]} has no {placed.shape} partition {partition}"
    if report and report.owner not in (None, pod.owner):
        return f"{name} belongs to {report.owner}"
    if report and report.scheduler and not report.owner:
        return f"{name} is {report.scheduler}'s"
    if report and not report_on(pod, placed) and name not in occupancy.ours:
        return f"the cluster's {name} is on {listed(report.partitions, 4)}"
    is_own_name = pod.manager and name != pod.manager.resource_name(placed.name)
    return replace(placed, resource_name=name) if report or is_own_name else placed


def _faults(placed: Slice, pod: Pod, cube: Cube) -> Iterator[str]:
    address, links = f"{pod.name}/{cube.name}", pod.bad_links(cube)
    failures = pod.failures_of(cube.name)
    yield from (f"{f.address} has failed" for f in failures if f.chips & placed.mask)
    if pod.state_of(cube) is State.INSTALLING:
        yield f"{address} is still being installed"
    if not (tolerance_of(placed.request).takes_cube(links) or _was_found_running(placed.request)):
        yield f"{address} has {counted(links, 'bad link')}"


def _rivals(occupancy: Occupancy, placed: Slice, pod: Pod, cube: Cube) -> Iterator[str]:
    address, mask, space = f"{pod.name}/{cube.name}", placed.mask, occupancy.spaces[pod.name]
    if cube.name in space.shut and (
        placed.request.topology is None or (pod.name, cube.name) in occupancy.servicing
    ):
        yield f"{address} is in maintenance"
    if cube.held_by or cube.name in space.held:
        ours = occupancy.ours | _names(occupancy.fleet, placed.request)
        holders = [cube.held_by] * is_held(cube, ours)
        holders += [n for c, its, n in others_chips(pod, ours) if c == cube.name and its & mask]
        yield from (f"{address} is held by {holder}" for holder in holders)
    if space.taken[cube.name] & mask:
        for other in occupancy.slices.values():
            if other.pod == pod.name and cube.name in other.cubes and other.mask & mask:
                yield f"slice {other.name} has {address}"
