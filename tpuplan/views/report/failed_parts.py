"""Failures as a person wants them: with the host's name, the note, and a link to the part."""

from collections import defaultdict

from tpuplan.model.fleet import Cube, Failure, Fleet, Part, Pod
from tpuplan.results.report import Report
from tpuplan.text.names import natural
from tpuplan.text.words import listed
from tpuplan.topology.cube import CUBE_HOSTS, host_mask
from tpuplan.views.report.rows import ConcernRow, Line, link_to


def host_names(cube: Cube) -> tuple[str, ...]:
    """In the order of the chips. For a managed cube's nodes, that order is made up."""
    return cube.hosts or (cube.partitions.nodes if cube.partitions else ())


def hosts_in(chips: int) -> list[int]:
    return [number for number in range(1, CUBE_HOSTS + 1) if host_mask(number) & chips]


def host_of(pod: Pod, failure: Failure) -> str:
    """The name of the one host that a failure is in, if it has one."""
    cube, numbers = pod.cube(failure.cube or ""), hosts_in(failure.chips)
    if not cube or len(numbers) != 1:
        return ""
    if cube.partitions and failure.part is Part.PARTITION:
        return "".join(cube.partitions.nodes_in(failure.chips))
    return cube.hosts[numbers[0] - 1] if cube.hosts else ""


def cause_lines(fleet: Fleet) -> dict[str, Line]:
    """By the words in which placement gives a failure as a cause."""
    lines = {}
    for pod in fleet.pods:
        for failure in pod.failures:
            said, host, note = _as_cause(failure), host_of(pod, failure), failure.note
            text = said + (f" ({host})" if host else "") + (f": {note}" if note else "")
            lines[said] = Line(text, _link(failure))
    return lines


def failure_rows(report: Report) -> list[ConcernRow]:
    """Those that keep a slice from running come first."""
    victims, rows = defaultdict(list), []
    for name, trouble in report.troubles.items():
        for cause in trouble.causes:
            victims[cause].append((trouble.condition.runs, f"{name} ({trouble.condition})"))
    for pod in report.fleet.pods:
        out = {switch for name, switch in report.plan.switches_out if name == pod.name}
        failures = (f for f in pod.failures if f.switch not in out or f.note != "maintenance")
        for failure in sorted(failures, key=lambda failure: natural(failure.address)):
            hit = sorted(victims[_as_cause(failure)])
            lines = [Line(failure.note)] if failure.note else []
            lines += [Line(f"affects {listed(w for _, w in hit)}", is_aside=True)] if hit else []
            title = f"{failure.part} {failure.address}"
            row = ConcernRow(title, _link(failure), host_of(pod, failure), lines)
            rows.append((all(runs for runs, _ in hit), row))
    return [row for _, row in sorted(rows, key=lambda pair: pair[0])]


def _as_cause(failure: Failure) -> str:
    return f"{failure.part} {failure.address} {'is down' if failure.switch else 'failed'}"


def _link(failure: Failure) -> str:
    return link_to(pod=failure.pod, cube=failure.cube, switch=failure.switch)
