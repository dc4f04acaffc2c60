"""Emulated switches that a test can watch and meddle with, and the circuits that they must hold."""

import json
import threading
from typing import Any, NamedTuple

from tests.model_switch import SWITCHES, fibre_pairs, port_of
from tests.support import allocate, cubes, pod, run_json, write_fleet
from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.emulator.device import Answer, Device, identity_of
from tpuplan.integrations.emulator.server import Emulator
from tpuplan.integrations.restconf import Rejected

IMPATIENT = "--timeout 0.02s"


class Call(NamedTuple):
    pod: str
    switch: str
    verb: str  # read, remove or add
    body: Any


class Rig(Emulator):
    """`meddle` gets each call, and a function that carries it out. It returns the answer."""

    def __init__(self, driver):
        super().__init__({})
        self.driver, self.calls, self.aliases = driver, [], {}
        self.meddle = lambda call, obey: obey()
        self.one_at_a_time = threading.Lock()

    def answer(self, key, method, path, body, accept):
        is_removal = method == "DELETE" or "bulk-update" in path
        call = Call(*key, "read" if method == "GET" else "remove" if is_removal else "add", body)
        key = self.aliases.get(key, key)
        with self.one_at_a_time:
            self.calls.append(call)
            return self.meddle(call, lambda: Emulator.answer(self, key, method, path, body, accept))

    def call_directly(self, url, method, path, body):
        """What `Endpoint.call` gives, without the cost of HTTP."""
        answer = self.answer(tuple(url.split("/")[-2:]), method, path, body, "json")
        if answer is None:
            raise CallFailed("the call broke off")
        if answer.status >= 300:
            raise Rejected(answer.status)
        return (
            (answer.body or "") if isinstance(answer.body, str | None) else json.dumps(answer.body)
        )

    def fleet(self, *names, count=6, failed=(), **control):
        control = {"driver": self.driver, "url": self.url} | control
        self.homes = [pod(name, cubes(count), control=control) for name in names or ["east"]]
        for key in ((home["name"], switch) for home in self.homes for switch in SWITCHES):
            self.devices.setdefault(key, Device(136, identity=identity_of(key)))
        write_fleet(*self.homes, failed=failed)

    def plan(self, *slices, flags="", code=0):
        self.slices = allocate(*slices, flags=flags, code=code)["slices"]

    def apply(self, flags="", code=0):
        self.calls.clear()
        return run_json("apply fleet.yaml --yes", flags, code=code)

    def run(self, *slices, flags=""):
        self.plan(*slices, flags=flags)
        return self.apply()

    def wanted(self, *names):
        """Each circuit as (pod, switch, north, south), worked out from the tori alone."""
        homes = {home["name"]: home for home in self.homes}
        return {
            (s["pod"], switch, port_of(home, plus, switch, "+"), port_of(home, minus, switch, "-"))
            for s in self.slices
            if not names or s["name"] in names
            for home in [homes[s["pod"]]]
            for switch, plus, minus in fibre_pairs(s)
        }

    def lit(self, switches=SWITCHES):
        return {
            (*key, *path.pair)
            for key, device in self.devices.items()
            if key[1] in switches
            for name, path in device.paths.items()
            if device.is_lit(name)
        }

    def put(self, switch, north, south, key=None):
        self.devices["east", switch].add({key or f"{north}A-{south}B": (north, south)})

    def wipe(self, switch):
        self.devices["east", switch].config.clear()
        self.devices["east", switch].paths.clear()

    def spoil(self, verb, answer, switch=None, pod="east"):
        """From now on such calls get this answer, and do nothing."""
        self.meddle = lambda call, obey: (
            (answer and Answer(answer))
            if (call.pod, call.verb) == (pod, verb) and switch in (None, call.switch)
            else obey()
        )

    def mend(self):
        self.meddle = lambda call, obey: obey()

    @property
    def writes(self):
        return [call for call in self.calls if call.verb != "read"]

    @property
    def written(self):
        return {call.switch for call in self.writes}


def on(name, *numbers, **keys):
    """A request for a ring of these cubes."""
    shape, held = f"4x4x{4 * len(numbers)}", [f"c{n}" for n in numbers]
    return {"name": name, "shape": shape, "wiring": "regular", "cubes": held, **keys}


def ready(result):
    return {entry["name"] for entry in result["slices"] if entry["ready"]}


def said(result):
    return " ".join(problem["message"] for problem in result["problems"])
