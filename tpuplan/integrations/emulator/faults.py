"""A fleet's emulated switches, with the faults that a rehearsal asks for."""

from collections.abc import Iterable

from tpuplan.integrations.emulator.device import Device, identity_of
from tpuplan.model.address import find_pod, resolve, resolve_any
from tpuplan.model.circuit import SwitchKey
from tpuplan.model.fleet import Fleet, Part
from tpuplan.model.problem import refusal, refusing
from tpuplan.text.bad_value import BadValue
from tpuplan.topology.cube import SIDES, SWITCHES


def devices_of(
    fleet: Fleet,
    tuning_seconds: float = 0,
    dead: Iterable[str] = (),
    never_tunes: Iterable[str] = (),
    ghosts: Iterable[str] = (),
) -> dict[SwitchKey, Device]:
    devices = {
        (pod.name, switch): Device(
            pod.generation.ports, tuning_seconds, identity_of((pod.name, switch))
        )
        for pod in fleet.pods
        for switch in (() if pod.managed else SWITCHES)
    }
    if not devices:
        raise refusal("unsupported", "every pod is managed, so there is no switch to emulate")

    def device(pod: str, switch: str | None) -> Device:
        if (pod, switch or "") not in devices:
            raise BadValue("bad-address", f"pod {pod} is managed, and has no switch here")
        return devices[pod, switch or ""]

    with refusing("--dead"):
        for part in (resolve(fleet, Part.SWITCH, address) for address in dead):
            device(part.pod, part.switch).is_dead = True
    with refusing("--ghosts"):
        for part in (resolve(fleet, Part.SWITCH, address) for address in ghosts):
            device(part.pod, part.switch).leaves_ghosts = True
    with refusing("--never-tunes"):
        for part in (resolve_any(fleet, address) for address in never_tunes):
            if not (fibre := part.fibre):
                raise BadValue("bad-address", "name a link or its port, such as east/c3/x12+")
            port = find_pod(fleet, part.pod).port_of(fibre) or 0
            device(part.pod, fibre.switch).stuck.add((SIDES.index(fibre.side), port))
    return devices
