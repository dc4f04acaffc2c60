"""The cubes that a request's `cubes` names."""

from tpuplan.model.address import find_cube, find_pod
from tpuplan.model.fleet import Cube, Fleet, Pod
from tpuplan.model.request import Request
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import listed, quoted


def pinned_cubes(fleet: Fleet, request: Request) -> list[tuple[Pod, list[Cube]]]:
    """The pod and cubes of each member."""
    size = request.shape.cubes
    members = [
        _locate(fleet, request, request.cubes[start : start + size])
        for start in range(0, len(request.cubes), size)
    ]
    if len({pod.gang_domain for pod, _ in members}) > 1:
        raise BadValue("bad-pin", "a gang's cubes must all be of one generation, in one zone")
    return members


def _locate(fleet: Fleet, request: Request, names: tuple[str, ...]) -> tuple[Pod, list[Cube]]:
    stated = {find_pod(fleet, name.split("/")[0]).name for name in names if "/" in name}
    if len(stated) > 1:
        raise BadValue("bad-pin", f"a slice lies in one pod, not in {listed(sorted(stated))}")
    bare = [name.split("/")[-1] for name in names]
    pods = [find_pod(fleet, name) for name in stated or request.pods] or list(fleet.pods)
    if len(pods) > 1:
        pods = [pod for pod in pods if all(map(pod.cube, bare))]
    if len(pods) > 1:
        pods = [pod for pod in pods if request.generation in (None, pod.generation.name)] or pods
    if len(pods) != 1:
        found = f"are in {listed(pod.name for pod in pods)}" if pods else "are not all in one pod"
        raise BadValue(
            "bad-pin", f"the cubes {listed(map(quoted, bare))} {found}; name one with `pods`"
        )
    return pods[0], [find_cube(pods[0], name) for name in bare]
