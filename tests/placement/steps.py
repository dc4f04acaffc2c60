"""What the manual says of a fleet, a plan and one step between two plans. See world.py."""

import json
from collections import namedtuple
from copy import deepcopy
from functools import cached_property, lru_cache
from itertools import product
from pathlib import Path

import yaml

from tests.clock import at, plan_work
from tests.model_switch import fibre_pairs, port_of
from tests.support import by_name, snapshot, write_fleet

CHIPS = frozenset(product(range(4), repeat=3))
Failure = namedtuple(
    "Failure", "text pod cube chips switch side", defaults=(None, frozenset(), None, None)
)


def gang_of(name):
    return name.split("/")[0]


def is_torus(placed):
    return placed["wiring"] != "mesh"


def is_resilient(placed):
    return placed["request"].get("resilient", True)


def priority(placed):
    return placed["request"]["priority"]


def is_protected(placed):
    return placed["request"].get("protected", False)


def is_ad_hoc(placed):
    return placed["request"].get("ad_hoc", False)


def spot(placed):
    return placed["pod"], placed["cubes"], placed.get("origin"), placed["shape"], placed["wiring"]


def request_of(entry):
    """A running or waiting entry of the plan, as a requests file would have it."""
    terms = {key: value for key, value in entry["request"].items() if key != "ad_hoc"}
    form = {"name": gang_of(entry["name"]), "shape": entry["shape"], "wiring": entry["wiring"]}
    return form | terms


def held(placed):
    return set(placed["cubes"]) - {None}


def chips_of(placed):
    """What a slice has of each of its cubes."""
    if is_torus(placed) or not held(placed):
        return CHIPS
    axes = zip(placed["origin"], map(int, placed["shape"].split("x")), strict=True)
    return set(product(*(range(start, start + length) for start, length in axes)))


class Site:
    """The fleet file, and what the manual says that it means for a slice."""

    def __init__(self, *pods):
        self.pods = by_name(pods)
        self.failures, self.work, self.hour = [], [], 0

    def write(self):
        write_fleet(*self.pods.values(), failed=[failure.text for failure in self.failures])
        if self.work:
            plan_work(*self.work)

    def domain(self, placed):
        return self.pods[placed["pod"]]["generation"], self.pods[placed["pod"]]["zone"]

    def cubes_in(self, home, *states):
        return {c["name"] for c in self.pods[home]["cubes"] if c.get("state", "ready") in states}

    def dead_cubes(self, home, chips=CHIPS):
        return {f.cube for f in self.failures if f.pod == home and f.chips & chips}

    def weak_cubes(self, home):
        return {f.cube for f in self.failures if f.pod == home and f.side}

    def switches_down(self, home):
        return {f.switch for f in self.failures if f.pod == home and not f.cube}

    def port(self, home, cube, switch, side):
        """Where a fibre lands, or None if it or its switch has failed."""
        dark = {(None, switch, None), (cube, switch, side)}
        if any(f.pod == home and (f.cube, f.switch, f.side) in dark for f in self.failures):
            return None
        return port_of(self.pods[home], cube, switch, side)

    def circuits(self, placed):
        """The slice's circuits, each with the two fibres that it joins."""
        found = {}
        for switch, plus, minus in () if "paused_for" in placed else fibre_pairs(placed):
            fibres = (plus, switch, "+"), (minus, switch, "-")
            north, south = (self.port(placed["pod"], *fibre) for fibre in fibres)
            if north and south:
                found[placed["pod"], switch, north, south, placed["name"]] = fibres
        return found

    def unusable_cubes(self, placed):
        bad = self.dead_cubes(placed["pod"], chips_of(placed))
        if is_torus(placed) and not is_resilient(placed):
            bad |= self.weak_cubes(placed["pod"])
        return bad & held(placed)

    def is_harmed(self, placed):
        home = placed["pod"]
        return is_torus(placed) and (
            self.switches_down(home) or self.weak_cubes(home) & held(placed)
        )

    def has_brought_down(self, placed):
        is_hit = self.unusable_cubes(placed) or (
            self.is_harmed(placed) and not is_resilient(placed)
        )
        return placed["state"] in ("broken", "paused") or bool(is_hit)


@lru_cache(1000)
def parsed(text):
    """Most of a folder's files are as they were a step ago."""
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


class Moment:
    """The fleet and the plan folder between two steps."""

    def __init__(self, site):
        self.site = deepcopy(site)
        self.files = snapshot()
        plan = parsed(self.files.get("plan.yaml", "{}"))
        self.slices = by_name(plan.get("slices", ()))
        # A replacement that did not fit is unplaced, but its old slice runs.
        self.running = {gang_of(name): placed for name, placed in self.slices.items()}
        unplaced = [*plan.get("unplaced", ()), *plan.get("still_unplaced", ())]
        self.waiting = by_name(entry for entry in unplaced if entry["name"] not in self.running)
        self.known = self.running | self.waiting
        programs = (
            parsed(text)
            for name, text in self.files.items()
            if Path(name).match("switches/*/[xyz][0-3][0-3].yaml")
        )
        self.tables = {
            (p["pod"], p["switch"]): {(c["north"], c["south"], c["slice"]) for c in connects}
            for p in programs
            if (connects := p["cross_connects"])
        }
        self.circuits = {(*key, *c) for key, table in self.tables.items() for c in table}
        self.changes = parsed(self.files.get("changes.yaml", ""))
        self.history = list(map(json.loads, self.files.get("history.jsonl", "").splitlines()))

    def members(self, gang):
        return {name for name in self.slices if gang_of(name) == gang}


