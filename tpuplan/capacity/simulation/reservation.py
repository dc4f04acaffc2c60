"""When the first in line can start, and which places can be given away until long after."""

from collections.abc import Iterable
from math import inf
from operator import attrgetter

from tpuplan.capacity.simulation.job import Job, JobKind, JobPlaces
from tpuplan.capacity.simulation.machine import Machine
from tpuplan.capacity.simulation.trial import Trial


class Reservation:
    """It holds while jobs end on time. Nobody knows when a part will be mended, so a job that
    only a repair lets start has no time, and holds nobody back.
    """

    def __init__(self, head: Job, running: Iterable[Job], machine: Machine) -> None:
        self.head, self._machine = head, machine
        self._then = Trial(machine.spaces, head.kind.pods)  # the pods as they will be
        ending = sorted(running, key=attrgetter("ends_at"))
        self.time, free = inf, machine.free
        for job in ending:
            if job.ends_at > self.time:
                break
            self._then.give_back(job.places)
            free += job.kind.chips
            if self.time == inf and free >= head.kind.chips and machine.fits(head.kind, self._then):
                self.time = job.ends_at
        self._spare_chips = free - head.kind.chips
        self._in_the_way: dict[JobKind, int] = {}  # as of which of the machine's releases

    def harmless_places(self, kind: JobKind) -> JobPlaces:
        """Where a job could start now and stay for ever, without delaying the first in line."""
        machine = self._machine
        if kind.chips > self._spare_chips or self._in_the_way.get(kind) == machine.releases:
            return ()
        places = machine.find(kind)
        if not places or self._is_harmless(places):
            return places
        aside = Trial(machine.spaces, kind.pods)
        aside.take(machine.find_in(self.head.kind, self._then))
        places = machine.find_in(kind, aside)
        if places and self._is_harmless(places):
            return places
        self._in_the_way[kind] = machine.releases
        return ()

    def note_start(self, job: Job) -> None:
        if job.ends_at > self.time:
            self._then.take(job.places)
            self._spare_chips -= job.kind.chips

    def _is_harmless(self, places: JobPlaces) -> bool:
        self._then.take(places)
        fits = self._machine.fits(self.head.kind, self._then)
        self._then.give_back(places)
        return fits
