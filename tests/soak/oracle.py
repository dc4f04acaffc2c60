"""Which jobs run, and whether each cut had a cause. It hears of cuts from the servers alone."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tests.soak.checkout import Checkout, Spot
from tpuplan.topology.cube import host_mask


class Cut(NamedTuple):
    """A lit circuit went out."""

    circuit: tuple
    was_called_dark: bool


class Deleted(NamedTuple):
    """A Slice was, which GKE had not called failed."""

    name: str


class Hook(NamedTuple):
    name: str
    pod: str
    is_done: bool  # or else it failed, or hangs


@dataclass
class Run:
    """One `apply` or `sync`, and what the servers and the hook saw of it, in order."""

    checkout: Checkout
    state: str
    is_sync: bool = False
    take_over: tuple = ()
    force: bool = False
    events: list = field(default_factory=list)
    written: set = field(default_factory=set)  # pods


@dataclass
class Job:
    spot: Spot
    request: object
    circuits: set
    placed_by: set  # the versions that put this very slice here
    state: str  # the one that has seen it
    is_up: bool = True  # a reboot leaves nothing to checkpoint, but is no cause for more cuts
    hook: Hook | None = None

    def uses(self, part):
        pod, piece, *rest = part.split("/")
        if pod != self.spot.pod:
            return False
        if piece not in self.spot.cubes:
            return not rest and any(circuit[1] == piece for circuit in self.circuits)
        if not rest or rest[0].startswith("h"):
            return not rest or bool(self.spot.mask & host_mask(int(rest[0][1:])))
        end = 2 if rest[0].endswith("+") else 3
        return any(c[1] == rest[0][:3] and f"c{c[end]}" == piece for c in self.circuits)

    def dies_of(self, part):
        is_optical = part[-1] in "+-" or part.split("/")[1][0] in "xyz"
        return self.uses(part) and not (is_optical and self.request.resilient)


class Oracle:
    def __init__(self, tally):
        self.jobs, self.tally = {}, tally  # by Spot
        self.applied = {}  # by pod: what it was last given, and the versions that gave it that

    def judge(self, run):
        for event in run.events:
            for job in list(self.jobs.values()):
                match event:
                    case Hook(name, pod) if (name, pod) == job.spot[:2]:
                        self._hooked(run, job, event)
                    case Cut(circuit) if circuit in job.circuits:
                        self._cut(run, job, event)
                    case Deleted(name) if name == job.spot.name and job.spot.pod.startswith(
                        "block"
                    ):
                        self.stop(run, job, "its Slice was deleted")

    def start(self, run, spot):
        """A job starts wherever a slice is called ready, and so ends any other on those chips."""
        for job in list(self.jobs.values()):
            if job.spot != spot and job.spot.overlaps(spot):
                self.stop(run, job, f"{spot.name} was called ready on its chips")
        checkout, before = run.checkout, self.jobs.get(spot)
        placed_by = {checkout.since(lambda version: spot in version.slices)}
        self.jobs[spot] = Job(
            spot,
            checkout.latest.slices[spot].request,
            checkout.latest.circuits_of(spot.name),
            placed_by | (before.placed_by if before else set()),
            run.state,
        )
        return before is None

    def note_applied(self, run, pod, is_changed):
        given = run.checkout.latest.of_pod(pod)
        version = run.checkout.since(lambda earlier: earlier.of_pod(pod) == given)
        if pod in self.applied and self.applied[pod][0] == given:
            self.applied[pod][1].add(version)
        elif is_changed:
            self.applied[pod] = given, {version}

    def darken(self, circuits):
        for job in self.jobs.values():
            job.is_up &= not job.circuits & circuits

    def stop(self, run, job, how):
        cause = self._cause(run, job, lambda version: job.spot not in version.slices)
        assert cause, f"{job.spot} was running, and {how} with no permit's cause"
        is_unknown = job.spot.pod in run.take_over and job.state != run.state
        if job.is_up and not is_unknown:
            assert job.hook, f"{job.spot} was running, and {how} before its hook"
            is_clear = job.hook.is_done or self._has_failed(run, job)
            assert is_clear, f"{job.spot} was healthy, and {how} though its hook failed"
        self.tally[f"stops by {cause}"] += 1
        del self.jobs[job.spot]

    def _hooked(self, run, job, hook):
        if not (job.hook and job.hook.is_done):
            job.hook = hook
        self.tally["hooks" if hook.is_done else "failed hooks"] += 1
        is_inside_a_cube = not job.circuits and not job.spot.pod.startswith("block")
        is_leaving = self._cause(run, job, lambda version: job.spot not in version.slices)
        if is_inside_a_cube and is_leaving and (hook.is_done or self._has_failed(run, job)):
            self.stop(run, job, "its hook ended it")  # no server sees such a slice stop

    def _cut(self, run, job, cut):
        circuit, plan = cut.circuit, run.checkout.latest
        if cut.was_called_dark:
            self.tally["circuits called dark"] += 1
            job.is_up = False
            if self._cause(run, job, lambda version: job.spot not in version.slices):
                self.stop(run, job, f"{circuit} was cut")  # or its circuits are taken for another's
        elif job.spot in plan.slices and circuit not in plan.circuits:
            cause = self._cause(run, job, lambda version: circuit not in version.circuits)
            assert cause, f"{job.spot} was running, and lost {circuit} with no permit's cause"
            job.circuits.discard(circuit)
        else:
            assert circuit not in plan.circuits_of(job.spot.name) or job.spot not in plan.slices, (
                f"{job.spot} was running, and lost {circuit}, which was lit and is wanted"
            )
            self.stop(run, job, f"{circuit} was cut")

    def _cause(self, run, job, takes_it):
        pod, checkout = job.spot.pod, run.checkout
        if run.is_sync and pod in checkout.alarms:
            return None
        _, last_applied = self.applied.get(pod, (None, {checkout.latest.id}))
        is_fast_forward = any(version.id in last_applied for version in checkout.chain)
        if is_fast_forward and any(map(takes_it, self._since_placed(run, job))):
            return "plan"
        is_protected = job.request.protected and job.state == run.state and not run.force
        if pod in run.take_over and takes_it(checkout.latest) and not is_protected:
            return "take-over"
        return None

    def _since_placed(self, run, job):
        chain = run.checkout.chain
        places = [at for at, version in enumerate(chain) if version.id in job.placed_by]
        if job.state != run.state:  # a new state takes the same circuits for the same slice
            places += [at for at, version in enumerate(chain) if job.spot in version.slices]
        return chain[places[0] + 1 :] if places else ()

    def _has_failed(self, run, job):
        endings = [v for v in self._since_placed(run, job) if job.spot not in v.slices]
        failed = run.checkout.failed.union(*(version.failed for version in endings))
        return any(map(job.dies_of, failed))
