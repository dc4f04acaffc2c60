"""Which pods may take a request at all, however empty they are."""

from enum import Enum

from tpuplan.model.fleet import Pod
from tpuplan.model.request import ClusterJob, Request
from tpuplan.model.tolerance import RESILIENT, tolerance_of
from tpuplan.text.names import fold
from tpuplan.topology.wiring import Wiring


class Exclusion(Enum):
    """Why a pod is ruled out, in words that follow its name."""

    NOT_LISTED = "not among the request's pods"
    GENERATION = "of another generation"
    ZONE = "in another zone"
    RESERVATION = "of another reservation"
    MANAGED = "managed by a system that cannot build it"
    NOT_SERVED = "takes no workloads of its cluster"
    NO_TWIST = "offers no twist"
    STRICT = "a switch is down, and the slice is not resilient"
    SWITCHES = "two or more switches are down"

    def said_of(self, pod: Pod) -> str:
        return pod.manager.limits if pod.manager and self is Exclusion.MANAGED else self.value


# The exclusions that come from where a request says that it may run.
BY_REQUEST = (Exclusion.NOT_LISTED, Exclusion.GENERATION, Exclusion.ZONE, Exclusion.RESERVATION)


def standing_exclusion(request: Request, pod: Pod) -> Exclusion | None:
    """What rules a pod out even when all of it works."""
    if request.pods and fold(pod.name) not in map(fold, request.pods):
        return Exclusion.NOT_LISTED
    if (job := request.workload) and not serves(pod, job):
        return Exclusion.NOT_SERVED
    if request.generation not in (None, pod.generation.name):
        return Exclusion.GENERATION
    if request.zone is not None and fold(request.zone) != fold(pod.zone or ""):
        return Exclusion.ZONE
    if request.reservation and fold(request.reservation) != fold(pod.reservation or ""):
        return Exclusion.RESERVATION
    if pod.manager and not pod.manager.can_build(
        request.shape, request.wiring, pod.generation.name
    ):
        return Exclusion.MANAGED
    if pod.manager and not (request.shape.is_whole_cubes or pod.has_partitions):
        return Exclusion.MANAGED
    if (
        request.wiring not in (Wiring.REGULAR, Wiring.MESH)
        and pod.generation.twist_offered is False
    ):
        return Exclusion.NO_TWIST
    return None


def serves(pod: Pod, job: ClusterJob) -> bool:
    return bool(pod.cluster and pod.cluster.workloads and pod.cluster.context == job.context)


def exclusion(request: Request, pod: Pod, switches_down: int) -> Exclusion | None:
    if standing := standing_exclusion(request, pod):
        return standing
    if not tolerance_of(request).takes_pod(switches_down):
        return Exclusion.STRICT if RESILIENT.takes_pod(switches_down) else Exclusion.SWITCHES
    return None
