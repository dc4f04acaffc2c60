"""A small live fleet, and the operations that befall it.

To add an operation, write a method of `World` under `@operation`. It edits the fleet or returns a
`Command`, and its decorator names every `Step.effects` that may follow.
"""

import json
from collections import namedtuple
from dataclasses import dataclass, fields, replace
from pathlib import Path
from random import Random

from tests.placement.steps import (
    CHIPS,
    Failure,
    Moment,
    Site,
    Step,
    held,
    is_ad_hoc,
    is_torus,
    request_of,
)
from tests.support import ask, cubes, pod, run, run_json, snapshot, write_requests

SHAPES = ["2x2x1", "2x2x4", "2x4x4", "4x4x4", "4x4x4", "4x4x8", "4x4x8", "4x4x8_T", "4x4x12"]
LARGE_SHAPES = ["4x4x8_T", "4x4x12", "4x8x8"]
# Too few to cut any torus in parts.
FIBRES = [("z00", "+"), ("z00", "-"), ("x11", "-"), ("z23", "+")]
FRAGILE_SWITCHES = ["y22", "z00"]

Operation = namedtuple("Operation", "act weight may")
OPERATIONS = {}

RECOVERY = {"repaired", "state", "circuits", "placed"}  # any run starts the first in line
DAMAGE = RECOVERY | {"lost"}
ROOM = RECOVERY | {"moved"}
ADMISSION = ROOM | {"evicted"}
REPLACEMENT = ADMISSION | {"replaced", "terms"}
ANYTHING = REPLACEMENT | {"lost", "released"}


def operation(weight, may, among=OPERATIONS):
    def register(act):
        among[act.__name__] = Operation(act, weight, may)
        return act

    return register


@dataclass(frozen=True, repr=False)
class Command:
    requests: tuple = ()
    ad_hoc: bool = False
    rollback: bool = False
    # The rest are flags.
    to: int | None = None
    release: str | None = None
    finish: str | None = None
    heal: str | None = None
    replace: str | None = None
    preempt: bool = False
    max_moves: int = 0
    queue: bool = False
    prune: bool = False
    fresh: bool = False
    force: bool = False
    max_stops: int | None = None

    def __repr__(self):
        return f"{self.flags()} {self.requests or ''}"

    def flags(self):
        given = ((f.name, v) for f in fields(self)[3:] if (v := getattr(self, f.name)) != f.default)
        return " ".join(f"--{n.replace('_', '-')} {'' if v is True else v}" for n, v in given)

    def run(self, *more):
        words = ["rollback" if self.rollback else "allocate", "fleet.yaml", *self._requests()]
        return run(*words, self.flags(), *more, "--format json")

    def _requests(self):
        """The first is in a file, and each of the others in its own file of a folder."""
        if self.ad_hoc:
            return ["--slice {name}={shape} --priority {priority}".format(**self.requests[0])]
        for path in Path("teams").glob("*.yaml"):
            write_requests(path=path)  # were it deleted, its requests would be kept
        for request in self.requests[1:]:
            write_requests(request, path=f"teams/{request['name']}.yaml")
        folders = ["teams"] if Path("teams").exists() else []
        return [write_requests(self.requests[0]), *folders] if self.requests else []


