"""The sources of a plan's requests, as plan.yaml and the history hold them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote_to_bytes

from pydantic import TypeAdapter, ValidationError

from tpuplan.files.plan.plan_spec import SourceSpec
from tpuplan.model.plan import Plan
from tpuplan.model.sources import NO_FILE, Sources
from tpuplan.results.history import Entry
from tpuplan.text.names import natural

_LEFT = "sources_before"


def anchored(plan: Plan, folder: Path) -> Plan:
    """With its sources relative to a folder, so that they move with the checkout."""
    home, files = os.path.realpath(folder), plan.sources.absolute()
    if home == plan.sources.folder:
        files = dict(plan.sources.files)
    relative = {
        path: _relative(Path(path), home)
        for path in set(files.values())
        if Path(path).is_absolute()
    }
    files = {key: relative.get(path, path) for key, path in files.items()}
    return replace(plan, sources=Sources(files, home))


def _relative(path: Path, home: str) -> str:
    """It follows only the links that lead nearer to the plan, such as one to the checkout."""
    ways = (
        os.path.relpath(Path(os.path.realpath(start), rest), home)
        for start in (*reversed(path.parents), path)
        if ".." not in (rest := path.relative_to(start)).parts
    )
    return min(map(Path, ways), key=lambda way: way.parts.count("..")).as_posix()


def sources_data(files: Mapping[str, str]) -> list[dict[str, Any]]:
    names = defaultdict(list)
    for key, path in files.items():
        names[_escaped(path)].append(key)
    return [
        ({"file": path} if path else {}) | {"requests": sorted(its, key=natural)}
        for path, its in sorted(names.items())
    ]


def read_sources(specs: Iterable[SourceSpec]) -> dict[str, str]:
    paths = ((_unescaped(spec.file or NO_FILE), spec.requests) for spec in specs)
    return {name: path for path, names in paths for name in names}


def left_data(base: Plan | None, plan: Plan) -> dict[str, Any]:
    """For the history: the sources of the requests that left, which a rollback may bring back."""
    had = base.sources.files if base else {}
    left = {key: path for key, path in had.items() if key not in plan.sources.files}
    return {_LEFT: sources_data(left)} if left else {}


def read_left(entry: Entry) -> dict[str, str]:
    """If they were edited beyond reading, the slices can still be brought back."""
    try:
        specs = TypeAdapter(list[SourceSpec]).validate_python(entry.data[_LEFT])
    except (KeyError, ValidationError):
        return {}
    return read_sources(specs)


def _escaped(path: str) -> str:
    """A file's name may be any bytes, and plan.yaml is text. As in a URL, %20 is a space."""
    text = os.fsencode(path).decode(errors="surrogateescape")
    odd = (
        quote(c, errors="surrogateescape") if c == "%" or not c.isprintable() else c for c in text
    )
    return re.sub("^ | $", "%20", "".join(odd))


def _unescaped(text: str) -> str:
    return os.fsdecode(unquote_to_bytes(text).replace(b"\0", b""))
