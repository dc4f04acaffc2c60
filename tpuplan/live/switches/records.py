"""One pod's state beside its plan: what is ours, what runs, and what the plan takes away."""

from collections.abc import Collection, Iterable, Mapping

from tpuplan.fabric.digests import spot_digest
from tpuplan.files.plan.ancestry import Ancestry
from tpuplan.live.lineage import follows
from tpuplan.live.switches.difference import Tenants
from tpuplan.model.applied import Light, Owned, PodState, Running
from tpuplan.model.circuit import Pair, PodTables
from tpuplan.model.control import device_of
from tpuplan.model.fleet import Pod
from tpuplan.model.history import EventKind
from tpuplan.model.live_table import LiveTable
from tpuplan.model.plan import Slice
from tpuplan.text.names import fold

_IN_PLACE = EventKind.DEGRADED, EventKind.RESTORED
_FORGIVEN_SECONDS = 600  # a circuit that stays lit for this long after a retry starts anew


def running_from(placed: Slice, placed_by: str | None, *, was_ready: bool = False) -> Running:
    request = placed.request
    return Running(
        placed.name,
        placed.held,
        placed.mask,
        spot_digest(placed),
        request.owner,
        request.protected,
        placed_by,
        was_ready,
    )


class PodRecords:
    """It connects to nothing, and saves nothing."""

    def __init__(self, pod: Pod, state: PodState, ancestry: Ancestry) -> None:
        assert pod.control is not None
        self.pod, self.state, self.ancestry = pod, state, ancestry
        self.follows = follows(ancestry, state.lineage)
        plan, name = ancestry.plan, fold(pod.name)
        self.slices = [placed for placed in plan.slices if fold(placed.pod) == name]
        self.planned = {fold(s.name): s for s in self.slices if s.can_run}
        self.tenants = Tenants(pod, self.slices)
        self.programs: PodTables = next(
            (tables for its, tables in plan.programs.items() if fold(its) == name), {}
        )
        self.urls = dict(pod.control.urls)
        self.switches = {s: state.switches[device_of(url)] for s, url in self.urls.items()}
        self.owned = {switch: its.circuits for switch, its in self.switches.items()}
        self.wanted = {
            switch: {circuit[:2]: circuit.slice for circuit in self.programs.get(switch, ())}
            for switch in self.urls
        }
        for key, running in state.slices.items():
            running.cubes = running.cubes or self._cubes_wired_for(key)

    def taken(self) -> dict[str, list[tuple[str, Pair]]]:
        """By folded name, the circuits that a slice has, and that the plan does not leave it."""
        found: dict[str, list[tuple[str, Pair]]] = {}
        for switch, circuits in self.owned.items():
            wanted = self.wanted[switch]
            for pair, owned in circuits.items():
                heir = wanted.get(pair, "")
                if heir != owned.slice and not owned.is_freed and fold(heir) != fold(owned.slice):
                    found.setdefault(fold(owned.slice), []).append((switch, pair))
        return found

    def leaving(self) -> list[Running]:
        """The slices that go down. One that merely loses a failed link runs on."""
        taken = self.taken()
        slices = self.state.slices.items()
        return [running for key, running in slices if not self._stays(running, key in taken)]

    def waiting_for(self, running: Running) -> set[str]:
        """The planned slices that cannot start while one that is leaving runs."""
        successor = self.planned.get(fold(running.name))
        return self.tenants.sharing(running) | ({successor.name} if successor else set())

    def is_just_what_runs(self) -> bool:
        is_recorded = not self.state.lineage.is_version_1
        planned = {k for k, s in self.planned.items() if is_recorded or s.shape.is_whole_cubes}
        return planned == self.state.slices.keys() and not self.leaving() and not self.taken()

    def see(self, switch: str, table: LiveTable, now: float) -> None:
        """A circuit that a reading lacks stays ours, unless its port is seen in another."""
        record = self.switches[switch]
        circuits, keys = record.circuits, {c.pair: c.key for c in table.circuits}
        norths, souths = ({pair[end] for pair in table.pairs} for end in (0, 1))
        for pair, owned in list(circuits.items()):
            if pair in table.lit:
                is_forgiven = owned.retries and now - owned.retried_at > _FORGIVEN_SECONDS
                if owned.light is not Light.LIT or owned.key != keys[pair] or is_forgiven:
                    retries = 0 if is_forgiven else owned.retries
                    circuits[pair] = owned._replace(
                        light=Light.LIT, key=keys[pair], retries=retries
                    )
            elif pair not in keys and (pair[0] in norths or pair[1] in souths):
                del circuits[pair]
            elif pair not in table.unreported:
                light = Light.NEVER if owned.light is Light.NEVER else Light.LOST
                circuits[pair] = owned._replace(light=light, key=keys.get(pair, owned.key))
        record.foreign = set(table.pairs.difference(circuits))
        if table.circuits:
            record.doubted &= record.foreign

    def claim(self, circuits: Mapping[str, Iterable[Pair]], name: str) -> None:
        """Circuits that are there already, and that something shows to be ours."""
        for switch, pairs in circuits.items():
            for pair in pairs:
                self.owned[switch].setdefault(pair, Owned(name, Light.LIT))

    def hand_over(self, *, kept: Collection[str], waiting: Collection[str]) -> None:
        """Once the removals are made, the planned slices take the place of the old ones.

        `kept` are the folded names of those that had no permit; `waiting` cannot start for them.
        """
        gone = {fold(running.name) for running in self.leaving()}.difference(kept)
        for key in gone:
            del self.state.slices[key]
        for switch, circuits in self.owned.items():
            for pair, owned in circuits.items():
                heir = self.wanted[switch].get(pair)
                if (heir == owned.slice and not owned.is_freed) or fold(owned.slice) in kept:
                    continue
                circuits[pair] = owned._replace(slice=heir or owned.slice, is_freed=not heir)
        for key, placed in self.planned.items():
            if placed.name not in waiting and key not in kept:
                old = self.state.slices.get(key)
                was_ready = bool(old and old.was_ready and not old.is_stopping)
                placed_by = self.ancestry.placed_by(placed.name)
                self.state.slices[key] = running_from(placed, placed_by, was_ready=was_ready)

    def _stays(self, running: Running, loses_circuits: bool) -> bool:
        placed = self.planned.get(fold(running.name))
        if placed is None:
            return False
        is_same = (running.spot, running.mask) == (spot_digest(placed), placed.mask)
        if is_same and not loses_circuits:
            return True
        # The spot does not show that a slice was recabled, nor that a cube was only renamed.
        is_known = self.follows and running.placed_by in self.ancestry.places
        events = self.ancestry.events_since(running.name, running.placed_by) if is_known else ()
        if any(event.event not in _IN_PLACE for event in events):
            return False
        is_renamed = placed.shape.is_whole_cubes or not all(map(self.pod.cube, running.cubes))
        return is_same or (is_renamed and not loses_circuits and self._is_wired_for(placed))

    def _is_wired_for(self, placed: Slice) -> bool:
        wired = self._cubes_wired_for(fold(placed.name))
        return not placed.shape.is_whole_cubes or set(wired) == set(placed.held)

    def _cubes_wired_for(self, key: str) -> list[str]:
        cubes = {
            fibre.cube
            for switch, circuits in self.owned.items()
            for pair, owned in circuits.items()
            if fold(owned.slice) == key and not owned.is_freed
            for fibre in self.tenants.fibres(switch, pair)
        }
        return sorted(cubes)