class Step:
    """`refusals` are the problems of each try that the operator overrode with another flag."""

    def __init__(self, operation, command, before, after, ran, refusals, forecasts, target):
        self.operation, self.command = operation, command
        self.before, self.after, self.site = before, after, after.site
        self.exit_code, self.result = ran.exit_code, json.loads(ran.stdout)
        self.refusals, self.forecasts, self.target = refusals, forecasts, target
        self.causes = {entry["name"]: entry["cause"] for entry in self.result.get("restarts", ())}
        self.stops = by_name(self.result.get("stops", ()))
        self.asked = by_name(command.requests)
        self.removed = before.circuits - after.circuits
        self.added = after.circuits - before.circuits
        self.new = after.slices.keys() - before.slices.keys()
        self.gone = before.slices.keys() - after.slices.keys()
        self.finished = {name for name, was in before.slices.items() if self.is_over(was)}
        self.released = {name for name, was in before.slices.items() if self.is_freed(was)}
        self.released |= self.finished
        why = {event["slice"]: event["cause"] for event in self.result.get("events", ())}
        self.evicted = {name for name in why if "preempted" in why[name]}
        self.moved = {name for name in why if "moved to make room" in why[name]}
        self.lifted = self.evicted | self.moved
        self.unplaced = by_name(self.result.get("unplaced", ())).keys()
        self.replaced = {
            name
            for name in before.members(command.replace)
            if command.replace not in self.unplaced and not self.may_stay(before.slices[name])
        }

    def __str__(self):
        return f"{self.operation.act.__name__}: {self.command}; {self.result.get('events')}"

    def is_over(self, was):
        is_up = "ends" in was and was["ends"] <= at(self.site.hour)
        return is_up or gang_of(was["name"]) == self.command.finish

    @property
    def has_maintenance(self):
        return bool(self.site.work or self.before.site.work)

    def is_freed(self, was):
        is_pruned = self.command.prune and not (
            gang_of(was["name"]) in self.asked or is_ad_hoc(was) or is_protected(was)
        )
        return is_pruned or gang_of(was["name"]) == self.command.release

    def may_stay(self, was):
        """Whether a slice is already as its new request wants it."""
        now, number = self.asked[gang_of(was["name"])], int(was["name"].partition("/")[2] or 1)
        cubes = [f"{was['pod']}/{cube}" for cube in was["cubes"]]
        return (
            (now["shape"], now.get("wiring", was["wiring"])) == (was["shape"], was["wiring"])
            and number <= now.get("count", 1)
            and now.get("cubes", cubes) == cubes
        )

    @cached_property
    def tried(self):
        """The requests that this run tries to place, or to make larger."""
        queue = self.before.known if self.command.queue else ()
        return {*self.asked, *queue} - self.dropped - set(map(gang_of, self.released))

    @cached_property
    def dropped(self):
        """The waiting requests that this run is told to forget."""
        has_file = self.command.requests and not self.command.ad_hoc
        return {
            name
            for name, entry in self.before.waiting.items()
            if name == self.command.release
            or (has_file and name not in self.asked and not is_ad_hoc(entry))
        }

    @cached_property
    def survivors(self):
        """Each slice in both plans, unless replaced: name, old place on new terms, and itself."""
        return [
            (name, was | {"request": now["request"]}, now)
            for name, was in self.before.slices.items()
            if (now := self.after.slices.get(name)) and name not in self.replaced
        ]

    @cached_property
    def relocated(self):
        old, new = self.before.slices, self.after.slices
        return {name for name in old.keys() & new.keys() if spot(old[name]) != spot(new[name])}

    @cached_property
    def paused(self):
        """In this step."""
        return {n for n, was, now in self.survivors if "paused_for" in now.keys() - was.keys()}

    @cached_property
    def repatched(self):
        """The strict slices that a patch took a circuit from."""
        return {
            name
            for name, now in self.after.slices.items()
            if name in self.before.slices and not is_resilient(now)
            if now["state"] not in ("broken", "paused")
            if any(circuit[-1] == name for circuit in self.removed)
        }

    def needs_repair(self, was):
        return None in was["cubes"] or bool(self.site.unusable_cubes(was))

    def is_healing(self, was):
        return gang_of(was["name"]) == self.command.heal and self.site.is_harmed(was)

    def cubes_to_give_up(self, was):
        leaving = self.site.cubes_in(was["pod"], "draining")
        if self.is_healing(was):
            leaving |= self.site.weak_cubes(was["pod"])
        return self.site.unusable_cubes(was) | leaving & held(was)

    def is_troubled(self, was):
        return self.needs_repair(was) or self.cubes_to_give_up(was) or self.is_healing(was)

    def is_recabled(self, home, fibre):
        """Whether a fibre was patched, failed or came back, alone or with its switch."""
        return self.before.site.port(home, *fibre) != self.site.port(home, *fibre)

    @cached_property
    def effects(self):
        old, new = self.before.slices, self.after.slices
        by_itself = self.relocated - self.lifted - self.replaced
        seen = {
            "placed": self.new,
            "released": self.gone - self.evicted - self.replaced,
            "replaced": self.replaced & (self.gone | self.relocated),
            "evicted": self.evicted,
            "moved": self.moved,
            "lost": any(held(new[name]) < held(old[name]) for name in by_itself),
            "repaired": any(not held(new[name]) < held(old[name]) for name in by_itself),
            "state": any(was["state"] != now["state"] for _, was, now in self.survivors),
            "terms": any(old[name]["request"] != now["request"] for name, _, now in self.survivors),
            "circuits": any(c[-1] not in self.new | self.gone for c in self.removed | self.added),
        }
        return {effect for effect, happened in seen.items() if happened}
