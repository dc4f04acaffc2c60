"""All that a program can depend on, as flat names: the command line, JSON, CSV and the API."""

import inspect
import json
import re
from hashlib import sha256
from pathlib import Path

import click

import tpuplan
from tests.nodes import cluster, save
from tests.support import ROOT, run, write
from tpuplan.cli.main import COMMANDS, cli

GOODPUT = (
    "goodput fleet.yaml --slice-chips 64 --requests requests.yaml --samples 5 --arrivals "
    "arrivals.csv --checkpoint-time 5m"
)
SIZE = "size requests.yaml --fleet fleet.yaml --chip-price 1 --kwh-price 1"
SIMULATE = (
    "simulate fleet.yaml --jobs jobs.csv --fault-trace faults.json --days 3 --runs 2 --workers 1"
)
# Run in a copy of the samples, with `v1-incident` as `incident`.
RUNS = [
    "allocate fleet.yaml requests.yaml --fail east/c1",
    "verify fleet.yaml plan",
    "validate --fleet fleet.yaml fleet.yaml requests.yaml plan transformer.yaml",
    "status fleet.yaml plan",
    "analyze --plan plan --slice best",
    "shapes --chips 128 --workload transformer.yaml",
    GOODPUT,
    SIZE,
    SIMULATE,
    "stragglers --workers 4 --times times.csv",
    "import csv racks.csv",
    "export sonic fleet.yaml plan --out live",
    "drift fleet.yaml plan live",
    "cabling fleet.yaml",
    "report fleet.yaml plan --out report.html",
    "init new",
    "allocate incident/fleet.yaml --out incident/plan --dry-run",
    "allocate incident/fleet.yaml --out incident/plan --release best --no-restarts",
    "allocate fleet.yaml --slice a=4x4x4 --slice b=4x4x8 --fresh --effort 0 --check",
    "allocate fleet.yaml requests.yaml --dry-run",
    "status incident/fleet.yaml incident/plan",
    "status incident/fleet.yaml plan",
    "verify incident/fleet.yaml plan",
    "validate --strict incident",
    "analyze 4x4x8 --wiring twisted --fail z00",
    "shapes --chips 128 --workload recommender.yaml",
    "goodput --slice-chips 128 --link-availability 0.999",
    "import kubernetes nodes.json",
    "export polatis incident/fleet.yaml incident/plan --out incident/live",
    "drift fleet.yaml plan incident/live",
    "schema fleet",
]
SHEETS = [GOODPUT, SIZE, SIMULATE, "cabling fleet.yaml"]
# What these targets write is read by other systems, so its bytes stay. Scripts may be reworded.
EXPORTS = ["sonic", "polatis", "hosts --slice best --slice scratch"]


def keys(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")


def command_line():
    for name in COMMANDS:
        parameters = cli.get_command(None, name).params
        for parameter in parameters:
            yield from (f"flag {name} {flag}" for flag in parameter.opts if flag.startswith("--"))
            if isinstance(parameter.type, click.Choice):
                yield from (f"choice {name} {choice}" for choice in parameter.type.choices)
            if isinstance(parameter, click.Option) and parameter.multiple:
                yield f"repeats {name} {parameter.opts[0]}"


def outputs():
    save(cluster("p1"))
    for number, line in enumerate(RUNS):
        ran, command = run(line, "--format json"), line.split()[0]
        yield f"exit {command} {ran.exit_code}"
        yield f"run {number} exits {ran.exit_code}"
        if command != "schema":
            yield from keys(json.loads(ran.stdout), f"json {command} ")
    for line in SHEETS:
        header = run(line, "--format csv").stdout.splitlines()[0]
        yield from (f"csv {line.split()[0]} {column}" for column in header.split(","))


def exports():
    for target in EXPORTS:
        kind, _, flags = target.partition(" ")
        run("export", kind, "incident/fleet.yaml incident/plan --out", kind, flags)
        files = sorted(p for p in Path(kind).rglob("*.*") if p.is_file() and p.suffix != ".sh")
        files = [path for path in files if ".tpuplan" not in path.parts]
        content = repr([(path.as_posix(), path.read_bytes()) for path in files])
        yield f"export {kind} {len(files)} files {sha256(content.encode()).hexdigest()[:16]}"


def attributes(value, path, documented):
    """The documented fields of a value, and of the values in them."""
    for name in documented.get(path, "").split():
        if hasattr(value, name):
            yield f"field {path}.{name}"
            item = getattr(value, name)
            first = item[0] if type(item) in (tuple, list) and item else item
            yield from attributes(first, f"{path}.{name}", documented)


DOCUMENTED = {
    "Options": "effort fresh prune release heal preempt max_moves",
    "Allocation": "plan changed changes restarts released notes",
    "Allocation.changes": "pod switch remove add",
    "Allocation.changes.add": "north south slice",
    "Allocation.restarts": "name cause",
    "Allocation.notes": "code message",
    "Plan": "slices unplaced solver programs digest",
    "Plan.unplaced": "name reason",
    "Plan.solver": "status bound gap",
    "Plan.slices": "name pod shape wiring twist cubes origin state request",
    "Plan.slices.twist": "xy xz yz",
    "Plan.slices.request": "name shape wiring priority resilient count generation pods cubes "
    "origin",
    "Fleet": "pods",
    "Fleet.pods": "name generation cubes failures",
    "Verdict": "ok problems",
    "Verdict.problems": "code message severity file line column",
    "TpuplanError": "problems",
    "Analysis": "network others notes",
    "Analysis.network": "diameter mean_hops twist bisection all_to_all",
    "Analysis.network.bisection": "links lower_bound exact gb_per_s side",
    "Analysis.network.all_to_all": "link_load lower_bound exact gb_per_s_per_chip",
    "Goodput": "rows assumptions",
    "Goodput.rows": "chips host_availability ocs static spare_cubes cubes_for_one_more",
    "Goodput.rows.ocs": "goodput expected slices availability",
}


def signatures():
    for name in tpuplan.__all__:
        yield f"api {name}"
        if inspect.isfunction(function := getattr(tpuplan, name)):
            for place, parameter in enumerate(inspect.signature(function).parameters.values()):
                yield f"api {name} {parameter.name}"
                if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
                    yield f"api {name} {parameter.name} at {place}"


def python_api():
    yield from signatures()
    fleet, plan = tpuplan.load_fleet("fleet.yaml"), tpuplan.load_plan("plan")
    asked = tpuplan.load_requests(write("one.yaml", ONE_REQUEST))
    values = [
        tpuplan.Options(),
        tpuplan.allocate(fleet, asked, previous=plan, options=tpuplan.Options(preempt=True)),
        plan,
        fleet,
        tpuplan.verify(fleet, plan),
        tpuplan.TpuplanError([]),
        tpuplan.analyze("4x4x4"),
        tpuplan.goodput(slice_chips=[64]),
    ]
    for value in values:
        yield from attributes(value, type(value).__name__, DOCUMENTED)


ONE_REQUEST = "format: tpuplan/requests/v1\nslices: [{name: n, shape: 4x4x16, priority: 9}]\n"


def problem_codes():
    page = (ROOT / "docs/problems.md").read_text(encoding="utf-8")
    yield from (f"code {code}" for code in re.findall(r"(?m)^\| `([a-z-]+)`", page))


def surface():
    for part in (command_line, python_api, exports, outputs, problem_codes):
        yield from part()
