"""Host-name ranges such as `tpu-a1-[01-16]`."""

import re
from itertools import product
from math import prod

from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import parse_name
from tpuplan.text.words import counted, quoted
from tpuplan.topology.cube import CUBE_HOSTS

_SPAN = re.compile(r"\s*([0-9]{1,12})\s*(?:-\s*([0-9]{1,12})\s*)?")


def expand_hosts(text: str) -> tuple[str, ...]:
    """The 16 names that a range stands for. They are counted before any is made."""
    pieces = re.split(r"\[([^\[\]]*)\]", parse_name(text))
    if any("[" in piece or "]" in piece for piece in pieces):
        raise _malformed(text)
    groups = [[_span(text, span) for span in group.split(",")] for group in pieces[1::2]]
    check_host_count(prod(sum(len(numbers) for numbers, _ in group) for group in groups))
    choices = [[piece] for piece in pieces]
    choices[1::2] = [
        [str(number).zfill(width) for numbers, width in group for number in numbers]
        for group in groups
    ]
    return tuple("".join(parts) for parts in product(*choices))


def check_host_count(count: int) -> None:
    if count != CUBE_HOSTS:
        raise BadValue(
            "bad-hosts",
            f"this names {counted(count, 'host')} and a cube has {CUBE_HOSTS}; "
            "give 16 names, or a range such as `tpu-a1-[01-16]`",
        )


def _span(text: str, span: str) -> tuple[range, int]:
    match = _SPAN.fullmatch(span)
    if not match or int(match[2] or match[1]) < int(match[1]):
        raise _malformed(text)
    return range(int(match[1]), int(match[2] or match[1]) + 1), len(match[1])


def _malformed(text: str) -> BadValue:
    return BadValue(
        "bad-hosts",
        f"{quoted(text)} is not a host range; put rising numbers in brackets: `tpu-a1-[01-16]`",
    )
