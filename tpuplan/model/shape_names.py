"""The ways in which people write a shape."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from tpuplan.model import limits
from tpuplan.model.generation import GENERATIONS, parse_generation
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import listed, quoted
from tpuplan.topology.cube import BLOCKS, CUBE_CHIPS, EDGE
from tpuplan.topology.shape import Shape, shapes_of
from tpuplan.topology.wiring import Wiring

_SPELLING = re.compile(
    r"(?:(?P<generation>[a-z][a-z0-9]*) ?- ?)?"
    r"(?P<size>[0-9]{1,9}(?: ?[x×*] ?[0-9]{1,9})*)"
    r"(?:[ _-]{0,3}(?P<wiring>twisted|t|regular|best|synthesized))?"
)
_MOST_CHIPS = limits.CUBES_A_POD * CUBE_CHIPS


class WrittenShape(NamedTuple):
    """A shape, with what else its spelling implies."""

    text: str
    shape: Shape
    generation: str | None
    wiring: Wiring | None


@lru_cache(maxsize=4096)
def parse_shape(text: str) -> WrittenShape:
    text = " ".join(text.split())
    match = _SPELLING.fullmatch(unicodedata.normalize("NFKC", text).lower())
    if not match:
        raise BadValue(
            "bad-shape",
            f"{quoted(text)} is not a shape; write three axes such as 4x4x8, "
            "or a size name such as v4-256",
        )
    generation = parse_generation(match["generation"]).name if match["generation"] else None
    numbers = [int(number) for number in re.findall("[0-9]+", match["size"])]
    if len(numbers) == 3:
        shape = _from_axes(numbers)
    elif len(numbers) == 1 and generation:
        shape = _from_cores(generation, numbers[0])
    else:
        alike = shapes_of(numbers[0]) if len(numbers) == 1 and numbers[0] <= _MOST_CHIPS else []
        mend = f"for {numbers[0]} chips write {alike[0]}" if alike else "write one such as 4x4x8"
        raise BadValue("bad-shape", f"{quoted(text)} does not have three axes; {mend}")
    suffix = match["wiring"]
    wiring = Wiring("twisted" if suffix == "t" else suffix) if suffix else None
    return WrittenShape(text, shape, generation, wiring)


def shape_of_chips(chips: int) -> Shape:
    """The most cube-like shape of a size."""
    _check_size(chips)
    if shapes := shapes_of(chips):
        return shapes[0]
    cores = [name for name in GENERATIONS if shapes_of(chips // 2) and chips % 2 == 0]
    raise BadValue(
        "bad-shape",
        f"no slice has {chips:,} chips: sizes are 1, 2, 4, 8, 16, 32 and multiples of 64; "
        f"did you mean {listed(_sizes_near(chips), joiner='or')}?"
        + (f" ({cores[0]}-{chips} has {chips // 2} chips)" if cores else ""),
    )


def _sizes_near(chips: int) -> list[int]:
    if chips > CUBE_CHIPS:
        below = chips // CUBE_CHIPS * CUBE_CHIPS
        return [below, below + CUBE_CHIPS]
    below = 1 << max(chips, 1).bit_length() - 1
    return [below, 2 * below]


def _check_size(chips: int) -> None:
    if chips > _MOST_CHIPS:
        raise BadValue(
            "limit",
            f"{chips:,} chips is over the limit of {_MOST_CHIPS:,} for one slice; "
            "ask for a gang of smaller slices with `count`",
        )


def _from_cores(generation: str, cores: int) -> Shape:
    _check_size(cores // 2)
    if cores % 2 or not shapes_of(cores // 2):
        near = [f"{generation}-{2 * chips}" for chips in _sizes_near(cores // 2)]
        raise BadValue(
            "bad-shape",
            f"no slice has {cores} cores (size names count two a chip); "
            f"did you mean {listed(near, joiner='or')}?",
        )
    return shapes_of(cores // 2)[0]


def _from_axes(axes: list[int]) -> Shape:
    ascending = Shape(*sorted(axes))
    for block in BLOCKS:
        if sorted(block) == list(ascending):
            return Shape(*block)
    if all(axis and axis % EDGE == 0 for axis in axes):
        _check_size(ascending.chips)
        return ascending
    alike = shapes_of(ascending.chips) if ascending.chips <= _MOST_CHIPS else []
    raise BadValue(
        "bad-shape",
        f"{Shape(*axes)} cannot be built: every axis must be a multiple of 4, or the shape one "
        f"of {listed((Shape(*block) for block in BLOCKS), joiner='or')}"
        + (f"; {alike[0]} has the same number of chips" if alike else ""),
    )


def check_fits_a_pod(chips: int, largest_pod_cubes: int) -> None:
    most = largest_pod_cubes * CUBE_CHIPS
    if chips > most:
        cores = f"{chips // 2:,} chips ({chips:,} cores), " if chips // 2 <= most else ""
        raise BadValue(
            "never-fits",
            f"a slice of {chips:,} chips is larger than any pod, the largest having {most:,}; "
            f"did you mean {cores}another generation, or a gang of smaller slices?",
        )
