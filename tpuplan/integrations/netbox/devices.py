"""A NetBox export of devices, as cubes and their health. A rack of sixteen hosts is a cube."""

from collections import defaultdict
from collections.abc import Collection

from tpuplan.integrations.netbox.export import DeviceRow
from tpuplan.integrations.netbox.homes import Homes, Rack, assume_ports, rack_of
from tpuplan.integrations.netbox.hosts import likely_hosts, narrowed
from tpuplan.integrations.netbox.statuses import CubeReader
from tpuplan.model.fleet import Fleet
from tpuplan.model.generation import parse_generation
from tpuplan.model.host_index import HostIndex
from tpuplan.model.observation import Observation, SeenPod
from tpuplan.reading.sheet import Sheet
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import check_unlike, fold, natural, parse_name
from tpuplan.text.words import counted, listed, quoted
from tpuplan.topology.cube import CUBE_HOSTS

RackHome = tuple[str, str]  # the names of a pod and of a cube


def observe_devices(
    sheet: Sheet, fleet: Fleet, defaults: SeenPod, roles: Collection[str]
) -> Observation:
    return _DeviceReader(sheet, fleet, defaults).read(roles)


class _DeviceReader:
    def __init__(self, sheet: Sheet, fleet: Fleet, defaults: SeenPod) -> None:
        self.sheet, self.fleet, self.defaults = sheet, fleet, defaults
        self.devices, index = [DeviceRow(row) for row in sheet.rows()], HostIndex(fleet)
        self.places = {d: place for d in self.devices if (place := index.find(d["host"]))}
        self.homes = Homes(fleet, defaults.name, map(rack_of, self.devices))
        self.cubes = CubeReader(sheet)
        self.readings = self.cubes.readings
        self.known = defaultdict[RackHome, dict[DeviceRow, int]](dict)
        self.others: dict[RackHome, list[DeviceRow]] = {}
        self.seen = Observation(
            covers_fleet=False, only_listed=True, read_as="a NetBox export of devices"
        )

    def read(self, roles: Collection[str]) -> Observation:
        for device, (pod, cube, number) in self.places.items():
            self.known[pod.name, cube.name][device] = number
            self.homes.settle(device, pod.name)
        likely, marked = likely_hosts(self.devices, self.places, roles)
        racks = defaultdict[Rack, list[DeviceRow]](list)
        for device in self.devices:
            if device in likely and device["cube"]:
                racks[rack_of(device)].append(device)
        for first, *_ in racks.values():
            if owner := self.homes.known_pod(first):
                self.homes.settle(first, owner.name)
        for _, rack in sorted(racks.items()):
            with self.cubes.checking(rack[0], "cube"):
                self._take_rack(narrowed(rack, self.places), rack[0] in marked)
        for home in sorted({*self.known, *self.others}):
            first = [*self.known[home], *self.others.get(home, ())][0]
            with self.cubes.checking(first, "pod"):
                self._add(home, first)
        self.sheet.raise_errors()
        self._assume_ports()
        if not any(pod.cubes for pod in self.seen.pods.values()):
            raise self.sheet.fatal(self.sheet.header_line, 1, "missing-key", self._why_none())
        self.seen.notes += self._notes()
        return self.seen

    def _take_rack(self, hosts: list[DeviceRow], is_marked: bool) -> None:
        others = [device for device in hosts if device not in self.places]
        if not others:
            return
        first, name = others[0], others[0]["cube"]
        homes = {(p[0].name, p[1].name) for device in hosts if (p := self.places.get(device))}
        if not homes and (pod := self.homes.known_pod(first)) and (cube := pod.cube(name)):
            homes = {(pod.name, cube.name)}
        if len(homes) > 1 or (homes and len(self.known[min(homes)]) == CUBE_HOSTS):
            return
        if len(hosts) > CUBE_HOSTS and (homes or is_marked):
            message = (
                f"rack {quoted(name)} has {len(hosts)} devices that may be hosts, and a cube has "
                f"{CUBE_HOSTS}; name the hosts' role with --role, or export only them"
            )
            raise BadValue("bad-hosts", message)
        if not homes and len(hosts) != CUBE_HOSTS:
            self.readings[f"Left out, for want of {CUBE_HOSTS} hosts"].append(
                f"rack {name} ({len(hosts)})"
            )
            return
        if not homes and not self.homes.new_pod(first):
            raise BadValue("missing-key", "this rack has no site or pod; pass --pod")
        home = min(homes) if homes else (parse_name(self.homes.new_pod(first)), parse_name(name))
        if self.others.setdefault(home, others) is not others:
            message = (
                f"two racks would be the cube {'/'.join(home)}; if each location or site is a "
                "pod, pass --column pod=Location or --column pod=Site"
            )
            raise BadValue("duplicate-name", message)

    def _add(self, home: RackHome, first: DeviceRow) -> None:
        if not (known := self.fleet.pod(home[0])):
            check_unlike(home[0], self.seen.pod_names(self.fleet), "pod")
        generation = parse_generation(first["generation"]).name if first["generation"] else ""
        generation = generation or (known.generation.name if known else self.defaults.generation)
        if not generation and any(self.fleet.pod(pod) for pod, _ in {*self.known, *self.others}):
            self.readings["Left out, as a new pod needs --generation"].append(home[0])
        elif not generation:
            message = f"pod {home[0]} is new and has no generation; pass --generation"
            raise self.sheet.fatal(first.row.line, 1, "missing-key", message)
        else:
            pod = SeenPod(home[0], generation, None if known else self.defaults.managed)
            pod = self.seen.pods.setdefault(fold(pod.name), pod)
            was, others = known.cube(home[1]) if known else None, self.others.get(home, [])
            pod.cubes[fold(home[1])] = self.cubes.cube(home[1], was, self.known[home], others)

    def _assume_ports(self) -> None:
        for pod in self.seen.pods.values():
            known = self.fleet.pod(pod.name)
            new = [cube for cube in pod.cubes.values() if not (known and known.cube(cube.name))]
            portless = [cube for cube in new if not cube.port]
            if portless and not (known.managed if known else pod.managed):
                assume_ports(new, known)
                for cube in portless:
                    if cube.port:
                        reading = "NetBox has no OCS ports, so these are assumed; check them"
                        self.readings[reading].append(f"{cube.name} on {cube.port}")
                    else:
                        reading = "Left out until the fleet or an `OCS port` column gives its port"
                        self.readings[reading].append(cube.name)
                        del pod.cubes[fold(cube.name)]

    def _why_none(self) -> str:
        if not self.devices:
            return "this NetBox export lists no device; export it again"
        if "cube" not in self.sheet.columns:
            headings = listed(map(quoted, filter(None, self.sheet.headings)), 12)
            return (
                f"this NetBox export names no host of the fleet, and has no `Rack` among "
                f"{headings}; add that column, or name it with --column cube=HEADING"
            )
        left_out = " ".join(note for note in self._notes() if note.startswith(("Left", "Passed")))
        return (
            f"this NetBox export has no cube that can be read; export whole racks of {CUBE_HOSTS} "
            f"hosts, or name their role with --role. {left_out}"
        ).strip()

    def _notes(self) -> list[str]:
        notes = [
            f"{reading}: {listed(dict.fromkeys(sorted(names, key=natural)))}."
            for reading, names in sorted(self.readings.items())
        ]
        guessed = {device for devices in self.others.values() for device in devices}
        if roles := sorted({device["role"] for device in guessed} - {""}):
            notes.insert(0, f"Taken for hosts: the role {listed(roles)}.")
        passed = [d for d in self.devices if d not in guessed and d not in self.places]
        if passed:
            names = [device["host"] or "unnamed" for device in passed]
            names.sort(key=natural)
            notes.append(f"Passed over {counted(len(passed), 'other device')}: {listed(names, 3)}.")
        if "state" not in self.sheet.columns:
            notes.append("The export has no `Status` column, so health is left as before.")
        unlisted = [
            f"{pod.name}/{cube.name}"
            for pod in self.fleet.pods
            for cube in pod.cubes
            if not self.known.get((pod.name, cube.name))
            and (pod.name, cube.name) not in self.others
        ]
        if unlisted:
            notes.append(f"Not listed, so left as before: {listed(unlisted, 3)}.")
        return notes
