"""What a cluster's own jobs ask of one allocation."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tpuplan.model.request import Request


@dataclass(frozen=True)
class WorkloadClaims:
    """Requests are named by their folded names."""

    requests: tuple[Request, ...] = ()
    ended: Mapping[str, str] = field(default_factory=dict)  # each with its cause
    dormant: frozenset[str] = frozenset()  # they keep their turns, as they may come back
    budgeted: Mapping[str, str] = field(default_factory=dict)  # slices that may not stop, and why
