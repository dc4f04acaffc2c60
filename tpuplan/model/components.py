"""A fleet as the parts that can fail."""

from tpuplan.model.fault_trace import Component
from tpuplan.model.fleet import Failure, Fibre, Fleet, Part, State
from tpuplan.model.reliability import PARTS_A_CUBE
from tpuplan.topology.cube import SWITCHES, WHOLE_CUBE, host_mask


def cubes_in_service(fleet: Fleet) -> list[tuple[str, str]]:
    return [
        (p.name, c.name)
        for p in fleet.pods
        for c in p.cubes
        if p.state_of(c) is not State.INSTALLING
    ]


def components_in(fleet: Fleet) -> dict[str, int]:
    cubes = len(cubes_in_service(fleet))
    counts = {kind: cubes * each for kind, each in PARTS_A_CUBE.items()}
    return counts | {"switch": len(fleet.pods) * len(SWITCHES)}


def component(kind: str, pod: str, cube: str, number: int) -> Component:
    chips = host_mask(number + 1) if kind == "host" else WHOLE_CUBE * (kind == "cube")
    return Component(kind, pod, cube, number, chips)


def component_of(fleet: Fleet, failure: Failure) -> Component | None:
    """A chip or a partition counts as a host. None if it is in no cube that is in service."""
    if failure.switch:
        return component("switch", failure.pod, "", SWITCHES.index(failure.switch))
    pod = fleet.pod(failure.pod)
    if (
        not (pod and (cube := pod.cube(failure.cube or "")))
        or pod.state_of(cube) is State.INSTALLING
    ):
        return None
    if fibre := failure.fibre:
        number = 2 * SWITCHES.index(fibre.switch) + (fibre.side == "-")
        return component("link", pod.name, cube.name, number)
    kind = "cube" if failure.part is Part.CUBE else "host"
    return Component(kind, pod.name, cube.name, failure.chips.bit_length(), failure.chips)


def optical_failure(part: Component) -> Failure:
    """Of a link or a switch, as the planner takes it."""
    if part.kind == "switch":
        return Failure(Part.SWITCH, "", part.pod, switch=SWITCHES[part.number])
    fibre = Fibre(part.cube, SWITCHES[part.number // 2], "-" if part.number % 2 else "+")
    return Failure(Part.LINK, "", part.pod, part.cube, fibre=fibre)
