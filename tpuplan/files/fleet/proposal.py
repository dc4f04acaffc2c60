"""The fleet that `size` proposes, as a file."""

import re
from dataclasses import asdict
from pathlib import Path

from tpuplan.files.writing.atomic import write_file
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.generation import GENERATIONS
from tpuplan.model.problem import refusal
from tpuplan.reading.encoding import read_bytes
from tpuplan.text import yaml_out

_HEAD = "# A fleet proposed by `tpuplan size`.\n"
_UNEDITED = re.compile(
    re.escape(_HEAD).encode() + rb"format: \S+\npods:\n(  - \{name: pod[0-9]+, [^\n]*\}\n)+"
)


def write_proposal(path: Path, fleet: Fleet) -> None:
    """Only an earlier proposal is replaced, and not one that has become somebody's fleet."""
    if path.is_file() and (saved := read_bytes(path)).strip() and not _UNEDITED.fullmatch(saved):
        message = "this file exists, and is no unedited proposal; name another with --write-fleet"
        raise refusal("unwritable", message, path)
    data = {"format": "tpuplan/fleet/v1", "pods": list(map(_entry, fleet.pods))}
    write_file(path, _HEAD + "".join(yaml_out.block(data)))


def _entry(pod: Pod) -> dict[str, object]:
    usual = asdict(GENERATIONS[pod.generation.name])
    figures = {key: value for key, value in asdict(pod.generation).items() if value != usual[key]}
    site = {key: value for key in ("zone", "reservation") if (value := getattr(pod, key))}
    name, generation, cubes = pod.name, pod.generation.name, len(pod.cubes)
    return {"name": name, "generation": generation, "cubes": cubes, **site, **figures}
