"""The least fleet found on which a trace's jobs wait no longer than they may, by simulation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain
from math import ceil

from tpuplan.capacity.availability.distribution import fewest
from tpuplan.capacity.availability.interval import wilson_interval
from tpuplan.capacity.racks import static_assumptions
from tpuplan.capacity.simulation.runs import Series, run_all
from tpuplan.capacity.simulation.study import Study, checked
from tpuplan.capacity.simulation.summary import estimate, percentile
from tpuplan.capacity.sizing.assumptions import cost_assumptions
from tpuplan.capacity.sizing.buyer import chip_of, pods_of
from tpuplan.capacity.sizing.extension import Holdings
from tpuplan.capacity.sizing.footprint import purchase
from tpuplan.capacity.sizing.layouts import Pods, full_pods
from tpuplan.capacity.sizing.proposal import fleet_of
from tpuplan.capacity.sizing.trace_load import chip_seconds, peak_cubes, within_a_pod
from tpuplan.model import limits
from tpuplan.model.economics import Economics
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.generation import Generation
from tpuplan.model.problem import refusal
from tpuplan.model.progress import Progress, Workers, silent
from tpuplan.model.reliability import Reliability
from tpuplan.model.reliability_words import fit_sentences, reliability_sentence
from tpuplan.model.scenario import JobTrace, Queue, Scenario, Setup
from tpuplan.results.sizing import Basis, Layout, Purchase, Site, Sizing, SizingRow
from tpuplan.text.units import duration_text, given_share_text
from tpuplan.text.words import counted, listed
from tpuplan.topology.cube import CUBE_CHIPS

_GIVE_UP_AT = 16  # times the cubes that the trace would use at its peak, if nothing waited
_LATE_JOBS_SEEN, _MOST_RUNS = 50, 100
_SMALLER_TRIED = 3  # a smaller fleet may do where the next larger one does not


@dataclass(frozen=True)
class ServiceLevel:
    """What a fleet must do for a trace."""

    trace: JobTrace
    max_wait: float
    share: float  # of the jobs, that may wait no longer
    reliability: Reliability
    stated_runs: int | None
    seed: int
    queue: Queue = Queue.EASY

    @property
    def runs(self) -> int:
        """A short trace needs many, before enough of its jobs have met a fault."""
        jobs = _LATE_JOBS_SEEN / max(1 - self.share, 0.001)
        return self.stated_runs or min(max(4, ceil(jobs / len(self.trace.orders))), _MOST_RUNS)


def size_for_trace(
    service: ServiceLevel,
    default: str,
    economics: Economics,
    fleet: Fleet | None,
    workers: Workers,
    progress: Progress,
) -> Sizing:
    chip = chip_of(_generation(service.trace, default), fleet)
    service = replace(service, trace=within_a_pod(service.trace, chip))
    orders = service.trace.orders
    end, asked = orders.end, chip_seconds(orders)
    chips = max(1, ceil(asked / max(1, end - orders.arrivals[0])))
    least = max(-(-request.chips // CUBE_CHIPS) for request, _ in orders.tally())
    most = min(limits.CUBES, _GIVE_UP_AT * max(least, peak_cubes(orders)))
    widest = max(request.shape.cubes for request, _ in orders.tally())
    search = _FleetSearch(service, chip, workers, widest)

    def bought(switched: bool, hint: Purchase | None = None) -> Purchase | None:
        progress(0 if switched else 0.5)
        bounds = least, chips // CUBE_CHIPS, most
        if not (found := search.least(switched, *bounds, hint.layout if hint else None)):
            return None
        busy, owned = (
            min(chips, found[0].cubes * CUBE_CHIPS),
            Holdings(pods_of(fleet, chip.name), chip.max_cubes),
        )
        pods = search.extended(switched, owned, found[0]) if fleet else None
        additions = owned.orders(pods, Site()) if pods else None
        priced = purchase(found[0], busy, 1, chip, economics, additions, has_switches=switched)
        return replace(priced, wait_s=found[1])

    ocs = bought(True)
    row = SizingRow(1, chip, len(orders), chips, least, ocs, bought(False, hint=ocs))
    assumptions = *_assumptions(service, most), *cost_assumptions([chip.name], economics, fleet)
    return Sizing(
        service.share, (row,), assumptions, service.reliability, bool(fleet), service.max_wait
    )


def _generation(trace: JobTrace, default: str) -> str:
    named = sorted({request.generation for request in trace.orders.requests if request.generation})
    if len(named) > 1:
        raise refusal("conflict", f"the jobs ask for {listed(named)}; size each one's jobs apart")
    return named[0] if named else default


@dataclass(frozen=True)
class _FleetSearch:
    service: ServiceLevel
    chip: Generation
    workers: Workers
    widest: int  # the cubes of the largest slice

    def least(
        self, switched: bool, least: int, guess: int, most: int, hint: Layout | None
    ) -> tuple[Layout, float] | None:
        """The layout, and the wait at the percentile."""
        outcome = cache(partial(self._served, switched))
        best = outcome(hint.cubes_per_pod) if hint else None
        for pods_for in self._arrangements():
            served = partial(lambda pods_for, cubes: bool(outcome(pods_for(cubes))), pods_for)
            if best and not (best[0].cubes > least and served(most := best[0].cubes - 1)):
                continue
            # Fleets far below the mean load are slow to simulate, and seldom do.
            start = guess if least < guess < most and not served(guess) else least
            if (cubes := fewest(served, start, most)) is None:
                return best
            while below := list(filter(served, range(max(least, cubes - _SMALLER_TRIED), cubes))):
                cubes = below[0]
            best = outcome(pods_for(cubes))
        return best

    def extended(self, switched: bool, owned: Holdings, ideal: Layout) -> Pods | None:
        """The least addition found that serves it, as simulated."""
        if not owned.pods:
            return ideal.cubes_per_pod
        serves = cache(lambda pods: bool(self._served(switched, pods, owned.pods)))
        covering = owned.covering(ideal.cubes_per_pod) or ()
        best = covering if serves(covering) else None
        for grow in owned.growths():
            most = sum(best) - 1 if best else 2 * sum(covering)
            found = fewest(partial(lambda grow, n: serves(grow(n)), grow), sum(owned.cubes), most)
            best = best if found is None else grow(found)
        return best

    def _arrangements(self) -> Iterator[Callable[[int], Pods]]:
        """A job takes the first pod with room, so a small pod in front keeps the others whole."""
        full = self.chip.max_cubes
        yield partial(full_pods, pod_cubes=full)
        yield lambda cubes: full_pods(cubes, full)[::-1]
        if full / 2 < self.widest < full:
            yield lambda cubes: full_pods(cubes, self.widest)[::-1]

    def _served(
        self, switched: bool, pods: Pods, owned: Sequence[Pod] = ()
    ) -> tuple[Layout, float] | None:
        service, layout = self.service, Layout(pods, 1)
        fleet = fleet_of([(self.chip, layout)])
        scenario = Scenario(fleet, service.trace, None, replace(service.reliability, trace=None))
        setup = Setup(
            switched, service.queue, spares=tuple(pod.spares for pod in owned if switched)
        )
        policy = checked(Study(scenario, setup, service.runs)).policy
        series = Series(scenario, policy, service.runs, service.seed, log_jobs=True)
        ledgers = next(run_all([series], self.workers, silent))
        waits = [ledger.log.waits for ledger in ledgers if ledger.log]
        in_time = [sum(wait <= service.max_wait for wait in run) for run in waits]
        jobs = len(service.trace.orders)
        share = sum(in_time) / (jobs * service.runs)
        layout = replace(layout, probability=share)
        if scenario.is_random:
            interval = _interval(in_time, jobs)
            layout = replace(layout, basis=Basis.SAMPLED, interval=interval, samples=service.runs)
        # Where the runs are too few ever to show the share, no job of them may be late.
        is_served = layout.ends[0] >= service.share or share == 1
        if not is_served or any(ledger.counts["jobs_turned_away"] for ledger in ledgers):
            return None
        return layout, percentile(sorted(chain(*waits[: series.distinct_runs])), service.share)


def _interval(in_time: list[int], jobs: int) -> tuple[float, float]:
    """The wider of two: runs that happen to agree must not pass for certainty."""
    mean, margin = estimate([count / jobs for count in in_time])
    low, high = wilson_interval(sum(in_time), jobs * len(in_time))
    return max(0, min(low, mean - (margin or 0))), min(1, max(high, mean + (margin or 0)))


def _assumptions(service: ServiceLevel, most: int) -> Iterator[str]:
    yield (
        f"Of {counted(len(service.trace.orders), 'job')}, {given_share_text(service.share)} or "
        f"more wait at most {duration_text(service.max_wait)} in all, and every one fits the fleet."
    )
    if service.trace.reading:
        yield service.trace.reading
    yield (
        f"The queue is {service.queue.label}{' backfill' * (service.queue is Queue.EASY)}, with no "
        "preemption and no reserved spares. `simulate` shows what other choices change."
    )
    yield reliability_sentence(service.reliability)
    yield from fit_sentences(service.reliability)
    yield from static_assumptions(service.trace.orders.requests)
    if service.reliability.lifetimes:
        yield (
            f"The share is sampled in {counted(service.runs, 'run')}, with seed {service.seed}. "
            "The cubes are bought on the lower end of its 95% interval, or else where no job "
            "was late."
        )
    yield (
        f"Equal pods with a remainder are tried, up to {counted(most, 'cube')}. `at least` is the "
        "largest job, and `chips asked` is the mean of the trace's useful work."
    )
