"""What release 1.1 added to the surface, as found in a copy of the `v1-history` samples."""

import json
from pathlib import Path

import tpuplan
from tests.compatibility.surface import attributes, command_line, keys, problem_codes, signatures
from tests.support import run

PLAN = "fleet.yaml plan"
SIMULATE = "simulate fleet.yaml --jobs sacct.txt --no-faults --queue easy --days 9 --workers 1"
SIZE = "size --jobs sacct.txt --max-wait 9d --no-faults"
RUNS = [
    f"verify {PLAN} --routes routes",
    f"status {PLAN}",
    f"status {PLAN} --part east/c2/h1",
    f"status {PLAN} --slice moe",
    "log",
    "analyze 4x4x8 --wiring synthesized",
    "shapes --chips 64 --workload config.json --sequence-length 512 --batch-sequences 64",
    "shapes --chips 64 --workload experts.yaml",
    f"{SIMULATE} --per-job jobs.csv",
    f"{SIMULATE} --sweep spares=0,1",
    SIZE,
    f"{SIZE} --sweep pue=1,2",
    "import slurm sinfo.txt --out named.yaml",
    "allocate fleet.yaml --fail east/c5 --dry-run",
    "allocate fleet.yaml --release rl --queue --salvage",
    "rollback fleet.yaml --dry-run",
    "mark fleet.yaml ok east/c3 --plan plan",
]
LIVE_RUNS = [
    "sync rehearsal.yaml --yes",
    "mark rehearsal.yaml failed east/c2",
    "allocate rehearsal.yaml",
    "drift rehearsal.yaml plan",
    "apply rehearsal.yaml plan --yes",
    "adopt rehearsal.yaml",
]
SHEETS = [SIMULATE, f"{SIMULATE} --sweep spares=0,1", SIZE, f"{SIZE} --sweep pue=1,2"]
DOCUMENTED = {
    "Options": "no_restarts queue replace max_stops force strict salvage",
    "Allocation": "stops events blocked_drains repairs plan",
    "Allocation.stops": "name priority cause owner",
    "Allocation.events": "slice event cause",
    "Allocation.blocked_drains": "cube slice reason",
    "Allocation.plan": "still_unplaced",
    "Allocation.plan.still_unplaced": "name reason request",
    "Log": "entries problems",
    "Log.entries": "serial time user message events data",
    "Status": "pods slices waiting blocked_drains fits",
    "PartStatus": "safe_to_remove slices",
    "PartStatus.slices": "name effect",
    "Ranking": "parameters seconds_at_peak candidates",
    "Ranking.candidates": "network offer step refusal own_step own_refusal",
    "Ranking.candidates.step": "total seconds hbm_gib split axes flags",
}


def outputs(lines):
    for line in lines:
        ran = run(line, "--format json")
        yield f"run {line} exits {ran.exit_code}"
        yield from keys(json.loads(ran.stdout), f"json {line.split()[0]} ")


def values():
    fleet, plan = tpuplan.load_fleet("fleet.yaml"), tpuplan.load_plan("plan")
    options = tpuplan.Options(release=("rl",))
    yield from (options, tpuplan.allocate(fleet, previous=plan, options=options))
    yield from (tpuplan.allocate(fleet, previous=plan), tpuplan.log("plan"))
    yield from (tpuplan.status(fleet, plan), tpuplan.part_status(fleet, plan, "east/c2"))
    yield tpuplan.shapes(64, workload="config.json", sequence_length=512, batch_sequences=64)


def later_surface():
    for part in (command_line, signatures, problem_codes):
        yield from part()
    for value in list(values()):
        yield from attributes(value, type(value).__name__, DOCUMENTED)
    for line in SHEETS:
        header = run(line, "--format csv").stdout.splitlines()[0]
        yield from (f"csv {line.split()[0]} {column}" for column in header.split(","))
    yield from outputs(RUNS)
    header = Path("jobs.csv").read_text().splitlines()[0]
    yield from (f"csv per-job {column}" for column in header.split(","))
    with tpuplan.emulate("fleet.yaml", write_fleet="rehearsal.yaml"):
        copy = Path("rehearsal.yaml")  # as 1.1 wrote it, so that it may change the sample's plan
        copy.write_text(copy.read_text().replace("rehearsal: true\n", ""))
        yield from outputs(LIVE_RUNS)
