"""The line of totals at the top of the report."""

from collections import Counter

from tpuplan.results.report import Report
from tpuplan.results.usage import Use
from tpuplan.text.words import counted
from tpuplan.topology.cube import CUBE_CHIPS


def totals(report: Report) -> list[str]:
    slices = report.status.slices
    running = [placed for placed in slices if report.condition_of(placed.name).runs]
    in_use = sum(placed.shape.chips for placed in running)
    uses = Counter(cube.use for pod in report.status.pods for cube in pod.cubes)
    lacking = sum(placed.shape.chips for placed in slices) - in_use
    stalled = counted(len(slices) - len(running), "slice")
    return [
        counted(len(report.fleet.pods), "pod"),
        f"{counted(len(running), 'slice')} on {in_use:,} of {CUBE_CHIPS * uses.total():,} chips",
        *([f"{stalled} ({counted(lacking, 'chip')}) cannot run"] if lacking else []),
        f"{counted(uses[Use.FREE], 'cube')} free and {uses[Use.SPARE]:,} spare",
    ]
