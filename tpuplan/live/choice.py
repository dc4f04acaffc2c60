"""The pods and switches that an `apply` is told to change, or to leave."""

from collections.abc import Iterable, Iterator, Sequence

from tpuplan.model.address import find_pod, parse_switch_address
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem, refusal, refusing
from tpuplan.results.applied import Applied
from tpuplan.text.bad_value import BadValue


def chosen_pods(fleet: Fleet, names: Sequence[str], *, take_over: bool) -> list[Pod]:
    if take_over and not names:
        raise refusal("usage", "--take-over needs --pod, so that it reaches only the pods you name")
    with refusing("--pod"):
        named = {find_pod(fleet, name).name for name in names}
    pods = [pod for pod in fleet.pods if pod.name in named or (not named and pod.is_controlled)]
    if not pods or not all(pod.is_controlled for pod in pods):
        which = next(
            (f"pod {pod.name} has no" for pod in pods if not pod.is_controlled), "no pod has"
        )
        message = f"{which} `control`; add it to the fleet, or rehearse with `tpuplan emulate`"
        raise refusal("no-control", message)
    return pods


def skipped_switches(fleet: Fleet, pods: Sequence[Pod], skip: Iterable[str]) -> dict[str, set[str]]:
    skipped: dict[str, set[str]] = {}
    with refusing("--skip"):
        for pod, switch in map(parse_switch_address, skip):
            if pod is None and len(pods) > 1:
                raise BadValue("bad-address", f"name its pod too, as in {pods[0].name}/{switch}")
            skipped.setdefault(find_pod(fleet, pod or pods[0].name).name, set()).add(switch)
    return skipped


def starts_in_windows(fleet: Fleet, plan: Plan, before: Applied, now: float) -> Iterator[Problem]:
    """The plan was made before the window, and would start a job on cubes that are out."""
    starting = {report.name for report in before.slices if report.starts}
    for window in (window for window in fleet.windows if window.start <= now < window.end):
        for placed in (s for s in plan.slices if s.name in starting and s.can_run):
            if any((placed.pod, cube) in window.cube_set for cube in placed.held):
                message = f"{placed.name} would start on {window.name}, whose window has begun"
                yield Problem(
                    "maintenance-late",
                    f"{message}; run `tpuplan allocate` first",
                    slice=placed.name,
                )
