"""The commented files that `tpuplan init` writes."""

from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from tpuplan.files.writing.atomic import write_file
from tpuplan.model.problem import TpuplanError, refusal


def write_starter(folder: Path) -> list[Path]:
    paths = [folder / "fleet.yaml", folder / "requests.yaml"]
    for path in paths:
        if path.exists() or path.is_symlink():
            raise refusal("unwritable", "this file exists; move it, or name another folder", path)
    try:
        for path in paths:
            write_file(path, (files(__name__) / path.name).read_bytes())
    except TpuplanError:
        with suppress(OSError):
            paths[0].unlink()
        raise
    return paths
