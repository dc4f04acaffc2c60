"""A switch is the one that we think: by its URL, and by the device's own mark."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tpuplan.fabric.digests import spot_digest
from tpuplan.files.state.store import StateStore
from tpuplan.live.switches.survey import PodSurvey
from tpuplan.live.switches.switch import LiveSwitch
from tpuplan.model.applied import PodState, SwitchState
from tpuplan.model.control import device_of
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem
from tpuplan.text.names import fold
from tpuplan.text.words import counted


def bind(states: StateStore, fleet: Fleet, plan: Plan, pod: Pod) -> tuple[PodState, Problem | None]:
    """A pod's state under its present URLs, and why it must not be saved without --take-over."""
    assert pod.control is not None
    state, mixed = states.pod(pod.control), []
    devices = {device_of(url): switch for switch, url in pod.control.urls}
    moved = {its.name: its for device, its in state.switches.items() if device not in devices}
    others: dict[str, str | None] = {}
    switches = {}
    for device, switch in devices.items():
        home = states.home_of(device)
        record = home.switches.get(device) if home else None
        if home and record:
            if home.name not in others:
                others[home.name] = _other_pod(states, fleet, plan, pod, home)
            if (other := others[home.name]) or record.name not in (None, switch):
                mixed.append((switch, f"{other or pod.name}/{record.name or switch}"))
            if home is not state:  # what runs through it must not go without the gate
                names = {fold(owned.slice) for owned in record.circuits.values()}
                state.slices |= {k: home.slices[k] for k in names & home.slices.keys()}
        elif switch in moved:  # its URL has changed, or it has been replaced
            record = replace(moved[switch], identity=None)
        switches[device] = replace(record or SwitchState(), name=switch)
    bound = replace(state, pod=pod.name, switches=switches, slices=dict(state.slices))
    return bound, _mixed_up(pod, "URL", mixed) if mixed else None


def _other_pod(
    states: StateStore, fleet: Fleet, plan: Plan, pod: Pod, home: PodState
) -> str | None:
    """The pod that a record is about, if that is not this one, even by an earlier name."""
    if home.pod is None:  # version 1 does not say, but its slices do
        homes = {
            fold(placed.pod): placed.pod
            for placed in plan.slices
            if (its := home.slices.get(fold(placed.name))) and its.spot == spot_digest(placed)
        }
        return None if fold(pod.name) in homes else next(iter(homes.values()), None)
    if fold(home.pod) == fold(pod.name):
        return None
    has_its_own = any(fold(its.pod or "") == fold(pod.name) for its in states.stored.values())
    return home.pod if fleet.pod(home.pod) or has_its_own else None


def known_as_others(survey: PodSurvey, states: StateStore) -> Iterator[Problem]:
    """The switches whose devices the state knows under other names."""
    records = survey.records.switches
    new = [s for s in survey.known if s.identity and s.identity != records[s.name].identity]
    known = {
        identity: f"{stored.pod}/{name}"
        for stored in (states.stored.values() if new else ())
        for name, identity in stored.devices.values()
    }
    mixed = [(s.name, other) for s in new if (other := known.get(s.identity, str(s))) != str(s)]
    if mixed:
        yield _mixed_up(survey.pod, "device", mixed)


def twins(switches: Sequence[LiveSwitch]) -> Iterator[tuple[LiveSwitch, LiveSwitch]]:
    by_identity = defaultdict(list)
    for switch in switches:
        if switch.identity:
            by_identity[switch.identity].append(switch)
    for first, *others in by_identity.values():
        yield from ((first, other) for other in others)


def one_device(first: LiveSwitch, second: LiveSwitch) -> Problem:
    message = (
        f"{first} and {second} lead to one device, so one of those switches is not reached; mend "
        "its URL, or the name that the URL resolves to"
    )
    return Problem("same-switch", message, pod=second.pod, switch=second.name)


def _mixed_up(pod: Pod, what: str, mixed: Sequence[tuple[str, str]]) -> Problem:
    switch, other = mixed[0]
    more = f", and likewise {counted(len(mixed) - 1, 'more switch', 'more switches')}"
    return Problem(
        "wrong-switch",
        f"the state knows the {what} of {pod.name}/{switch} as that of {other}"
        f"{more * (len(mixed) > 1)}; were they swapped? Mend the pod's `control`. If they have "
        f"really changed, pass --take-over --pod {shlex.quote(pod.name)}",
        pod=pod.name,
        switch=switch,
    )
