"""Which field each heading of a sheet gives, and in what unit."""

import re
from collections.abc import Mapping, Sequence

from tpuplan.model.problem import refusal
from tpuplan.text.units import UNITS
from tpuplan.text.words import listed, quoted, suggestion

_HEADING = re.compile(r"(.*?)(?:[(\[](.*)[)\]])?", re.DOTALL)
_MOST_LISTED = 30


class Headings:
    """`columns` maps each field to its other names. `chosen` has the user's own, in their place."""

    def __init__(self, columns: Mapping[str, str], chosen: Mapping[str, str], flag: str) -> None:
        _check_chosen(chosen, columns, flag)
        self.names = {
            other: name
            for name, others in columns.items()
            for other in (name, *others.split())
            if name not in chosen
        }
        self._ranks = {other: rank for rank, other in enumerate(self.names)}
        self._chosen = {heading.casefold(): (name, "") for name, heading in chosen.items()}
        for name, heading in chosen.items():  # `wall (s)` also gives a unit to a column `wall`
            bare, unit = _split(heading)
            if unit in UNITS:
                self._chosen.setdefault(bare, (name, unit))

    def field(self, heading: str) -> tuple[str | None, str]:
        """With its unit, as in `duration (h)` or `duration_s`."""
        bare, key, unit = self._parts(heading)
        chosen = self._chosen.get(heading.casefold()) or self._chosen.get(bare)
        return (chosen[0], unit or chosen[1]) if chosen else (self.names.get(key), unit)

    def rank(self, heading: str) -> int:
        """Lower for a name that comes earlier among its field's."""
        return self._ranks.get(self._parts(heading)[1], -1)

    def _parts(self, heading: str) -> tuple[str, str, str]:
        bare, unit = _split(heading)
        words = re.findall("[a-z0-9]+", bare)
        if "".join(words) not in self.names and len(words) > 1 and words[-1] in UNITS:
            unit = words.pop()
        return bare, "".join(words), unit


def found_text(headings: Sequence[str]) -> str:
    shown = listed((quoted(heading) for heading in headings if heading), _MOST_LISTED)
    return f"the headings found are {shown}"


def missing_text(missing: Sequence[Sequence[str]], headings: Sequence[str], flag: str) -> str:
    """`missing` has the choices for each column that a header lacks."""
    wanted = ", nor ".join(" or ".join(f"`{name}`" for name in choices) for choices in missing)
    if not any(headings):
        return f"found no header row; add one, since no column gives {wanted}"
    flags = " ".join(f"{flag} {choices[0]}=HEADING" for choices in missing)
    mend = f"name the right one with {flags}" if flag else "add or rename one"
    return f"no column gives {wanted}; {found_text(headings)}; {mend}"


def _split(heading: str) -> tuple[str, str]:
    match = _HEADING.fullmatch(heading[:1000].lower().strip("# :*"))
    return (match[1].strip().casefold(), (match[2] or "").strip()) if match else ("", "")


def _check_chosen(chosen: Mapping[str, str], columns: Mapping[str, str], flag: str) -> None:
    for name in chosen:
        if name not in columns:
            mend = suggestion(name, columns)
            raise refusal("usage", f"{flag}: there is no field {quoted(name)}; {mend}")
    if len({heading.casefold() for heading in chosen.values()}) < len(chosen):
        raise refusal("usage", f"{flag} gives one heading to two fields; keep one")
