"""All that a program can depend on: flags, JSON keys and the exported API, as flat names."""

import inspect
import json

import tpuplan
from tests.support import run
from tpuplan.cli.main import COMMANDS, cli

# Run in a copy of the samples.
RUNS = [
    "allocate fleet.yaml requests.yaml --fail east/c1",
    "verify fleet.yaml plan",
    "validate --fleet fleet.yaml .",
    "status fleet.yaml plan",
    "analyze --plan plan --slice best",
    "shapes --chips 128 --workload transformer.yaml",
    "goodput fleet.yaml --slice-chips 64 --requests requests.yaml --samples 5 --arrivals "
    "arrivals.csv --checkpoint-time 5m",
    "size requests.yaml --fleet fleet.yaml --chip-price 1 --kwh-price 1",
    "simulate fleet.yaml --jobs jobs.csv --fault-trace faults.json --days 3 --runs 2 --workers 1",
    "stragglers --workers 4 --times times.csv",
    "import csv racks.csv",
    "export sonic fleet.yaml plan --out live",
    "drift fleet.yaml plan live",
    "cabling fleet.yaml",
    "report fleet.yaml plan --out report.html",
    "init new",
]


def keys(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")


def surface():
    for name in COMMANDS:
        for parameter in cli.get_command(None, name).params:
            yield from (f"flag {name} {flag}" for flag in parameter.opts if flag.startswith("--"))
    for line in RUNS:
        ran, command = run(line, "--format json"), line.split()[0]
        yield f"exit {command} {ran.exit_code}"
        yield from keys(json.loads(ran.stdout), f"json {command} ")
    for name in tpuplan.__all__:
        yield f"api {name}"
        if inspect.isfunction(function := getattr(tpuplan, name)):
            yield from (f"api {name} {p}" for p in inspect.signature(function).parameters)
