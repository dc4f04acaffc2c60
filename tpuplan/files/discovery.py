"""Which files under some paths are tpuplan's."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tpuplan.files.plan.folder import CHANGES, PLAN, PROGRAMS
from tpuplan.files.state.store import STATE
from tpuplan.files.writing import atomic
from tpuplan.model.problem import TpuplanError
from tpuplan.reading.document import Document
from tpuplan.reading.kinds import KINDS
from tpuplan.topology.cube import SWITCHES

SUFFIXES = (".yaml", ".yml", ".json")
_NOT_SEARCHED = {".git", ".hg", ".tox", "node_modules", "site-packages", atomic.WORK}
_SNIFFED_BYTES = 2**22
_FORMAT = re.compile(r"""(?:^|[{,]\s*)["']?format["']?\s*:\s*["']?\s*tpuplan""", re.I | re.M)
_STATE = re.compile(r'\{\s*"format": "tpuplan/(state|sync)/')
_KEYS = "|".join(sorted(set().union(*KINDS.values())))
_TOP_KEY = re.compile(rf"""\b({_KEYS})["']?\s*:""", re.I)
_INNER_KEYS = {"generation", "cubes", "shape", "north", "switch", "d_ff", "embedding_width"}


@dataclass
class Discovered:
    files: list[Path] = field(default_factory=list)
    plan_folders: list[Path] = field(default_factory=list)
    passed_over: int = 0


def discover(paths: Iterable[Path]) -> Discovered:
    found = Discovered()
    for path in paths:
        if path.is_dir():
            _search(path, found)
        else:
            found.files.append(path)
    found.files = _once(found.files)
    found.plan_folders = _once(found.plan_folders)
    return found


def plan_folder_of(path: Path) -> Path | None:
    """The plan folder that a file is a part of."""
    if path.name in (PLAN.name, CHANGES.name):
        folder = path.parent
    elif (
        path.stem in SWITCHES
        and path.suffix == ".yaml"
        and path.parent.parent.name == PROGRAMS.name
    ):
        folder = path.parent.parent.parent
    else:
        return None
    return folder if is_plan_folder(folder) else None


def is_plan_folder(folder: Path) -> bool:
    if (folder / atomic.WORK / "committed" / "files" / PLAN).exists():
        return True
    if "tpuplan/plan/" in _head(folder / PLAN, 4096).lower():
        return True
    # A plan.yaml that is gone or wrecked must not make the rest pass as loose files.
    has_programs = (folder / PROGRAMS).is_dir()
    return has_programs and "tpuplan/changes/" in _head(folder / CHANGES, 4096).lower()


def _search(root: Path, found: Discovered) -> None:
    plan_folders = set()
    for place, folders, names in os.walk(root):
        here = Path(place)
        folders[:] = sorted(name for name in folders if name not in _NOT_SEARCHED)
        if is_plan_folder(here):
            plan_folders.add(here)
            folders[:] = [name for name in folders if name != STATE.name]
            found.plan_folders.append(here)
        for name in sorted(names):
            path = here / name
            is_program = path.stem in SWITCHES and here.parent.name == PROGRAMS.name
            if is_program and here.parent.parent in plan_folders:
                continue
            if here in plan_folders and name in (PLAN.name, CHANGES.name):
                continue
            if path.suffix.lower() in SUFFIXES and path.is_file():
                if _looks_like_ours(path):
                    found.files.append(path)
                else:
                    found.passed_over += 1


def _looks_like_ours(path: Path) -> bool:
    """A file of ours that does not parse, or has lost its `format`, must still be reported."""
    text = _head(path, _SNIFFED_BYTES)
    if _STATE.match(text):  # `apply` keeps that, and checks it itself
        return False
    if _FORMAT.search(text):
        return True
    if not _TOP_KEY.search(text):
        return False
    try:
        data = Document(path).tree.data
    except TpuplanError:
        return False
    values = (
        [data.get(key) for keys in KINDS.values() for key in keys] if isinstance(data, dict) else []
    )
    entries = [
        entry for value in values for entry in (value if isinstance(value, list) else [value])
    ]
    return any(isinstance(entry, dict) and _INNER_KEYS & entry.keys() for entry in entries)


def _head(path: Path, size: int) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(size)
    except OSError:
        return ""
    return data.decode(json.detect_encoding(data), errors="replace").lstrip("\ufeff")


def _once(paths: list[Path]) -> list[Path]:
    return list({path.resolve(): path for path in paths}.values())
