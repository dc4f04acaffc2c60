"""Repairs and advice after a mass failure: 200 dead hosts in 25 full pods."""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random

from benchmarks.harness import Bench, Row
from benchmarks.inputs import busy_fleet

_FLAGS = (), ("--no-salvage",), ("--max-moves", 20), ("--preempt",)


def rows(bench: Bench) -> Iterator[Row]:
    fleet, requests = busy_fleet(bench.folder / "mass", 25)
    sound, plan = fleet.read_text().partition("failures:")[0], fleet.with_name("plan")
    fleet.write_text(sound)
    bench.run("allocate", fleet, requests, "--out", plan, repeats=1)
    hosts = [f"p{p}/c{c}/h{h}" for p in range(25) for c in range(1, 65) for h in range(1, 17)]
    dead = (f"  - {{host: {host}}}\n" for host in Random(0).sample(hosts, 200))
    fleet.write_text(f"{sound}failures:\n{''.join(dead)}")
    for flags in _FLAGS:
        words = "allocate", fleet, "--out", plan, "--dry-run", "--format", "json", *flags
        run = bench.run(*words, repeats=3)
        repairs = json.loads(run.stdout)["repairs"]
        case = (
            f"the same, `{' '.join(map(str, flags))}`"
            if flags
            else "200 dead hosts in 25 full pods"
        )
        outcome = f"{repairs['repaired']} repaired, {repairs['broken']} broken"
        row = bench.row(case, run, 15)
        yield row._replace(measured=f"{row.measured}; {outcome}")
    yield from _advice(bench, fleet, plan)


def _advice(bench: Bench, fleet: Path, plan: Path) -> Iterator[Row]:
    yield bench.row(
        "`status` of that fleet, before its repair", bench.run("status", fleet, plan), 5
    )
    bench.run("allocate", fleet, "--out", plan, repeats=1)
    run = bench.run("status", fleet, plan, "--format", "json")
    row, found = bench.row("the same, after it", run, 5), json.loads(run.stdout)
    yield row._replace(measured=f"{row.measured}; {len(found['advice'])} ways out")
    run = bench.run("allocate", fleet, "--out", plan)
    yield bench.row("`allocate` again, with those ways out", run, 5)
