"""Why each slice was touched in one allocation."""

from collections import defaultdict
from typing import NamedTuple

from tpuplan.model.history import Happening
from tpuplan.model.plan import Slice


class Step(NamedTuple):
    happening: Happening
    cause: str
    flag: str | None = None  # that asked for it, if a protected slice refuses that flag
    heir: str | None = None  # the request that it makes room for


class Journal:
    def __init__(self) -> None:
        self._steps: defaultdict[str, list[Step]] = defaultdict(list)
        self.adopted: list[Slice] = []  # as they were found

    def adopt(self, placed: Slice) -> None:
        self.adopted.append(placed)
        self.record(placed.name, Happening.ADOPTED, "its request names its cubes")

    def record(
        self,
        name: str,
        happening: Happening,
        cause: str,
        flag: str | None = None,
        heir: str | None = None,
    ) -> None:
        self._steps[name].append(Step(happening, cause, flag, heir))

    def strike_last(self, name: str) -> None:
        self._steps[name].pop()

    def summary(self, name: str) -> Step | None:
        """The last thing that happened to a slice, with all the causes."""
        if not (steps := self._steps.get(name)):
            return None
        cause = "; ".join(dict.fromkeys(step.cause for step in steps))
        flag = next((step.flag for step in steps if step.flag), None)
        return Step(steps[-1].happening, cause, flag, steps[-1].heir)
