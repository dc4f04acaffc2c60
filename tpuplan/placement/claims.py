"""Every need for cubes, in one form."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from tpuplan.model.maintenance import Campaign, Window
from tpuplan.model.request import Request
from tpuplan.text.names import fold


class ClaimKind(Enum):
    ADOPT = auto()  # the cubes that its request names
    REPAIR = auto()  # cubes for those that it has lost, in its pod or whole in another
    LEAVE = auto()  # other cubes for those that are draining, or that --heal turns down
    VACATE = auto()  # other cubes, or else a pause, as maintenance needs its own
    REPLACE = auto()  # a new form, on its own cubes or on those that it names
    PLACE = auto()  # the members that it lacks, because it is new, growing or evicted
    # A repair or a replacement that is in somebody's way has a second turn, later in the order.
    ROOM_TO_REPAIR = auto()
    ROOM_TO_REPLACE = auto()


@dataclass(frozen=True, eq=False)
class Claim:
    """The cubes that it keeps are those of its request's members in the snapshot."""

    kind: ClaimKind
    request: Request
    member: str = ""  # the slice that is to leave; any other claim is for the whole request
    heals: bool = False
    work: Window | Campaign | None = None  # that it is to make way for
    turn: int = 0  # among equal priorities the lowest is first; the claims of one run share one
    has_waited: bool = False  # since an earlier run, and so it may be first in line
    is_passive: bool = False  # this run did not ask for it, so it is served only as that

    @property
    def priority(self) -> int:
        return self.request.priority

    @property
    def name(self) -> str:
        """No two claims of one kind share it."""
        return self.member or fold(self.request.name)


OpenClaims = Mapping[ClaimKind, Mapping[str, Claim]]  # each by its name


@dataclass(frozen=True)
class Round:
    """Claims of one kind that are decided together."""

    kind: ClaimKind
    claims: Collection[Claim]
    displaces_from: float  # the lowest priority for which others may be evicted or moved
    waiting: Collection[Claim] = ()  # others in the queue, which may hold room
