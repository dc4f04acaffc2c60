"""What an import saw of a fleet."""

from dataclasses import dataclass, field

from tpuplan.model.fleet import State


@dataclass
class SeenCube:
    """Only what the source states: None and empty mean that it does not say."""

    name: str
    port: int | None = None
    hosts: dict[int, str] = field(default_factory=dict)  # by number
    state: State = State.READY  # never DEGRADED, which can go with any other
    degraded: bool = False
    held_by: str | None = None
    faults: dict[int | None, list[str]] = field(default_factory=dict)  # notes, by host or for all

    def fault(self, host: int | None, note: str) -> None:
        self.faults.setdefault(host, []).append(note)


@dataclass
class SeenPod:
    name: str
    generation: str
    managed: str | None = None
    cubes: dict[str, SeenCube] = field(default_factory=dict)  # by folded name


@dataclass
class Observation:
    pods: dict[str, SeenPod] = field(default_factory=dict)  # by folded name
    states: frozenset[State] = frozenset(State)  # those that this source can report
    covers_fleet: bool = True  # what it does not mention is well, even in pods that it omits
    notes: list[str] = field(default_factory=list)
