"""Two pods of emulated switches, one for each driver, and a watch on their light."""

import copy

from tests.live.rig import Rig
from tests.model_switch import SWITCHES
from tests.soak.oracle import Cut
from tests.support import cubes, pod
from tpuplan.integrations.emulator.device import Device, Lie, identity_of
from tpuplan.integrations.emulator.server import Emulator

PODS = {"east": "sonic", "west": "polatis"}
CUBES = 6


class Switches(Emulator):
    """`aliases` says where a name really leads."""

    call_directly = Rig.call_directly

    def __init__(self, has_identities):
        keys = [(name, switch) for name in PODS for switch in SWITCHES]
        marks = {key: identity_of(key) if has_identities else None for key in keys}
        super().__init__({key: Device(136, identity=marks[key]) for key in keys})
        self.server_close()
        self.has_identities, self.aliases = has_identities, {}
        self.run, self._called_dark = None, {}

    def pods(self):
        return [
            pod(name, cubes(CUBES), control={"driver": driver, "url": self.url_of(name)})
            for name, driver in PODS.items()
        ]

    def url_of(self, name):
        return self.url.replace("{pod}", name)

    def watch(self, run):
        self.run, self._called_dark = run, {}

    def answer(self, key, method, path, body, accept):
        key = self.aliases.get(key, key)
        if method == "GET":
            if path.endswith(("_TABLE", "opm-power")):
                self._called_dark[key] = self.devices[key].lie is Lie.DARK
            return super().answer(key, method, path, body, accept)
        before = self.lit(key)
        answer = super().answer(key, method, path, body, accept)
        if (after := self.lit(key)) != before:
            self.run.written.add(key[0])
        is_dark = self._called_dark.get(key, False)
        self.run.events += [Cut(circuit, is_dark) for circuit in sorted(before - after)]
        return answer

    def lit(self, *keys):
        return {
            (*key, *path.pair)
            for key in keys or self.devices
            for name, path in self.devices[key].paths.items()
            if self.devices[key].is_lit(name)
        }

    def tables(self):
        return {key: (copy.copy(d.config), copy.copy(d.paths)) for key, d in self.devices.items()}

    def restore(self, tables):
        for key, (config, paths) in tables.items():
            self.devices[key].config, self.devices[key].paths = config, paths

    def keep_only(self, circuits):
        """What an operator does by hand about circuits that are nobody's."""
        for key, device in self.devices.items():
            for name, pair in list(device.config.items()):
                if (*key, *pair) not in circuits:
                    device.delete(name)
