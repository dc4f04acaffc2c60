"""What a person could do, both as commands and as the inputs of the run that they lead to."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from tpuplan.model.commands import Commands
from tpuplan.model.fleet import Fleet, Pod, State
from tpuplan.model.maintenance import Address, address_text
from tpuplan.model.options import Options
from tpuplan.results.advice import Means


@dataclass(frozen=True)
class Remedy:
    action: Means = Means.ALLOCATE
    mend: tuple[str, ...] = ()
    reopen: tuple[str, ...] = ()
    serviced: tuple[Address, ...] = ()
    release: tuple[str, ...] = ()
    heal: tuple[str, ...] = ()
    moves: int = 0
    preempt: bool = False
    force: bool = False
    queue: bool = False

    def __add__(self, more: "Remedy") -> "Remedy":
        return replace(
            self,
            mend=self.mend + more.mend,
            release=self.release + more.release,
            moves=self.moves + more.moves,
        )

    @property
    def parts(self) -> tuple[str, ...]:
        return *self._marked_ok, *map(address_text, self.serviced)

    @property
    def _marked_ok(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.mend, *self.reopen)))

    def only_for(self, cubes: Collection[Address]) -> "Remedy":
        """Without the work on any other cube."""
        names = set(map(address_text, cubes))
        return replace(
            self,
            mend=tuple(part for part in self.mend if "/".join(part.split("/")[:2]) in names),
            reopen=tuple(filter(names.__contains__, self.reopen)),
            serviced=tuple(filter(cubes.__contains__, self.serviced)),
        )

    def commands(self, lines: Commands) -> tuple[str, ...]:
        flags = [word for name in self.release for word in ("--release", name)]
        flags += [word for name in self.heal for word in ("--heal", name)]
        flags += ["--max-moves", str(self.moves)] * bool(self.moves)
        flags += ["--preempt"] * self.preempt + ["--force"] * self.force + ["--queue"] * self.queue
        marks = ("ok", self._marked_ok), ("serviced", tuple(map(address_text, self.serviced)))
        return *(lines.mark(word, *parts) for word, parts in marks if parts), lines.allocate(*flags)

    def options(self, time: int) -> Options:
        return Options(
            release=self.release,
            heal=self.heal,
            max_moves=self.moves,
            preempt=self.preempt,
            force=self.force,
            queue=self.queue,
            now=time,
        )

    def marked(self, fleet: Fleet) -> Fleet:
        """As `mark` leaves it. The pods that it does not touch keep what they have worked out."""
        touched = {part.partition("/")[0] for part in self._marked_ok}
        pods = tuple(self._mended(pod) if pod.name in touched else pod for pod in fleet.pods)
        campaigns, done = [], set(self.serviced)
        for campaign in fleet.campaigns:
            if cubes := tuple(cube for cube in campaign.cubes if cube not in done):
                campaigns.append(replace(campaign, cubes=cubes))
            done.difference_update(campaign.cubes)
        return replace(fleet, pods=pods, campaigns=tuple(campaigns))

    def _mended(self, pod: Pod) -> Pod:
        well = set(self._marked_ok)
        cubes = (
            replace(cube, state=State.READY, degraded=False)
            if f"{pod.name}/{cube.name}" in well
            else cube
            for cube in pod.cubes
        )
        failures = tuple(failure for failure in pod.failures if failure.address not in well)
        return replace(pod, cubes=tuple(cubes), failures=failures)
