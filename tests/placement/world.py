"""A small live fleet, the operations that befall it, and a record of each step.

To add an operation, write a method of `World` under `@operation`. It edits the fleet or returns a
`Command`, and its decorator names every `Step.effects` that may follow.
"""

import json
from collections import namedtuple
from copy import deepcopy
from functools import cached_property
from itertools import product
from random import Random

from tests.model_switch import fibre_pairs, port_of
from tests.support import (
    ask,
    by_name,
    cubes,
    pod,
    read,
    run,
    tables,
    write_fleet,
    write_requests,
)

SHAPES = ["2x2x1", "2x2x4", "2x4x4", "4x4x4", "4x4x4", "4x4x8", "4x4x8", "4x4x8_T", "4x4x12"]
LARGE_SHAPES = ["4x4x8_T", "4x4x12", "4x8x8"]
# Too few to cut any torus in parts.
FIBRES = [("z00", "+"), ("z00", "-"), ("x11", "-"), ("z23", "+")]
FRAGILE_SWITCHES = ["y22", "z00"]
CHIPS = frozenset(product(range(4), repeat=3))

Command = namedtuple(
    "Command", "requests release heal preempt max_moves", defaults=((), None, None, False, 0)
)
Failure = namedtuple(
    "Failure", "text pod cube chips switch side", defaults=(None, frozenset(), None, None)
)
Operation = namedtuple("Operation", "act weight may")
OPERATIONS = []

RECOVERY = {"repaired", "state", "circuits"}
DAMAGE = RECOVERY | {"lost"}
ROOM = RECOVERY | {"moved"}


def operation(weight, may):
    def register(act):
        OPERATIONS.append(Operation(act, weight, may))
        return act

    return register


def gang_of(name):
    return name.split("/")[0]


def is_torus(placed):
    return placed["wiring"] != "mesh"


def is_resilient(placed):
    return placed["request"].get("resilient", True)


def priority(placed):
    return placed["request"]["priority"]


def spot(placed):
    return placed["pod"], placed["cubes"], placed.get("origin")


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
        self.failures = []

    def write(self):
        write_fleet(*self.pods.values(), failed=[failure.text for failure in self.failures])

    def generation(self, placed):
        return self.pods[placed["pod"]]["generation"]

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
        for switch, plus, minus in fibre_pairs(placed):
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


class Moment:
    """The fleet and the plan folder between two steps."""

    def __init__(self, site, slices=(), programs=None, changes=None):
        self.site = deepcopy(site)
        self.slices = by_name(slices)
        self.tables = {key: table for key, table in (programs or {}).items() if table}
        self.circuits = {(*key, *c) for key, table in self.tables.items() for c in table}
        self.changes = changes


class Step:
    def __init__(self, operation, command, before, after, ran):
        self.operation, self.command = operation, command
        self.before, self.after, self.site = before, after, after.site
        self.exit_code, self.result = ran.exit_code, json.loads(ran.stdout)
        self.causes = {entry["name"]: entry["cause"] for entry in self.result["restarts"]}
        self.asked = by_name(command.requests)
        self.removed = before.circuits - after.circuits
        self.added = after.circuits - before.circuits
        self.new = after.slices.keys() - before.slices.keys()
        self.gone = before.slices.keys() - after.slices.keys()
        self.released = {name for name in before.slices if gang_of(name) == command.release}
        self.evicted = {name for name, why in self.causes.items() if "preempted" in why}
        self.moved = {name for name, why in self.causes.items() if "moved to make room" in why}
        self.lifted = self.evicted | self.moved

    def __str__(self):
        return f"{self.operation.act.__name__}: {self.command}; restarts {self.causes}"

    @cached_property
    def survivors(self):
        """Each slice that is in both plans: its name, its old place on new terms, and itself."""
        return [
            (name, was | {"request": now["request"]}, now)
            for name, was in self.before.slices.items()
            if (now := self.after.slices.get(name))
        ]

    @cached_property
    def relocated(self):
        return {name for name, was, now in self.survivors if spot(was) != spot(now)}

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
        by_itself = self.relocated - self.lifted
        seen = {
            "placed": self.new,
            "released": self.gone - self.evicted,
            "evicted": self.evicted,
            "moved": self.moved,
            "lost": any(held(new[name]) < held(old[name]) for name in by_itself),
            "repaired": any(not held(new[name]) < held(old[name]) for name in by_itself),
            "state": any(was["state"] != now["state"] for _, was, now in self.survivors),
            "terms": any(old[name]["request"] != now["request"] for name, _, now in self.survivors),
            "circuits": any(c[-1] not in self.new | self.gone for c in self.removed | self.added),
        }
        return {effect for effect, happened in seen.items() if happened}


