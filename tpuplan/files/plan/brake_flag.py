"""How `sync` learns of an `allocate` that changed nothing, whose state it may not even share.

While its brake holds, it leaves a flag in the plan folder's own corner. Any other save turns it.
"""

from contextlib import suppress
from pathlib import Path

from tpuplan.files.writing.atomic import WORK, work_folder, write_file

_HELD, _RELEASED, _SYNCED, _PASSED_ON = "brake-held", "brake-released", "synced", "passed-on"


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


def note_sync(folder: Path) -> None:
    if not is_synced(folder):
        write_file(work_folder(folder) / _SYNCED, "")


def is_synced(folder: Path) -> bool:
    return (folder / WORK / _SYNCED).exists()


def pass_on(folder: Path, before: str | None, after: str | None) -> None:
    """Before a change that no person has looked at, so that it answers nothing."""
    digests = [*stands_for(folder, before), str(after)]
    write_file(work_folder(folder) / _PASSED_ON, " ".join(digests[-1000:]))


def stands_for(folder: Path, digest: str | None) -> list[str]:
    """A plan's digest, after those from which it was passed on."""
    with suppress(OSError, ValueError):
        digests = (folder / WORK / _PASSED_ON).read_text().split()
        if str(digest) in digests:
            return digests
    return [str(digest)]
