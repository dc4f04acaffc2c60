"""Requests that name their cubes. They adopt slices that already run, so they come first."""

from collections.abc import Iterable, Iterator

from tpuplan.model.fleet import Cube, Fleet, Pod, State
from tpuplan.model.pins import pinned_cubes
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.model.tolerance import tolerance_of
from tpuplan.placement.inventory.eligibility import exclusion
from tpuplan.placement.inventory.free_cubes import is_held
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import natural
from tpuplan.text.words import counted, listed
from tpuplan.topology.cube import WHOLE_CUBE, block_mask, chip_number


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
    occupancy.claim(occupancy.fleet.holder_names(request.members))
    return None


def adopt_all(occupancy: Occupancy, requests: Iterable[Request]) -> dict[str, str]:
    """Why each request that could not be adopted was not."""
    in_order = sorted(
        requests, key=lambda r: (-r.priority, r.origin is None, -r.shape.chips, natural(r.name))
    )
    return {r.name: reason for r in in_order if (reason := adopt(occupancy, r))}


def names_in_use(fleet: Fleet, requests: Iterable[Request]) -> dict[str, str]:
    """Why each new request whose name a pod's manager already uses cannot be placed."""
    kinds = {name: p.manager.resource_kind for p in fleet.pods if p.manager for name in p.holders}
    return {
        request.name: f"the cluster still has a {kinds[min(clash)]} named {min(clash)}; adopt it "
        "with `cubes`, choose another name, or import again once it is deleted"
        for request in requests
        if kinds
        and not request.cubes
        and (clash := fleet.holder_names(request.members) & kinds.keys())
    }


def _member(
    occupancy: Occupancy, name: str, request: Request, pod: Pod, cubes: list[Cube]
) -> Slice | str:
    space = occupancy.spaces[pod.name]
    if excluded := exclusion(request, pod, space.switches_down):
        return f"pod {pod.name} is ruled out ({excluded.said_of(pod)})"
    names, origin = tuple(cube.name for cube in cubes), request.origin
    if origin is None and not request.shape.is_whole_cubes:
        if not (spot := space.find_block(request.shape.chips, names)):
            return f"{pod.name}/{names[0]} has no free, healthy {request.shape} block"
        origin = spot[1]
    mask = WHOLE_CUBE if origin is None else block_mask(chip_number(origin), request.shape.chips)
    if faults := [fault for c in cubes for fault in _faults(occupancy, request, pod, c, mask)]:
        return listed(faults, 4)
    return occupancy.new_slice(name, request, pod.name, (names, origin))


def _faults(
    occupancy: Occupancy, request: Request, pod: Pod, cube: Cube, mask: int
) -> Iterator[str]:
    address = f"{pod.name}/{cube.name}"
    yield from (f"{f.address} has failed" for f in pod.failures_of(cube.name) if f.chips & mask)
    if pod.state_of(cube) is State.INSTALLING:
        yield f"{address} is still being installed"
    if is_held(
        cube,
        {*occupancy.ours, *occupancy.fleet.holder_names(request.members)} if cube.held_by else (),
    ):
        yield f"{address} is held by {cube.held_by}"
    if not tolerance_of(request).takes_cube(pod.bad_links(cube)):
        yield f"{address} has {counted(pod.bad_links(cube), 'bad link')}"
    if occupancy.spaces[pod.name].taken[cube.name] & mask:
        for other in occupancy.slices.values():
            if other.pod == pod.name and cube.name in other.cubes and other.mask & mask:
                yield f"slice {other.name} has {address}"
