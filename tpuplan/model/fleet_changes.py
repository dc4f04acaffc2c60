"""What a refresh changed in a fleet, in words."""

from collections.abc import Iterator

from tpuplan.model.fleet import Fleet, Pod
from tpuplan.text.words import counted


def fleet_changes(before: Fleet, after: Fleet) -> Iterator[str]:
    for pod in after.pods:
        if old := before.pod(pod.name):
            yield from _cubes(old, pod)
            yield from _failures(old, pod)
            yield from _slices(old, pod)
        else:
            yield f"pod {pod.name} is new, with {counted(len(pod.cubes), 'cube')}"


def _cubes(old: Pod, new: Pod) -> Iterator[str]:
    for cube in new.cubes:
        was = old.cube(cube.name)
        if not was or was.state is not cube.state:
            yield f"cube {new.name}/{cube.name} is {'' if was else 'new, and '}{cube.state}"


def _failures(old: Pod, new: Pod) -> Iterator[str]:
    was, now = ({f"{f.part} {f.address}": f.note for f in pod.failures} for pod in (old, new))
    for part, note in now.items():
        if part not in was:
            yield f"{part} failed" + (f": {note}" if note else "")
    yield from (f"{part} is mended" for part in was if part not in now)


def _slices(old: Pod, new: Pod) -> Iterator[str]:
    for name, report in new.reported.items():
        was = old.reported.get(name)
        if not was or (was.uid, was.state) != (report.uid, report.state):
            yield f"Slice {name} is {report.state_text}"
    yield from (f"Slice {name} is gone" for name in old.reported if name not in new.reported)
