"""The report: one HTML page that needs no network.

What needs a person is plain HTML, so that a viewer that runs no script still shows it. The scripts
draw the rest from embedded data.
"""

from collections import Counter
from importlib.resources import files

from jinja2 import Environment

from tpuplan.results.report import Report
from tpuplan.results.usage import Use
from tpuplan.text.words import counted, printable
from tpuplan.topology.cube import CUBE_CHIPS
from tpuplan.views.allocation import figures_note
from tpuplan.views.report.concerns import concerns
from tpuplan.views.report.page_data import page_data
from tpuplan.views.report.timeline import timeline_data

_STYLES = ("base", "concerns", "maps", "wiring")
# They share one scope. The last starts the page.
_SCRIPTS = (
    *("dom", "fleet", "address", "overview", "pod_map", "switch_table", "slice_table"),
    *("history", "wiring", "cube_detail", "slice_detail", "search", "navigation"),
)


def report_html(report: Report) -> str:
    environment = Environment(
        autoescape=True, keep_trailing_newline=True, trim_blocks=True, finalize=_shown
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string(_text("page.html")).render(
        style="".join(_text(f"styles/{name}.css") for name in _STYLES),
        script="".join(_text(f"scripts/{name}.js") for name in _SCRIPTS),
        totals=totals(report),
        concerns=concerns(report),
        timeline=timeline_data(report.status),
        figures_note=figures_note(report.figures),
        data=page_data(report),
    )


def _text(path: str) -> str:
    return (files(__name__) / path).read_text("utf-8")


def _shown(value: object) -> object:
    """A user's text may hold marks that reverse the text around it, or that UTF-8 lacks."""
    is_text = isinstance(value, str) and not hasattr(value, "__html__")
    return printable(str(value)) if is_text else value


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
