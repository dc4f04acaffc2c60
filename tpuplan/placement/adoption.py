"""Requests that name their cubes. They adopt slices that already run, so they come first."""

from collections.abc import Iterable, Iterator

from tpuplan.integrations.gke.rules import own_names
from tpuplan.model.address import find_cube, find_pod
from tpuplan.model.fleet import Cube, Fleet, Pod, State
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.placement.inventory.eligibility import exclusion
from tpuplan.placement.inventory.free_cubes import is_held
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import counted, listed, quoted
from tpuplan.topology.cube import WHOLE_CUBE, block_mask, chip_number


def pinned_cubes(fleet: Fleet, request: Request) -> list[tuple[Pod, list[Cube]]]:
    """The pod and cubes of each member."""
    size = request.shape.cubes
    members = [
        _locate(fleet, request, request.cubes[start : start + size])
        for start in range(0, len(request.cubes), size)
    ]
    if len({pod.generation.name for pod, _ in members}) > 1:
        raise BadValue("bad-pin", "a gang's cubes must all be of one generation")
    return members


def adopt(occupancy: Occupancy, request: Request) -> str | None:
    """Put a request on its own cubes, or say why not."""
    try:
        members = pinned_cubes(occupancy.fleet, request)
    except BadValue as error:
        return str(error)
    added: list[str] = []
    for name, (pod, cubes) in zip(request.members, members, strict=True):
        placed = _member(occupancy, name, request, pod, cubes)
        if isinstance(placed, str):
            for earlier in added:
                occupancy.remove(earlier)
            return f"is pinned to {listed(request.cubes)}, but {placed}; mend that, or drop `cubes`"
        occupancy.add(placed)
        added.append(name)
    return None


def names_in_use(fleet: Fleet, requests: Iterable[Request]) -> dict[str, str]:
    """Why each new request whose name a cluster's Slice already has cannot be placed."""
    holders = {name for pod in fleet.pods if pod.managed for name in pod.holders}
    return {
        request.name: f"the cluster still has a Slice named {min(clash)}; adopt it with `cubes`, "
        "choose another name, or import again once it is deleted"
        for request in requests
        if holders and not request.cubes and (clash := own_names(request.members) & holders)
    }


def _locate(fleet: Fleet, request: Request, names: tuple[str, ...]) -> tuple[Pod, list[Cube]]:
    stated = {find_pod(fleet, name.split("/")[0]).name for name in names if "/" in name}
    if len(stated) > 1:
        raise BadValue("bad-pin", f"a slice lies in one pod, not in {listed(sorted(stated))}")
    bare = [name.split("/")[-1] for name in names]
    pods = [find_pod(fleet, name) for name in stated or request.pods] or list(fleet.pods)
    if len(pods) > 1:
        pods = [pod for pod in pods if all(map(pod.cube, bare))]
    if len(pods) > 1:
        pods = [pod for pod in pods if request.generation in (None, pod.generation.name)] or pods
    if len(pods) != 1:
        found = f"are in {listed(pod.name for pod in pods)}" if pods else "are not all in one pod"
        raise BadValue(
            "bad-pin", f"the cubes {listed(map(quoted, bare))} {found}; name one with `pods`"
        )
    return pods[0], [find_cube(pods[0], name) for name in bare]


def _member(
    occupancy: Occupancy, name: str, request: Request, pod: Pod, cubes: list[Cube]
) -> Slice | str:
    space = occupancy.spaces[pod.name]
    if excluded := exclusion(request, pod, space.switches_down):
        return f"pod {pod.name} is ruled out ({excluded.value})"
    names, origin = tuple(cube.name for cube in cubes), request.origin
    if origin is None and not request.shape.is_torus:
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
    if is_held(cube, {*occupancy.ours, *own_names(request.members)} if cube.held_by else ()):
        yield f"{address} is held by {cube.held_by}"
    if request.shape.is_torus and pod.bad_links(cube) > request.resilient:
        yield f"{address} has {counted(pod.bad_links(cube), 'bad link')}"
    if occupancy.spaces[pod.name].taken[cube.name] & mask:
        for other in occupancy.slices.values():
            if other.pod == pod.name and cube.name in other.cubes and other.mask & mask:
                yield f"slice {other.name} has {address}"
