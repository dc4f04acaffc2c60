"""The chip generations, as data."""

from dataclasses import dataclass

from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold
from tpuplan.text.words import quoted, suggestion


@dataclass(frozen=True)
class Generation:
    name: str
    max_cubes: int
    link_gb_per_s: float
    bf16_tflops: float
    hbm_gib: float
    ports: int
    twist_offered: bool | None  # None where nothing public says
    devices_per_chip: int = 1  # as JAX sees them
    most_cubes_offered: int | None = None  # in one slice, where that is less than a pod


GENERATIONS = {
    generation.name: generation
    for generation in (
        Generation("v4", 64, 50, 275, 32, 136, True),
        Generation("v5p", 140, 100, 459, 95, 148, True, most_cubes_offered=96),
        Generation("tpu7x", 144, 100, 2307, 192, 152, None, devices_per_chip=2),
    )
}
WITHOUT_OCS = ("v5e", "v5litepod", "v6e")


def parse_generation(text: str) -> Generation:
    name = fold(text)
    if name in WITHOUT_OCS:
        raise BadValue(
            "no-ocs",
            f"{name} pods are 2D and have no optical circuit switch (OCS), so there is nothing "
            f"to plan; use one of {', '.join(GENERATIONS)}",
        )
    if name not in GENERATIONS:
        mend = suggestion(name, GENERATIONS)
        raise BadValue("bad-value", f"unknown generation {quoted(text)}; {mend}")
    return GENERATIONS[name]
