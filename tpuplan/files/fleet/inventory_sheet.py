"""A spreadsheet with a row for each cube or host, read as cubes and their health."""

import re
from collections import defaultdict
from collections.abc import Mapping

from tpuplan.files.fleet.sheet_columns import open_sheet
from tpuplan.files.fleet.sheet_parts import PartRows
from tpuplan.files.fleet.sheet_states import FAILED, parse_state
from tpuplan.model.fleet import Cube, Fleet, State
from tpuplan.model.generation import parse_generation
from tpuplan.model.observation import Observation, SeenCube, SeenPod
from tpuplan.reading.sheet import Row, Sheet
from tpuplan.reading.text_stream import TextStream
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import check_unlike, fold, parse_name
from tpuplan.text.words import listed, quoted
from tpuplan.topology.cube import CUBE_HOSTS


def read_inventory(
    stream: TextStream, fleet: Fleet | None, defaults: SeenPod, chosen: Mapping[str, str]
) -> Observation:
    """`defaults` stands in for a pod or generation column; its empty fields give none."""
    sheet = open_sheet(stream, chosen)
    reader = _InventoryReader(sheet, fleet, defaults)
    rows = list(sheet.rows())
    parts = PartRows(sheet, rows, reader.fleet)
    for row in parts.others():
        try:
            reader.take(row)
        except BadValue as error:
            sheet.report(row, reader.column, error.code, str(error))
    if not rows and not fleet:
        raise sheet.fatal(
            sheet.header_line, 1, "missing-key", "the sheet lists no cube or host; add rows"
        )
    reader.place_strangers()
    reader.check_ports()
    parts.resolve(reader.seen, defaults.name)
    sheet.raise_errors()
    if "state" not in sheet.columns:
        reader.seen.notes.append(
            "The sheet has no `state` column, so all that it lists is taken to be well."
        )
    return reader.seen


