"""The fleet as a capacity planner sees it."""

from dataclasses import replace

from tpuplan.model.fleet import Cube, Fleet, Pod, State
from tpuplan.model.generation import parse_generation
from tpuplan.text.bad_value import BadValue


def planned_fleet(fleet: Fleet | None, generation: str | None, *, repaired: bool) -> Fleet:
    """The fleet as a capacity planner sees it: who holds a cube today does not matter."""
    chip = parse_generation(generation or "v4")
    if fleet is None:
        cubes = tuple(Cube(f"c{port}", port) for port in range(1, chip.max_cubes + 1))
        return Fleet((Pod("pod", chip, cubes),))
    kept = (State.INSTALLING,) if repaired else (State.INSTALLING, State.DEGRADED)

    def state(was: State) -> State:
        return was if was in kept else State.READY

    pods = tuple(
        replace(
            pod,
            cubes=tuple(
                Cube(
                    cube.name,
                    cube.port,
                    (),
                    state(cube.state),
                    None,
                    cube.degraded and not repaired,
                )
                for cube in pod.cubes
            ),
            spares=0,
            state=state(pod.state),
            failures=() if repaired else pod.failures,
        )
        for pod in fleet.pods
        if generation is None or pod.generation.name == chip.name
    )
    if all(pod.state_of(cube) is State.INSTALLING for pod in pods for cube in pod.cubes):
        which = f"{chip.name} " if generation else ""
        raise BadValue(
            "bad-value", f"the fleet has no {which}cube in service; there is nothing to estimate"
        )
    return Fleet(pods)
