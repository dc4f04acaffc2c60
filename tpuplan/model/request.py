"""What somebody asks for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tpuplan.model.problem import refusal
from tpuplan.model.shape_names import WrittenShape
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold
from tpuplan.text.words import listed
from tpuplan.topology.base import Topology
from tpuplan.topology.cube import Point
from tpuplan.topology.shape import Shape
from tpuplan.topology.wiring import Wiring, settle_wiring


@dataclass(frozen=True)
class ClusterJob:
    """The job in a cluster that a request stands for."""

    context: str
    namespace: str = ""
    owners: tuple[str, ...] = ()  # as Kind/name, one for each member
    gang: str | None = None
    preempts: bool = True


@dataclass(frozen=True)
class Request:
    """One slice, or a gang of `count` equal slices that run together or not at all.

    With `min_count`, a gang runs with as many as fit, from that many up.
    """

    name: str
    shape: Shape
    wiring: Wiring = Wiring.REGULAR
    priority: int = 0
    resilient: bool = True
    count: int = 1
    generation: str | None = None
    pods: tuple[str, ...] = ()
    cubes: tuple[str, ...] = ()
    origin: Point | None = None
    ad_hoc: bool = False  # it came from the command line, so no requests file prunes it
    # The spelling of the shape, where it was not the plain one.
    written_as: str | None = field(default=None, compare=False)
    min_count: int | None = None
    zone: str | None = None  # empty for the pods that have none
    reservation: str | None = None
    owner: str | None = None
    protected: bool = False
    # It says `protected: false`, which leaving the key out does not.
    lifts_protection: bool = field(default=False, compare=False)
    topology: Topology | None = None  # if it states its own offsets, as `adopt` writes them
    partition: str | None = None  # in a managed pod, in place of `origin`
    resource_name: str | None = None  # what the manager calls the slice that it adopts
    duration: int | None = None  # in seconds of running
    hold: bool = True  # whether it holds room when it is first in line
    source: str | None = field(default=None, compare=False)  # the file that it was just read from
    workload: ClusterJob | None = None  # such a request is `ad_hoc` too, as no file has it

    @property
    def limit(self) -> int | None:
        """A workload's `duration` is only a hint, and ends nothing."""
        return None if self.workload else self.duration

    @property
    def preempts(self) -> bool:
        """Whether others may ever be stopped for it."""
        return self.workload.preempts if self.workload else True

    @property
    def least(self) -> int:
        """The fewest members that it runs with."""
        return self.min_count or self.count

    @cached_property
    def demand(self) -> "Request":
        """Without all that has no bearing on whether it fits."""
        return replace(
            self,
            name="",
            priority=0,
            owner=None,
            protected=False,
            ad_hoc=False,
            duration=None,
            hold=True,
            workload=self.workload and ClusterJob(self.workload.context),
        )

    @property
    def chips(self) -> int:
        return self.shape.chips * self.count

    @property
    def members(self) -> list[str]:
        if self.count == 1:
            return [self.name]
        return [f"{self.name}/{number}" for number in range(1, self.count + 1)]


class Requests(list[Request]):
    """A list that knows the files that it was read from, as one of them may now hold no request.

    `faulty` are the files that were passed over for their errors.
    """

    def __init__(
        self,
        requests: Iterable[Request] = (),
        files: Iterable[str] = (),
        faulty: Iterable[str] = (),
    ) -> None:
        super().__init__(requests)
        self.files, self.faulty = frozenset(files), tuple(faulty)


def from_same_files(read: Sequence[Request] | None, requests: Iterable[Request]) -> Requests:
    if isinstance(read, Requests):
        return Requests(requests, read.files, read.faulty)
    return Requests(requests)


def is_whole_list(requests: Sequence[Request] | None) -> bool:
    """Whether requests say what all should run. Those from the command line alone do not."""
    if isinstance(requests, Requests) and requests.files:
        return True
    return requests is not None and not (requests and all(r.ad_hoc for r in requests))


def wiring_of(written: WrittenShape, stated: Wiring | None) -> Wiring:
    if written.wiring and stated and written.wiring is not stated:
        raise BadValue(
            "conflict",
            f"the shape {written.text} says {written.wiring} and the wiring says {stated}; "
            "keep one",
        )
    return settle_wiring(written.shape, written.wiring or stated)


def generation_of(written: WrittenShape, stated: str | None) -> str | None:
    if written.generation and stated and written.generation != stated:
        raise BadValue(
            "conflict",
            f"the shape {written.text} says {written.generation} and the generation says "
            f"{stated}; keep one",
        )
    return written.generation or stated


def spelling_of(written: WrittenShape) -> str | None:
    """The text of a shape, if it does not show the axes that it was taken as."""
    return None if str(written.shape) in written.text.lower() else written.text


def check_names(requests: Sequence[Request]) -> None:
    uses = Counter(fold(request.name) for request in requests)
    if repeated := dict.fromkeys(r.name for r in requests if uses[fold(r.name)] > 1):
        raise refusal(
            "duplicate-name", f"{listed(repeated)}: a name is requested twice; rename one"
        )


def check_min_count(count: int, min_count: int | None) -> None:
    if min_count is not None and not 1 <= min_count <= count:
        raise BadValue(
            "bad-value",
            f"`min_count` is {min_count:,} and `count` is {count:,}; it runs from 1 to `count`",
        )
