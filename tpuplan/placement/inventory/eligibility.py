"""Which pods may take a request at all, however empty they are."""

from enum import Enum

from tpuplan.integrations.gke.rules import can_express
from tpuplan.model.fleet import Pod
from tpuplan.model.request import Request
from tpuplan.text.names import fold
from tpuplan.topology.shape import Wiring


class Exclusion(Enum):
    """Why a pod is ruled out, in words that follow its name."""

    NOT_LISTED = "not among the request's pods"
    GENERATION = "of another generation"
    MANAGED = "managed by GKE, which builds only regular tpu7x tori of whole cubes"
    NO_TWIST = "offers no twist"
    STRICT = "a switch is down, and the slice is not resilient"
    SWITCHES = "two or more switches are down"


def standing_exclusion(request: Request, pod: Pod) -> Exclusion | None:
    """What rules a pod out even when all of it works."""
    if request.pods and fold(pod.name) not in map(fold, request.pods):
        return Exclusion.NOT_LISTED
    if request.generation not in (None, pod.generation.name):
        return Exclusion.GENERATION
    if pod.managed and not can_express(request.wiring, pod.generation.name):
        return Exclusion.MANAGED
    if request.wiring in (Wiring.TWISTED, Wiring.BEST) and pod.generation.twist_offered is False:
        return Exclusion.NO_TWIST
    return None


def switches_tolerated(request: Request) -> float:
    """How many of a pod's switches may be down when the slice is placed there."""
    return int(request.resilient) if request.shape.is_torus else float("inf")


def exclusion(request: Request, pod: Pod, switches_down: int) -> Exclusion | None:
    if standing := standing_exclusion(request, pod):
        return standing
    if switches_down > switches_tolerated(request):
        return Exclusion.STRICT if switches_down == 1 else Exclusion.SWITCHES
    return None
