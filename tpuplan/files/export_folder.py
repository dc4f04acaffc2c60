"""An export's folder. Each export replaces the one before, so no stale command is left to run."""

import json
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

from tpuplan.files.discovery import is_plan_folder
from tpuplan.files.writing import atomic
from tpuplan.model.problem import Warn, refusal
from tpuplan.reading.encoding import name_on_disk

_MANIFEST = Path(atomic.WORK, "exported.list")


def write_export(folder: Path, files: Mapping[str, str | bytes], warn: Warn) -> None:
    if is_plan_folder(folder):
        raise refusal("unwritable", "this is a plan folder; export to another", folder)
    with atomic.locked(folder, warn) as held:
        try:
            earlier = set(json.loads((folder / _MANIFEST).read_bytes()))
        except (FileNotFoundError, ValueError):
            earlier = set()
        for name in sorted(files.keys() - earlier):
            path = folder / name_on_disk(name)
            new = files[name]
            if path.is_file() and path.read_bytes() != (
                new.encode() if isinstance(new, str) else new
            ):
                message = (
                    "no export wrote this file, and it would be overwritten; use another --out"
                )
                raise refusal("unwritable", message, path)
        contents = [(Path(name_on_disk(name)), text) for name, text in files.items()]
        stale = [Path(name_on_disk(name)) for name in sorted(earlier - files.keys())]
        contents.append((_MANIFEST, json.dumps(sorted(files))))
        by_folder = groupby(contents, key=lambda entry: entry[0].parent)
        held.commit([(at, [(p.name, text) for p, text in run]) for at, run in by_folder], stale)
