"""What can be done to emulated switches while they run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from tpuplan.integrations.emulator.device import Device, Lie
from tpuplan.model.address import parse_switch
from tpuplan.model.circuit import SwitchKey
from tpuplan.model.problem import refusal, refusing
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold
from tpuplan.text.words import quoted, suggestion

# No switch is served here, as a switch's path has three parts or more.
PATH = "/tpuplan-emulator"
GREETING = {"tpuplan": "emulator"}

Struck = dict[str, list[str]]  # the switches' addresses, under what was done to them


@dataclass(frozen=True, kw_only=True)
class Incident:
    """Each address is a switch's, such as east/x12, or a whole pod's."""

    mend: Sequence[str] = ()
    empty: Sequence[str] = ()
    falsify: Sequence[str] = ()
    fail: Sequence[str] = ()
    lie: str = Lie.NO_STATUS
    reads: int | None = None


def stage(incident: Incident, devices: Mapping[SwitchKey, Device]) -> Struck:
    """All of it, or nothing. Mending comes first, so that one fault can replace another."""
    if incident.lie not in list(Lie):
        mend = suggestion(incident.lie, list(Lie))
        raise refusal("usage", f"--lie: {quoted(incident.lie)} is unknown; {mend}")
    if incident.reads is not None and (type(incident.reads) is not int or incident.reads < 1):
        raise refusal("usage", "--reads must be a whole number, 1 or more")

    def falsify(device: Device) -> None:
        device.lie, device.false_reads = Lie(incident.lie), incident.reads

    def fail(device: Device) -> None:
        device.is_dead = True

    acts = {"mend": Device.mend, "empty": Device.reboot, "falsify": falsify, "fail": fail}
    struck = {}
    for verb in acts:
        with refusing(f"--{verb}"):
            struck[verb] = _switches(getattr(incident, verb), devices)
    for verb, keys in struck.items():
        for key in keys:
            with devices[key].lock:
                acts[verb](devices[key])
    return {verb: ["/".join(key) for key in keys] for verb, keys in struck.items()}


def _switches(addresses: Iterable[str], devices: Mapping[SwitchKey, Device]) -> list[SwitchKey]:
    pods = {fold(pod): pod for pod, _ in devices}
    found: list[SwitchKey] = []
    for address in addresses:
        name, slash, switch = (piece.strip() for piece in address.partition("/"))
        if not (pod := pods.get(fold(name))):
            mend = suggestion(name, list(pods.values()))
            raise BadValue("unknown-pod", f"the emulator has no pod {quoted(name)}; {mend}")
        found += [(pod, parse_switch(switch))] if slash else [k for k in devices if k[0] == pod]
    return list(dict.fromkeys(found))
