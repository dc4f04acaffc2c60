"""What a pod's failed links and switches do to a placed slice."""

from collections.abc import Iterator
from dataclasses import replace

from tpuplan.model.fleet import Fibre, Pod
from tpuplan.model.plan import Slice, SliceState
from tpuplan.topology.cube import SWITCHES, switch_axis
from tpuplan.topology.torus import next_cubes


def joints(placed: Slice, axis: int) -> Iterator[tuple[str, str]]:
    """The pairs of cubes that meet along an axis: the first's + face, the second's - face."""
    if placed.shape.is_torus:
        following = next_cubes(placed.shape, placed.twist)[axis]
        for cube, position in zip(placed.cubes, following, strict=True):
            other = placed.cubes[position]
            if cube is not None and other is not None:
                yield cube, other


def left_out(placed: Slice, pod: Pod) -> tuple[Fibre, ...]:
    """The + fibre of each circuit that cannot be made."""
    harmed = {*pod.switches_down, *(fibre.switch for fibre in pod.bad_fibres)}
    return tuple(
        Fibre(cube, switch, "+")
        for switch in sorted(harmed)
        for cube, other in joints(placed, switch_axis(switch))
        if switch in pod.switches_down
        or Fibre(cube, switch, "+") in pod.bad_fibres
        or Fibre(other, switch, "-") in pod.bad_fibres
    )


def is_connected(placed: Slice, missing: tuple[Fibre, ...]) -> bool:
    if len(missing) < len(SWITCHES) // 3:  # too few to part even two cubes
        return True
    import networkx

    gone = set(missing)
    graph: networkx.Graph[str] = networkx.Graph()
    graph.add_nodes_from(placed.held)
    graph.add_edges_from(
        (cube, other)
        for switch in SWITCHES
        for cube, other in joints(placed, switch_axis(switch))
        if (cube, switch, "+") not in gone
    )
    return networkx.is_connected(graph)


def assessed(placed: Slice, pod: Pod) -> Slice:
    """The slice, with the state and the missing circuits that the pod's failures give it."""
    missing = left_out(placed, pod)
    cubes = [cube for name in placed.held if (cube := pod.cube(name))]
    harmed = placed.shape.is_torus and (bool(missing) or any(map(pod.bad_links, cubes)))
    if None in placed.cubes:
        state = SliceState.BROKEN
    elif not harmed:
        state = SliceState.OK
    elif placed.request.resilient and is_connected(placed, missing):
        state = SliceState.DEGRADED
    else:
        state = SliceState.BROKEN
    return replace(placed, state=state, left_out=missing)