class World:
    operations = OPERATIONS

    def __init__(self, seed):
        self.random = Random(seed)
        named = [
            {"name": f"r{n}", "port": port, "hosts": f"tpu-r{n}-[01-16]"}
            for n, port in enumerate([9, 2, 30, 5], 1)
        ]
        self.site = Site(
            pod("a", cubes(7), zone="north", spares=1, patches=[]),
            pod("b", named, zone="north", patches=[]),
            pod("far", cubes(2), zone="south", patches=[]),
            pod("new", cubes(3), "v5p", zone="north", patches=[]),
        )
        self.site.write()
        self.now = Moment(self.site)
        self.moments = [self.now]  # by serial
        self.names = (f"s{number}" for number in range(1, 10_000))
        self.forecasts = {}

    def walk(self, steps):
        """Fill the fleet, and then take random steps. Rare operations come round in turn too."""
        yield self.step(OPERATIONS["request_several"])
        deck = [each for each in self.operations.values() for _ in range(each.weight)]
        for each in self.random.sample(deck * (1 + steps // len(deck)), steps):
            yield (step := self.step(each))
            if step.command.rollback:
                yield self.step(OPERATIONS["repair_after_a_rollback"])

    def step(self, operation):
        self.forecasts = {}
        command = replace(
            operation.act(self) or Command(),
            force=self.random.random() < 0.2,
            max_stops=self.random.choice([None, None, 0, 1]),
        )
        target = None
        if command.rollback:
            last = max(line["serial"] for line in self.now.history if "to" in line)
            target = self.moments[last - 1 if command.to is None else command.to]
        ran, refusals = self.insist(command)
        before, self.now = self.now, Moment(self.site)
        if len(self.now.history) == len(self.moments):
            self.moments.append(self.now)
        return Step(operation, command, before, self.now, ran, refusals, self.forecasts, target)

    def insist(self, command):
        """Run a command. If a guard refuses it, run it again without the guards."""
        ran, refusals = command.run("-m why"), []
        if ran.exit_code == 1:
            assert snapshot() == self.now.files, "a refused run wrote something"
            refusals = json.loads(ran.stdout)["problems"]
            ran = replace(command, force=True, max_stops=None).run("-m why")
        assert ran.exit_code in (0, 3, 4, command.rollback), ran.output
        return ran, refusals

    def new_request(self, priorities=(-1, 0, 1, 2, 3), shapes=SHAPES):
        choice = self.random.choice
        places = [{"generation": "v4"}, {"pods": ["a", "new"]}, {"zone": "north"}]
        return ask(
            next(self.names),
            choice(shapes),
            priority=choice(priorities),
            resilient=choice([True, True, False]),
            **choice([{}, {}, {}, {"count": 2}, {"count": 3, "min_count": choice([1, 2])}]),
            **choice([{}, {}, {}, {}, {}, *places]),
            **choice([{}, {}, {}, {"protected": True, "owner": "ops"}]),
        )

    def some_gang(self, suits=bool):
        names = [name for name, placed in self.now.running.items() if suits(placed)]
        return self.random.choice(names) if names else None

    def on_file(self, name):
        """Without `protected`, as leaving that out must not lift it."""
        request = request_of(self.now.known[name])
        request.pop("protected", None)
        return request

    def all_on_file(self, share=1):
        names = [name for name, entry in self.now.known.items() if not is_ad_hoc(entry)]
        return [self.on_file(name) for name in names if self.random.random() < share]

    def some_cube(self):
        """Mostly one that is in use."""
        everything = [(home, c) for home, each in self.site.pods.items() for c in each["cubes"]]
        used = {(s["pod"], cube) for s in self.now.slices.values() for cube in s["cubes"]}
        weights = [3 if (home, cube["name"]) in used else 1 for home, cube in everything]
        return self.random.choices(everything, weights)[0]

    def some_room(self):
        return self.random.choice([{}, {}, {"preempt": True}, {"max_moves": 1}])

    def mark(self, state, *addresses):
        if addresses:
            marked = run_json("mark fleet.yaml", state, *addresses, "--plan plan")
            self.forecasts["mark"] = marked["allocate"]

    def fail(self, failure):
        address = failure.text.split()[1]
        self.forecasts["part"] = run_json("status fleet.yaml plan --part", address)
        self.forecasts["fail"] = json.loads(Command().run("--fail", address).stdout)
        self.mark("failed", address)
        self.site.failures = [*(f for f in self.site.failures if f != failure), failure]

    def set_ok(self, addresses):
        """`ok` on a cube both mends it and reopens it."""
        self.mark("ok", *addresses)
        self.site.failures = [f for f in self.site.failures if f.text.split()[1] not in addresses]
        for home, each in self.site.pods.items():
            for cube in each["cubes"]:
                if f"{home}/{cube['name']}" in addresses:
                    cube.pop("state", None)

    def replacing(self, name, *without, **changes):
        kept = {k: v for k, v in self.on_file(name).items() if k not in ("cubes", *without)}
        others = [r for r in self.all_on_file(self.random.randint(0, 1)) if r["name"] != name]
        return Command([kept | changes, *others], replace=name, **self.some_room())

    @operation(1, may={"placed"})
    def request(self):
        return Command([self.new_request()])

    @operation(2, may={"placed"})
    def request_several(self):
        return Command([self.new_request() for _ in range(6)])

    @operation(3, may=ADMISSION)
    def request_by_eviction(self):
        request = self.new_request((1, 2, 3), SHAPES + LARGE_SHAPES)
        return Command(
            [request, *self.all_on_file(self.random.randint(0, 1))],
            preempt=True,
            max_moves=self.random.randint(0, 1),
        )

    @operation(2, may=ROOM)
    def request_by_moving(self):
        return Command([self.new_request(shapes=LARGE_SHAPES)], max_moves=self.random.randint(1, 2))

    @operation(2, may=ADMISSION)
    def request_on_the_command_line(self):
        shape, priority = self.random.choice(SHAPES), self.random.randint(-1, 3)
        request = ask(next(self.names), shape, priority=priority)
        return Command([request], ad_hoc=True, **self.some_room())

    @operation(2, may=RECOVERY | {"released"})
    def release(self):
        return Command(release=self.some_gang())

    @operation(1, may={"placed"})
    def release_one_that_waits(self):
        return Command(release=self.random.choice(list(self.now.waiting) or [None]))

    @operation(2, may=ADMISSION | {"released"})
    def release_and_try_the_queue(self):
        return Command(release=self.some_gang(), queue=True, **self.some_room())

    @operation(1, may=RECOVERY | {"released"})
    def prune(self):
        return Command([self.new_request(), *self.all_on_file(0.6)], prune=True)

    @operation(1, may=ANYTHING)
    def start_over(self):
        return Command([self.new_request(), *self.all_on_file(0.8)], fresh=True)

    @operation(1, may=DAMAGE | {"terms"})
    def change_terms(self):
        if not (name := self.some_gang()):
            return None
        request = self.on_file(name)
        resilient = not request.get("resilient", True)
        return Command([request | {"priority": self.random.randint(0, 3), "resilient": resilient}])

    @operation(2, may=RECOVERY | {"terms"})
    def protect_or_unprotect(self):
        if not (name := self.some_gang()):
            return None
        protected = not request_of(self.now.running[name]).get("protected")
        return Command([self.on_file(name) | {"protected": protected}])

    @operation(2, may=REPLACEMENT)
    def replace_shape(self):
        shape = self.random.choice([shape for shape in SHAPES if "_" not in shape])
        name = self.some_gang(lambda placed: placed["shape"] != shape)
        return name and self.replacing(name, "wiring", shape=shape)

    @operation(1, may=REPLACEMENT)
    def replace_wiring(self):
        if not (name := self.some_gang(lambda placed: placed["shape"] in ("4x4x8", "4x8x8"))):
            return None
        is_twisted = self.now.running[name]["wiring"] == "twisted"
        return self.replacing(name, wiring="regular" if is_twisted else "twisted")

    @operation(2, may=REPLACEMENT)
    def replace_count(self):
        count = self.random.randint(1, 3)
        name = self.some_gang(lambda placed: placed["request"].get("count", 1) != count)
        return name and self.replacing(name, "min_count", count=count)

    @operation(1, may=REPLACEMENT)
    def replace_cubes(self):
        name = self.some_gang(lambda s: is_torus(s) and "count" not in s["request"] and held(s))
        if not name:
            return None
        placed = self.now.running[name]
        other = self.random.choice(self.site.pods[placed["pod"]]["cubes"])["name"]
        pool = sorted(held(placed) | {other})
        if len(pool) < len(placed["cubes"]):
            return None
        chosen = self.random.sample(pool, len(placed["cubes"]))
        return self.replacing(name, cubes=[f"{placed['pod']}/{cube}" for cube in chosen])

    @operation(2, may=ANYTHING)
    def roll_back(self):
        return Command(rollback=True) if sum("to" in x for x in self.now.history) > 1 else None

    @operation(2, may=ANYTHING)
    def roll_back_to(self):
        last = len(self.moments) - 1
        return Command(rollback=True, to=self.random.randint(max(0, last - 6), last))

    @operation(0, may=RECOVERY)
    def repair_after_a_rollback(self):
        """A rollback brings back broken slices as they were, and slices on draining cubes."""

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

    @operation(1, may={"state", "circuits", "placed"})
    def fail_switch(self):
        home, switch = self.some_cube()[0], self.random.choice(FRAGILE_SWITCHES)
        self.fail(Failure(f"switch {home}/{switch}", home, switch=switch))

    @operation(3, may=RECOVERY)
    def mend(self):
        self.set_ok([f.text.split()[1] for f in self.site.failures if self.random.random() < 0.7])

    @operation(2, may=DAMAGE | {"released"})
    def fail_link_and_heal(self):
        self.fail_link()
        home, cube = self.site.failures[-1].pod, self.site.failures[-1].cube
        hit = (n for n, s in self.now.slices.items() if s["pod"] == home and cube in s["cubes"])
        patient, donor = next(hit, "").split("/")[0] or None, self.some_gang()
        return Command(heal=patient, release=donor if donor != patient else None)

    @operation(2, may=RECOVERY)
    def drain(self):
        home, cube = self.some_cube()
        cube["state"] = "draining"
        self.mark("draining", f"{home}/{cube['name']}")

    @operation(1, may={"placed"})
    def cordon(self):
        home, cube = self.some_cube()
        if cube.get("state") != "draining":
            cube["state"] = "cordoned"
            self.mark("cordoned", f"{home}/{cube['name']}")

    @operation(1, may=RECOVERY)
    def reopen(self):
        home = self.some_cube()[0]
        self.set_ok([f"{home}/{cube['name']}" for cube in self.site.pods[home]["cubes"]])

    @operation(1, may={"circuits"})
    def patch(self):
        (home, cube), (switch, side) = self.some_cube(), self.random.choice(FIBRES)
        link, port = f"{cube['name']}/{switch}{side}", self.random.randint(129, 136)
        self.site.pods[home]["patches"] = [{"link": link, "port": port}]
        self.site.write()
