"""How `sync` learns of an `allocate` that changed nothing, whose state it may not even share.

While its brake holds, it leaves a flag in the plan folder's own corner. Any other save turns it.
"""

from contextlib import suppress
from pathlib import Path

from tpuplan.files.writing.atomic import WORK, work_folder, write_file

_HELD, _RELEASED = "brake-held", "brake-released"


def raise_flag(folder: Path) -> None:
    write_file(work_folder(folder) / _HELD, "")


def lower_flag(folder: Path) -> None:
    (folder / WORK / _HELD).unlink(missing_ok=True)


def release(folder: Path) -> bool:
    with suppress(OSError):  # as a rule there is no flag
        (folder / WORK / _HELD).replace(folder / WORK / _RELEASED)
        return True
    return False


def release_path(folder: Path) -> Path:
    return folder / WORK / _RELEASED


def is_released(folder: Path) -> bool:
    return release_path(folder).exists()


def forget_release(folder: Path) -> None:
    (folder / WORK / _RELEASED).unlink(missing_ok=True)
