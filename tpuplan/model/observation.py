"""What an import saw of a fleet."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from tpuplan.model.control import ClusterControl
from tpuplan.model.fleet import Failure, Fleet, State
from tpuplan.model.manager import Reported
from tpuplan.model.partitions import Partitions
from tpuplan.topology.cube import CUBE_HOSTS

_STRICTNESS = [State.READY, State.CORDONED, State.DRAINING, State.INSTALLING]


@dataclass
class SeenCube:
    """Only what the source states: None and empty mean that it does not say."""

    name: str
    port: int | None = None
    hosts: dict[int, str] = field(default_factory=dict)  # by number
    state: State = State.READY  # never DEGRADED, which can go with any other
    degraded: bool = False
    held_by: str | None = None
    # Notes, by the number of a host, by the id of a partition, or for the whole cube.
    faults: dict[int | str | None, list[str]] = field(default_factory=dict)
    partitions: Partitions | None = None
    why_closed: str | None = None
    has_health: bool = True  # if not, only its holder was seen
    # Where a list is partial, what its source wrote before stands: under these keys of the
    # cube, and for the hosts of these numbers. None stands for the cube as a whole.
    kept_keys: set[str] = field(default_factory=set)
    kept_faults: set[int | None] = field(default_factory=set)
    note: str | None = None  # for a cube that is new
    says_maintenance: bool = False  # whether the source would have told of any
    maintenance_at: int | None = None

    def close(self, state: State) -> None:
        """Take the stricter of this state and its own."""
        self.state = max(self.state, state, key=_STRICTNESS.index)

    def lists_only(self, hosts: Collection[int]) -> None:
        """A host that was left out may be the one that closed the cube, or failed it."""
        if unlisted := set(range(1, CUBE_HOSTS + 1)).difference(hosts):
            self.kept_faults |= {None, *unlisted}
            self.kept_keys.add("state")

    def health_is_unknown(self) -> None:
        """Not knowing mends nothing."""
        self.kept_faults |= {None, *range(1, CUBE_HOSTS + 1)}
        self.kept_keys.add("degraded")

    def fault(self, host: int | str | None, note: str) -> None:
        self.faults.setdefault(host, []).append(note)


@dataclass
class SeenPod:
    name: str
    generation: str
    managed: str | None = None
    cubes: dict[str, SeenCube] = field(default_factory=dict)  # by folded name
    zone: str | None = None
    reservation: str | None = None
    cluster: ClusterControl | None = None
    slices: list[Reported] | None = None
    tolerate: tuple[str, ...] = ()
    has_health: bool = True


@dataclass
class Observation:
    pods: dict[str, SeenPod] = field(default_factory=dict)  # by folded name
    states: frozenset[State] = frozenset(State)  # those that this source can report
    covers_fleet: bool = True  # what it does not mention is well, even in pods that it omits
    notes: list[str] = field(default_factory=list)
    only_listed: bool = False  # a cube that it omits is left alone, even in a pod that it lists
    read_as: str = ""  # the format that its file was taken for
    # The chips, links, ports and switches that it lists, and whether each has failed.
    parts: dict[Failure, bool] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)  # folded addresses of the hosts that it lists

    def pod_names(self, fleet: Fleet) -> list[str]:
        """The fleet's, and those seen so far."""
        return [pod.name for pod in fleet.pods] + [pod.name for pod in self.pods.values()]

    @classmethod
    def joined(cls, parts: Sequence["Observation"]) -> "Observation":
        """Of sources of one kind, each of which sees its own pods."""
        pods = {key: pod for part in parts for key, pod in part.pods.items()}
        states = frozenset(state for part in parts for state in part.states)
        return cls(pods, states, False, [note for part in parts for note in part.notes])