class _InventoryReader:
    def __init__(self, sheet: Sheet, fleet: Fleet | None, defaults: SeenPod) -> None:
        self.sheet, self.fleet, self.defaults = sheet, fleet or Fleet(()), defaults
        self.seen = Observation(read_as="a sheet of cubes, hosts and parts")
        self.column = ""  # that is being read, for the place of a problem
        self.parts: dict[object, int] = {}
        self.first_rows: dict[tuple[str, str], Row] = {}
        # By pod and cube, the hosts with no position: name, whether it has failed, and note.
        self.strangers = defaultdict[tuple[str, str], list[tuple[str, bool, str]]](list)

    def cell(self, row: Row, column: str) -> str:
        self.column = column
        return row.cells.get(column, "")

    def take(self, row: Row) -> None:
        pod_name, cube_name, host, number = self._address(row)
        pod = self._pod(row, pod_name)
        known, self.column = self.fleet.pod(pod.name), "cube"
        if fold(cube_name) not in pod.cubes and not (known and known.cube(cube_name)):
            cubes: list[SeenCube | Cube] = [*pod.cubes.values(), *(known.cubes if known else ())]
            check_unlike(cube_name, (cube.name for cube in cubes), "cube")
        cube = pod.cubes.setdefault(fold(cube_name), SeenCube(cube_name))
        self.first_rows.setdefault((fold(pod.name), fold(cube_name)), row)
        self.column = "host" if host or number else "cube"
        self._once(row, (fold(pod.name), fold(cube_name), number or fold(host)), "part")
        if host:
            self._once(row, fold(host), "host name")
        if number and host:
            cube.hosts[number] = host
        if text := self.cell(row, "port"):
            port = self.sheet.whole_number(text)
            if port < 1 or cube.port not in (None, port):
                raise BadValue(
                    "conflict", f"cube {cube.name} needs one port, from 1 up; check {port}"
                )
            if cube.port is None:
                self._once(row, (fold(pod.name), port), "port")
            cube.port = port
        cube.held_by = self.cell(row, "heldby") or cube.held_by
        state = parse_state(self.cell(row, "state"))
        note = " ".join(row.cells.get("note", "").split())
        if host and not number:
            self.strangers[fold(pod.name), fold(cube.name)].append((host, state == FAILED, note))
        else:
            self.seen.named.add(fold(f"{pod.name}/{cube.name}" + (f"/h{number}" if number else "")))
            if state == FAILED:
                cube.fault(number, note)
        if state == State.DEGRADED:
            cube.degraded = True
        elif state != FAILED:
            cube.close(State(state))

    def place_strangers(self) -> None:
        """A new name with no position is a renamed host if the sheet lists the other fifteen."""
        lost = []
        for (pod, name), strangers in self.strangers.items():
            cube = self.seen.pods[pod].cubes[name]
            vacant = set(range(1, CUBE_HOSTS + 1)).difference(cube.hosts)
            number = min(vacant) if len(vacant) == len(strangers) == 1 else None
            self.seen.named.add(f"{pod}/{name}" + (f"/h{number}" if number else ""))
            for host, has_failed, note in strangers:
                if number:
                    cube.hosts[number] = host
                elif has_failed:
                    note = ": ".join(filter(None, (f"host {host}, position unknown", note)))
                    lost.append(host)
                if has_failed:
                    cube.fault(number, note)
        if lost:
            self.seen.notes.append(
                f"No position is known for {listed(lost)}, so the whole cube is failed."
            )

    def check_ports(self) -> None:
        for key, pod in self.seen.pods.items():
            known = self.fleet.pod(pod.name)
            portless = [
                c for c in pod.cubes.values() if not c.port and not (known and known.cube(c.name))
            ]
            if not portless or (known.managed if known else pod.managed):
                continue
            if not known and {fold(c.name) for c in portless} == {
                f"c{n + 1}" for n in range(len(pod.cubes))
            }:
                self.seen.notes.append(
                    f"Pod {pod.name} has no ports, so each cube cN is taken to be on port N."
                )
                for cube in portless:
                    cube.port = int(cube.name[1:])
                continue
            for cube in portless:
                message = f"cube {cube.name} is new and has no port; give it in a `port` column"
                self.sheet.report(
                    self.first_rows[key, fold(cube.name)], "cube", "missing-key", message
                )

    def _once(self, row: Row, key: object, what: str) -> None:
        if self.parts.setdefault((what, key), row.line) != row.line:
            code = "duplicate-port" if what == "port" else "duplicate-name"
            raise BadValue(
                code, f"this {what} is already on line {self.parts[what, key]}; keep one"
            )

    def _address(self, row: Row) -> tuple[str, str, str, int | None]:
        """The pod, the cube, the host's name if it has one, and its number if that is known."""
        pod, cube, host = (self.cell(row, column) for column in ("pod", "cube", "host"))
        if host.count("/") == 2:
            pod, cube, host = (piece.strip() for piece in host.split("/"))
        elif cube.count("/") == 1:
            pod, cube = (piece.strip() for piece in cube.split("/"))
        position = self.cell(row, "position")
        if not position and re.fullmatch(r"[hH]?[0-9]{1,2}(\.0+)?", host):
            position, host, self.column = host, "", "host"
        number = self.sheet.whole_number(position.lstrip("hH")) if position else None
        if number is not None and not 1 <= number <= CUBE_HOSTS:
            raise BadValue(
                "unknown-part", f"a cube has no host h{number}; hosts run from h1 to h16"
            )
        self.column = "host"
        if host and (known := self.fleet.host(host)):
            if fold(cube) not in ("", fold(known[1].name)) or number not in (None, known[2]):
                raise BadValue(
                    "conflict",
                    f"the fleet has {host} as {known[1].name}/h{known[2]}; mend one of them",
                )
            return known[0].name, known[1].name, host, known[2]
        if not cube:
            cause = (
                f"the fleet has no host named {quoted(host)}"
                if host
                else "this row names no cube or host"
            )
            raise BadValue("unknown-part", f"{cause}; give its cube in a `cube` column")
        only_pod = self.fleet.pods[0].name if len(self.fleet.pods) == 1 else ""
        self.column = "pod"
        if not (
            pod := pod or self.defaults.name or ("" if "pod" in self.sheet.columns else only_pod)
        ):
            raise BadValue(
                "missing-key", "this row has no pod; fill in a `pod` column, or pass --pod"
            )
        return parse_name(pod), parse_name(cube), host and parse_name(host), number

    def _pod(self, row: Row, name: str) -> SeenPod:
        known, earlier = self.fleet.pod(name), self.seen.pods.get(fold(name))
        if not (known or earlier):
            check_unlike(name, self.seen.pod_names(self.fleet), "pod")
        text = self.cell(row, "generation")
        settled = earlier.generation if earlier else known.generation.name if known else ""
        generation = parse_generation(text).name if text else settled or self.defaults.generation
        if not generation:
            raise BadValue(
                "missing-key",
                f"pod {name} is new and has no generation; add a `generation` column, "
                "or pass --generation",
            )
        if settled not in ("", generation):
            raise BadValue(
                "conflict", f"pod {name} is {settled}, not {generation}; mend one of them"
            )
        return self.seen.pods.setdefault(
            fold(name), SeenPod(name, generation, self.defaults.managed)
        )