class World:
    def __init__(self, seed):
        self.random = Random(seed)
        named = [
            {"name": f"r{n}", "port": port, "hosts": f"tpu-r{n}-[01-16]"}
            for n, port in enumerate([9, 2, 30, 5], 1)
        ]
        self.site = Site(
            pod("a", cubes(7), spares=1, patches=[]),
            pod("b", named, patches=[]),
            pod("new", cubes(3), "v5p", patches=[]),
        )
        self.now = Moment(self.site)
        self.requests = {}

    def walk(self, steps):
        """Fill the fleet, and then take random steps."""
        yield self.step(next(each for each in OPERATIONS if each.act is World.request_several))
        for each in self.random.choices(OPERATIONS, [o.weight for o in OPERATIONS], k=steps):
            yield self.step(each)

    def step(self, operation):
        command = operation.act(self) or Command()
        self.site.write()
        words = [write_requests(*command.requests)] if command.requests else []
        for flag in ("release", "heal", "max_moves"):
            if value := getattr(command, flag):
                words.append(f"--{flag.replace('_', '-')} {value}")
        ran = run("allocate fleet.yaml --format json", *words, "--preempt" * command.preempt)
        assert ran.exit_code in (0, 3, 4), ran.output
        slices = json.loads(ran.stdout)["slices"]
        before, self.now = self.now, Moment(self.site, slices, tables(), read("plan/changes.yaml"))
        return Step(operation, command, before, self.now, ran)

    def new_request(self, priorities=(0, 1, 2, 3), shapes=SHAPES):
        choice = self.random.choice
        request = ask(
            f"s{len(self.requests) + 1}",
            choice(shapes),
            priority=choice(priorities),
            resilient=choice([True, True, False]),
            count=choice([1, 1, 2]),
            **choice([{}, {}, {}, {}, {"generation": "v4"}, {"pods": ["a", "new"]}]),
        )
        self.requests[request["name"]] = request
        return request

    def some_gang(self):
        names = list(self.now.slices)
        return gang_of(self.random.choice(names)) if names else None

    def some_cube(self):
        """Mostly one that is in use."""
        everything = [(home, c) for home, each in self.site.pods.items() for c in each["cubes"]]
        used = {(s["pod"], cube) for s in self.now.slices.values() for cube in s["cubes"]}
        weights = [3 if (home, cube["name"]) in used else 1 for home, cube in everything]
        return self.random.choices(everything, weights)[0]

    def fail(self, failure):
        self.site.failures = [*(f for f in self.site.failures if f != failure), failure]

    @operation(2, may={"placed"})
    def request(self):
        return Command([self.new_request()])

    @operation(1, may={"placed"})
    def request_several(self):
        return Command([self.new_request() for _ in range(6)])

    @operation(3, may=ROOM | {"placed", "evicted"})
    def request_by_eviction(self):
        moves = self.random.randint(0, 1)
        return Command(
            [self.new_request((1, 2, 3), SHAPES + LARGE_SHAPES)], preempt=True, max_moves=moves
        )

    @operation(4, may=ROOM | {"placed"})
    def request_by_moving(self):
        return Command([self.new_request(shapes=LARGE_SHAPES)], max_moves=self.random.randint(1, 2))

    @operation(3, may=RECOVERY | {"released"})
    def release(self):
        return Command(release=self.some_gang())

    @operation(1, may=DAMAGE | {"terms"})
    def change_terms(self):
        if not (name := self.some_gang()):
            return None
        request = self.requests[name]
        request |= {"priority": self.random.randint(0, 3), "resilient": not request["resilient"]}
        return Command([dict(request)])

    @operation(2, may=DAMAGE)
    def fail_chips(self):
        home, cube = self.some_cube()
        at, (x, y, z) = f"{home}/{cube['name']}", self.random.choice(sorted(CHIPS))
        number = 1 + z + 4 * (y // 2) + 8 * (x // 2)
        host = f"tpu-{cube['name']}-{number:02}" if "hosts" in cube else f"{at}/h{number}"
        on_host = {c for c in CHIPS if (c[0] // 2, c[1] // 2, c[2]) == (x // 2, y // 2, z)}
        parts = {
            f"host {host}": on_host,
            f"chip {at}/{x}.{y}.{z}": {(x, y, z)},
            f"cube {at}": CHIPS,
        }
        (text,) = self.random.choices(list(parts), [2, 1, 1])
        self.fail(Failure(text, home, cube["name"], frozenset(parts[text])))

    @operation(2, may=DAMAGE | ROOM | {"evicted"})
    def fail_chips_and_make_room(self):
        self.fail_chips()
        preempt, moves = self.random.choice([(True, 0), (True, 1), (False, 1), (False, 2)])
        return Command(preempt=preempt, max_moves=moves)

    @operation(2, may=DAMAGE)
    def fail_link(self):
        (home, cube), (switch, side) = self.some_cube(), self.random.choice(FIBRES)
        text = f"link {home}/{cube['name']}/{switch}{side}"
        self.fail(Failure(text, home, cube["name"], switch=switch, side=side))

    @operation(1, may={"state", "circuits"})
    def fail_switch(self):
        home, switch = self.some_cube()[0], self.random.choice(FRAGILE_SWITCHES)
        self.fail(Failure(f"switch {home}/{switch}", home, switch=switch))

    @operation(3, may=RECOVERY)
    def mend(self):
        self.site.failures = [f for f in self.site.failures if self.random.random() < 0.3]

    @operation(2, may=DAMAGE | {"released"})
    def fail_link_and_heal(self):
        self.fail_link()
        home, cube = self.site.failures[-1].pod, self.site.failures[-1].cube
        hit = (n for n, s in self.now.slices.items() if s["pod"] == home and cube in s["cubes"])
        patient, donor = gang_of(next(hit, "")), self.some_gang()
        return Command(heal=patient, release=donor if donor != patient else None)

    @operation(1, may=RECOVERY)
    def drain(self):
        self.some_cube()[1]["state"] = "draining"

    @operation(1, may=set())
    def cordon(self):
        cube = self.some_cube()[1]
        if cube.get("state") != "draining":
            cube["state"] = "cordoned"

    @operation(1, may=RECOVERY)
    def reopen(self):
        for cube in self.site.pods[self.some_cube()[0]]["cubes"]:
            cube.pop("state", None)

    @operation(2, may={"circuits"})
    def patch(self):
        (home, cube), (switch, side) = self.some_cube(), self.random.choice(FIBRES)
        link, port = f"{cube['name']}/{switch}{side}", self.random.randint(129, 136)
        self.site.pods[home]["patches"] = [{"link": link, "port": port}]
