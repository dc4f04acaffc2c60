"""What each cube of a pod is doing."""

from collections import defaultdict
from collections.abc import Sequence

from tpuplan.model.fleet import Cube, State
from tpuplan.model.plan import Slice, by_pod
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.results.usage import CubeUsage, PodUsage, Use

_CLOSED = {State.CORDONED: Use.CORDONED, State.DRAINING: Use.DRAINING, State.READY: Use.HELD}


def usage_by_pod(occupancy: Occupancy) -> dict[str, PodUsage]:
    in_pod = by_pod(occupancy.slices.values())
    return {name: _pod_usage(space, in_pod[name]) for name, space in occupancy.spaces.items()}


def _pod_usage(space: FreeCubes, slices: Sequence[Slice]) -> PodUsage:
    tenants = defaultdict(list)
    for placed in slices:
        for cube in placed.held:
            tenants[cube].append(placed)
    room = space.room()
    reserved = set(space.in_order(space.healthy)[room.healthy :])
    cubes = tuple(
        CubeUsage(
            cube.name,
            Use.SPARE if cube.name in reserved else _use(space, cube, tenants[cube.name]),
            tuple(placed.name for placed in tenants[cube.name]),
            space.taken[cube.name].bit_count(),
            (space.dead[cube.name] & ~space.taken[cube.name]).bit_count(),
            space.bad_links[cube.name],
            bool(space.dead[cube.name]),
            _in_torus(tenants[cube.name]),
        )
        for cube in space.pod.cubes
    )
    return PodUsage(
        space.pod.name,
        space.pod.generation.name,
        cubes,
        space.pod.switches_down,
        room.degraded,
        room.blocks,
    )


def _use(space: FreeCubes, cube: Cube, tenants: Sequence[Slice]) -> Use:
    state = space.pod.state_of(cube)
    if _in_torus(tenants):
        return Use.DRAINING if state is State.DRAINING else Use.TORUS
    if state is State.INSTALLING:
        return Use.INSTALLING
    if space.dead[cube.name]:
        return Use.FAILED
    if cube.name in space.closed:
        return _CLOSED[state]
    if cube.name in space.held and not tenants:
        return Use.HELD
    if tenants:
        return Use.PARTLY_USED
    return Use.DEGRADED if space.bad_links[cube.name] else Use.FREE


def _in_torus(tenants: Sequence[Slice]) -> bool:
    return bool(tenants) and tenants[0].shape.is_whole_cubes
