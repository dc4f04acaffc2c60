"""The rows of an inventory sheet that name a chip, a link, a port or a switch."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tpuplan.files.fleet.sheet_states import FAILED, parse_state
from tpuplan.model.address import resolve
from tpuplan.model.fleet import Cube, Failure, Fleet, Part, Pod, State
from tpuplan.model.generation import GENERATIONS
from tpuplan.model.observation import Observation
from tpuplan.reading.sheet import Row, Sheet
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold
from tpuplan.text.words import quoted

PART_COLUMNS = ("part", "address", "link", "chip", "switch")
# Looser than real addresses, so that a mistyped one is refused and not taken for its cube.
_FORMS = {
    Part.LINK: re.compile(r"([^/]+/){0,2}[a-z][0-9]+ ?[+-]|([^/]+/){2}[xyz][0-9]+"),
    Part.PORT: re.compile(r"([^/]+/)?[xyz][0-9]+/[ns][0-9]+"),
    Part.CHIP: re.compile(r"([^/]+/){0,2}[0-9]\.[0-9]\.[0-9]"),
    Part.SWITCH: re.compile(r"([^/]+/)?[xyz][0-9]{2}"),
}


def _form(text: str) -> Part | None:
    return next((part for part, form in _FORMS.items() if form.fullmatch(fold(text))), None)


def lists_parts(sheet: Sheet) -> bool:
    return any(_form(cell) for row in sheet.rows() for cell in row.cells.values())


class PartRows:
    def __init__(self, sheet: Sheet, rows: Sequence[Row], fleet: Fleet) -> None:
        self.sheet, self.rows, self.fleet = sheet, rows, fleet
        self.found: list[tuple[Row, str, Part, str]] = []
        # `link` may hold a ticket's URL, and `switch` a rack's own: the cells tell.
        is_all_parts = not sheet.columns.keys() & {"cube", "host"}
        self.columns = [
            column
            for column in PART_COLUMNS
            if column in sheet.columns and any(_form(row.cells.get(column, "")) for row in rows)
        ] or [column for column in PART_COLUMNS if is_all_parts and column in sheet.columns]

    def others(self) -> Iterator[Row]:
        """The rows of cubes and hosts. The rest wait for `resolve`, as their cubes may be new."""
        for row in self.rows:
            column, part, text = self._named(row)
            if part:
                self.found.append((row, column, part, text))
            elif text:
                is_cube = text.count("/") == 1 or any(pod.cube(text) for pod in self.fleet.pods)
                yield Row(row.line, {**row.cells, "cube" if is_cube else "host": text})
            else:
                yield row

    def _named(self, row: Row) -> tuple[str, Part | None, str]:
        cells = row.cells
        if _form(port := cells.get("port", "")) is Part.PORT:
            return "port", Part.PORT, port
        for column in self.columns:
            if not (text := cells.get(column, "")):
                continue
            if column == "switch" and port:
                return "port", Part.PORT, f"{text}/{port}"
            return column, Part(column) if column in list(Part) else _form(text), text
        for column in ("host", "cube"):
            part = _form(text := cells.get(column, "")) if "/" in cells.get(column, "") else None
            if part and not (part is Part.SWITCH and self._is_cube(text, row)):
                return column, part, text
        return "", None, ""

    def _is_cube(self, address: str, row: Row) -> bool:
        """A cube may be named like a switch."""
        pod_name, name = address.split("/")
        pod = self.fleet.pod(pod_name)
        is_new = not pod or pod.managed or row.cells.keys() & {"port", "host", "position"}
        return "cube" in row.cells and bool(is_new or (pod and pod.cube(name)))

    def resolve(self, seen: Observation, default_pod: str) -> None:
        fleet = _with_new_cubes(self.fleet, seen) if self.found else self.fleet
        only_pod = fleet.pods[0].name if len(fleet.pods) == 1 else ""
        lines: dict[tuple[Part, str], int] = {}
        for row, column, part, text in self.found:
            try:
                pod = row.cells.get("pod") or default_pod or only_pod
                failure = _failure(fleet, row, part, text, pod)
                if (first := lines.setdefault((part, failure.address), row.line)) != row.line:
                    message = f"this part is already on line {first}; keep one"
                    raise BadValue("duplicate-name", message)
                column = "state"
                state = parse_state(row.cells.get("state", ""))
                if state not in (FAILED, State.READY):
                    message = f"a {part} cannot be {state}; write `failed` or `ok`"
                    raise BadValue("bad-value", message)
                note = " ".join(row.cells.get("note", "").split())
                seen.parts[replace(failure, note=note)] = state == FAILED
            except BadValue as error:
                self.sheet.report(row, column, error.code, str(error))


def _failure(fleet: Fleet, row: Row, part: Part, text: str, pod: str) -> Failure:
    """A short address takes its cube and its pod from the row."""
    cube = row.cells.get("cube", "")
    if part is Part.SWITCH and cube not in ("", text):
        message = f"this row has a cube and a switch; drop the cube, or give the link {text}+ or -"
        raise BadValue("bad-address", message)
    if part in (Part.LINK, Part.CHIP) and "/" not in text:
        if not cube:
            message = f"{quoted(text)} has no cube; give it in a `cube` column"
            raise BadValue("missing-key", message)
        text = f"{cube}/{text}"
    if text.count("/") == (0 if part is Part.SWITCH else 1):
        if not pod:
            message = "this row has no pod; fill in a `pod` column, or pass --pod"
            raise BadValue("missing-key", message)
        text = f"{pod}/{text}"
    return resolve(fleet, part, text)


def _with_new_cubes(fleet: Fleet, seen: Observation) -> Fleet:
    pods = {fold(pod.name): pod for pod in fleet.pods}
    for key, found in seen.pods.items():
        pod = pods.get(key) or Pod(found.name, GENERATIONS[found.generation], ())
        new = [Cube(c.name, c.port) for c in found.cubes.values() if not pod.cube(c.name)]
        pods[key] = replace(pod, cubes=(*pod.cubes, *new))
    return Fleet(tuple(pods.values()))
