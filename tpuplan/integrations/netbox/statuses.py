"""The devices of one cube, as its hosts' names and health."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from tpuplan.integrations.netbox.export import DeviceRow, parse_status, parse_unit
from tpuplan.integrations.netbox.hosts import in_order
from tpuplan.model.fleet import Cube, State
from tpuplan.model.observation import SeenCube
from tpuplan.reading.sheet import Sheet
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold, parse_name
from tpuplan.text.words import printable
from tpuplan.topology.cube import CUBE_HOSTS


class CubeReader:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.readings = defaultdict[str, list[str]](list)  # what was assumed, and of what
        self.lines: dict[str, int] = {}

    @contextmanager
    def checking(self, device: DeviceRow, column: str) -> Iterator[None]:
        try:
            yield
        except BadValue as error:
            self.sheet.report(device.row, column, error.code, str(error))

    def cube(
        self,
        name: str,
        was: Cube | None,
        known: Mapping[DeviceRow, int],
        others: Sequence[DeviceRow],
    ) -> SeenCube:
        """`known` has the numbers of the hosts that the fleet names."""
        # NetBox knows neither, and shares its default source with sheets that do.
        cube = SeenCube(name, kept_keys={"held_by", "degraded"})
        placed = self._placed(name, set(known.values()), others)
        # A few new names are replaced hosts. Many are another naming, and the fleet's wins.
        takes_names = not (was and was.hosts) or 2 * len(known) >= CUBE_HOSTS
        numbers = {**known, **placed}
        cube.lists_only(numbers.values() if "state" in self.sheet.columns else ())
        if not was and "state" not in self.sheet.columns:
            cube.close(State.CORDONED)
            self.readings["New, and cordoned until an export gives their `Status`"].append(name)
        if len(numbers) < CUBE_HOSTS:
            self.readings["Partly listed, so the other hosts are left as before"].append(name)
        for device in [*known, *others]:
            with self.checking(device, "host"):
                self._once(device)
                if device in placed and device["host"] and takes_names:
                    cube.hosts[placed[device]] = parse_name(device["host"])
            with self.checking(device, "port"):
                port = self.sheet.whole_number(device["port"]) if device["port"] else cube.port
                if port is not None and (port < 1 or cube.port not in (None, port)):
                    raise BadValue("conflict", f"cube {name} needs one port, from 1 up; check it")
                cube.port = port
            if "state" in self.sheet.columns:
                with self.checking(device, "state"):
                    self._take_status(cube, device, numbers.get(device))
        return cube

    def _once(self, device: DeviceRow) -> None:
        first = self.lines.setdefault(fold(device["host"]), device.row.line)
        if device["host"] and first != device.row.line:
            raise BadValue("duplicate-name", f"this host name is also on line {first}; keep one")

    def _placed(
        self, name: str, taken: set[int], others: Sequence[DeviceRow]
    ) -> dict[DeviceRow, int]:
        """An order gives numbers only if no host is missing from it."""
        vacant = sorted(set(range(1, CUBE_HOSTS + 1)) - taken)
        if not others or len(others) != len(vacant):
            return {}
        units = {}
        for device in others:
            with self.checking(device, "position"):
                if device["position"]:
                    units[device] = parse_unit(device["position"])
        if not (order := in_order(others, units)):
            return {}
        by = (
            "rack unit, from the bottom" if len(units) == len(others) else "name, for want of units"
        )
        self.readings[f"Hosts are taken to be h1 to h16 by {by}"].append(name)
        return dict(zip(order, vacant, strict=True))

    def _take_status(self, cube: SeenCube, device: DeviceRow, number: int | None) -> None:
        state, status = parse_status(device["state"]), device["state"].title()
        if state is None:
            note = status if number else f"host {device['host']} {status}, position unknown"
            cube.fault(number, ": ".join(filter(None, (note, printable(device["note"])))))
            if not number:
                reading = "Taken as failed, as a failed host's position is not known"
                self.readings[reading].append(cube.name)
        elif state is not State.READY:
            cube.close(state)
            self.readings[f"Taken as {state}, as NetBox has a host {status}"].append(cube.name)
