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
        for name in placed.held:
            tenants[name].append(placed)
    room = space.room()
    reserved = set(space.in_order(space.healthy)[room.healthy :])
    cubes = []
    for cube in space.pod.cubes:
        name, its = cube.name, tenants[cube.name]
        taken, dead, in_torus = space.taken[name], space.dead[name], _in_torus(its)
        use = Use.SPARE if name in reserved else _use(space, cube, its, in_torus=in_torus)
        names = tuple([placed.name for placed in its])
        chips = taken.bit_count(), (dead & ~taken).bit_count()
        cubes.append(CubeUsage(name, use, names, *chips, space.bad_links[name], dead > 0, in_torus))
    return PodUsage(
        space.pod.name,
        space.pod.generation.name,
        tuple(cubes),
        space.pod.switches_down,
        room.degraded,
        room.blocks,
    )


def _use(space: FreeCubes, cube: Cube, tenants: Sequence[Slice], *, in_torus: bool) -> Use:
    state = space.pod.state_of(cube)
    if in_torus:
        return Use.DRAINING if state is State.DRAINING else Use.TORUS
    if state is State.INSTALLING:
        return Use.INSTALLING
    if cube.name in space.shut:
        return Use.MAINTENANCE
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
