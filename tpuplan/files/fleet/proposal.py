"""The fleet that `size` proposes, as a file."""

import re
from dataclasses import asdict
from pathlib import Path

from tpuplan.files.writing.atomic import write_file
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.generation import GENERATIONS
from tpuplan.model.problem import refusal
from tpuplan.model.reliability import DEFAULT_RELIABILITY, Reliability
from tpuplan.reading.encoding import read_bytes
from tpuplan.text import yaml_out
from tpuplan.text.units import UNITS

_HEAD = "# A fleet proposed by `tpuplan size`.\n"
_UNEDITED = re.compile(
    re.escape(_HEAD).encode()
    + rb"format: \S+\n(reliability:.*\n(  \w+: .*\n)*)?pods:\n(  - \{name: [^\n\[{]*\}\n)+"
)


def write_proposal(path: Path, fleet: Fleet) -> None:
    """Only an earlier proposal is replaced, and not one that has become somebody's fleet."""
    if path.is_file() and (saved := read_bytes(path)).strip() and not _UNEDITED.fullmatch(saved):
        message = "this file exists, and is no unedited proposal; name another with --write-fleet"
        raise refusal("unwritable", message, path)
    data: dict[str, object] = {"format": "tpuplan/fleet/v1"}
    if stated := _stated(fleet.reliability):
        data["reliability"] = stated
    data["pods"] = list(map(_entry, fleet.pods))
    write_file(path, _HEAD + "".join(yaml_out.block(data)))


def _stated(reliability: Reliability) -> dict[str, object]:
    """So that an estimate of this fleet assumes what it was bought for."""
    lives = {} if reliability.is_default else reliability.lifetimes
    parts = {p: {"mtbf": _time(life.mtbf), "mttr": _time(life.mttr)} for p, life in lives.items()}
    usual, costs = asdict(DEFAULT_RELIABILITY.costs), asdict(reliability.costs)
    # With --no-faults there is nothing to write, as an empty `reliability` means the defaults.
    times = costs.items() if reliability.lifetimes else ()
    return {**parts, **{name: _time(time) for name, time in times if time != usual[name]}}


def _time(seconds: float) -> str:
    unit = next((unit for unit in "dhm" if not seconds % UNITS[unit]), "s")
    return f"{seconds / UNITS[unit]:.15g}{unit}"


def _entry(pod: Pod) -> dict[str, object]:
    usual = asdict(GENERATIONS[pod.generation.name])
    figures = {key: value for key, value in asdict(pod.generation).items() if value != usual[key]}
    site = {key: value for key in ("spares", "zone", "reservation") if (value := getattr(pod, key))}
    name, generation, cubes = pod.name, pod.generation.name, len(pod.cubes)
    return {"name": name, "generation": generation, "cubes": cubes, **site, **figures}
