"""Which pods may take a request at all, however empty they are."""

from enum import Enum

from tpuplan.model.fleet import Pod
from tpuplan.model.gke import can_express
from tpuplan.model.names import fold
from tpuplan.model.request import Request
from tpuplan.model.shape import Wiring


class Bar(Enum):
    """Why a pod is ruled out, in words that follow its name."""

    NOT_LISTED = "not among the request's pods"
    GENERATION = "of another generation"
    MANAGED = "managed by GKE, which builds only regular tpu7x tori of whole cubes"
    NO_TWIST = "offers no twist"
    STRICT = "a switch is down, and the slice is not resilient"
    SWITCHES = "two or more switches are down"


def standing_bar(request: Request, pod: Pod) -> Bar | None:
    """What rules a pod out even when all of it works."""
    if request.pods and fold(pod.name) not in map(fold, request.pods):
        return Bar.NOT_LISTED
    if request.generation not in (None, pod.generation.name):
        return Bar.GENERATION
    if pod.managed and not can_express(request.wiring, pod.generation.name):
        return Bar.MANAGED
    if request.wiring in (Wiring.TWISTED, Wiring.BEST) and pod.generation.twist_offered is False:
        return Bar.NO_TWIST
    return None


def switches_tolerated(request: Request) -> float:
    """How many of a pod's switches may be down when the slice is placed there."""
    return int(request.resilient) if request.shape.is_torus else float("inf")


def bar(request: Request, pod: Pod, switches_down: int) -> Bar | None:
    if standing := standing_bar(request, pod):
        return standing
    if switches_down > switches_tolerated(request):
        return Bar.STRICT if switches_down == 1 else Bar.SWITCHES
    return None
