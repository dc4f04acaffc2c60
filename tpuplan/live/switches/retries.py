"""Which dark circuits may be removed and added again: the back-off, and the brake on that."""

from collections.abc import Sequence

from tpuplan.live.alarm import WINDOW_SECONDS, is_too_much_for_fleet, is_too_much_for_pod
from tpuplan.live.switches.survey import PodSurvey
from tpuplan.model.applied import Light, Owned
from tpuplan.model.circuit import Pair
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Problem
from tpuplan.text.names import fold
from tpuplan.text.words import counted

_FIRST_PAUSE = 60
_MOST_DOUBLINGS = 6


class Retries:
    """A person's run tries every dark circuit at once. One that nobody watches is more careful."""

    def __init__(self, survey: PodSurvey, now: float, *, is_unattended: bool) -> None:
        self.survey, self.now, self.is_unattended = survey, now, is_unattended
        self.made: set[tuple[str, Pair]] = set()  # in this run
        self.interrupted: dict[str, None] = {}  # running slices that had light on one of those
        self._dark = {
            (switch.name, pair)
            for switch in survey.known
            for pair in survey.difference(switch).untuned - switch.table.unreported
            if self._was_working(survey.owned[switch.name].get(pair))
        }
        survey.state.holds_retries &= is_unattended and bool(self._dark)

    def is_due(self, switch: str, pair: Pair) -> bool:
        owned = self.survey.owned[switch].get(pair)
        if owned is None or (switch, pair) in self.made:
            return False
        if not self.is_unattended:
            return True
        # One that has gone dark since the brake was asked waits for the next turn.
        is_held = self.survey.state.holds_retries or (switch, pair) not in self._dark
        pause = _FIRST_PAUSE * 2 ** min(owned.retries - 1, _MOST_DOUBLINGS)
        is_early = owned.retries and 0 <= self.now - owned.retried_at < pause
        return not is_early and not (is_held and self._was_working(owned))

    def count(self, switch: str, pair: Pair) -> None:
        owned = self.survey.owned[switch][pair]
        self.made.add((switch, pair))
        if not owned.retries and self._was_working(owned):
            self.interrupted[owned.slice] = None
        self.survey.owned[switch][pair] = owned._replace(
            retries=owned.retries + 1, retried_at=self.now
        )

    def new_trouble(self) -> tuple[set[str], set[str]]:
        """The cubes and slices with circuits that are about to have a first retry, or just had."""
        survey, cubes, names = self.survey, set(), set()
        first = {(s, pair) for s, pair in self._dark if not survey.owned[s][pair].retries}
        recent = (
            (switch, pair)
            for switch, circuits in survey.owned.items()
            for pair, owned in circuits.items()
            if owned.retries == 1
            and self.now - owned.retried_at < WINDOW_SECONDS
            and self._was_working(owned)
        )
        for switch, pair in (*first, *recent) if first else ():
            cubes |= {fibre.cube for fibre in survey.tenants.fibres(switch, pair)}
            names.add(fold(survey.owned[switch][pair].slice))
        return cubes, names

    def problems(self) -> list[Problem]:
        pod = self.survey.pod.name
        message = (
            f"pod {pod}'s switches call {counted(len(self._dark), 'circuit')} dark that had "
            "light. So many at once are more likely a fault in their status, so none was "
            "touched. If they are really dark, run `tpuplan apply`"
        )
        return [Problem("brake", message, pod=pod)] * self.survey.state.holds_retries

    def _was_working(self, owned: Owned | None) -> bool:
        running = owned and self.survey.state.slices.get(fold(owned.slice))
        return bool(owned and running and running.was_ready and owned.light is not Light.NEVER)


def brake(fleet: Fleet, pods: Sequence[Retries]) -> None:
    trouble = [(retries, *retries.new_trouble()) for retries in pods if retries.is_unattended]
    is_everywhere = is_too_much_for_fleet(
        troubled=sum(len(cubes) for _, cubes, _ in trouble),
        cubes=sum(len(pod.cubes) for pod in fleet.pods),
    )
    for retries, cubes, names in trouble:
        state = retries.survey.state
        chips = {key: len(its.cubes) * its.mask.bit_count() for key, its in state.slices.items()}
        state.holds_retries |= (is_everywhere and bool(cubes)) or is_too_much_for_pod(
            troubled=len(cubes),
            cubes=len(retries.survey.pod.cubes),
            chips_stopped=sum(chips[name] for name in names),
            chips_running=sum(chips.values()),
        )
