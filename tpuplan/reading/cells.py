"""Numbers and durations as spreadsheets write them."""

import re
from collections.abc import Callable
from decimal import Decimal

from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import UNITS, parse_duration
from tpuplan.text.words import quoted

# Nearly every cell of a long sheet is like this, and no other rule bears on it.
_PLAIN = re.compile(r"[0-9]{1,9}(?:\.(?:[0-9]{1,2}|(?!000)[0-9]{4,20}))?")
_CLOCK = re.compile(r"([0-9]{1,9}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?")


def number_text(text: str, separator: str, has_decimal_commas: Callable[[], bool]) -> str:
    """A cell with a decimal comma or grouped digits, in plain digits."""
    if text.isalnum() or _PLAIN.fullmatch(text):
        return text
    text = re.sub(r"(?<=\d)[ \xa0\u202f'](?=\d{3})", "", text)
    if re.match(r"[-+]?[1-9]\d{0,2},\d{3}(?![\d,.])", text) and separator != ",":
        raise BadValue(
            "bad-value",
            f"the comma in {quoted(text)} is ambiguous; write it with a point or with none",
        )
    if re.match(r"[-+]?[1-9]\d{0,2}\.\d{3}(?![\d,])", text) and has_decimal_commas():
        raise BadValue(
            "bad-value",
            f"the point in {quoted(text)} is ambiguous beside decimal commas; drop it",
        )
    if re.match(r"[-+]?[1-9]\d{0,2}(,\d{3})+(?![\d,])", text):
        return text.replace(",", "")
    if re.match(r"[-+]?[1-9]\d{0,2}(\.\d{3})+,\d", text):
        text = text.replace(".", "")
    return text.replace(",", ".").replace("\u2212", "-")


def seconds(text: str, unit: str, plainly: Callable[[str], str]) -> float:
    """A duration: with its unit, in its column's unit, or as h:mm:ss."""
    if unit in UNITS and _PLAIN.fullmatch(text):
        return float(text) * UNITS[unit]
    if text[-1:] in UNITS and _PLAIN.fullmatch(text[:-1]):
        return float(text[:-1]) * UNITS[text[-1]]
    if clock := _CLOCK.fullmatch(text):
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3] or 0)
    plain = plainly(text)
    return parse_duration(plain + unit if plain[-1:].isdigit() else plain)


def whole_number(text: str, plainly: Callable[[str], str]) -> int:
    if text.isdecimal() and len(text) <= 15:
        return int(text)
    plain = plainly(text)
    if re.fullmatch(
        r"[-+]?\d{1,15}(\.\d*)?([eE]\+?\d)?|[-+]?\d(\.\d*)?[eE]\+0\d", plain
    ) and Decimal(plain) == int(Decimal(plain)):
        return int(Decimal(plain))
    raise BadValue("bad-type", f"{quoted(text)} is not a whole number; write one like 12")


def unguarded(cell: str) -> str:
    """Without the marks that make a spreadsheet keep a cell as text."""
    if formula := re.fullmatch(r'="(.*)"', cell):
        return formula[1]
    return cell[1:] if re.match(r"'[-+=@0-9]", cell) else cell
