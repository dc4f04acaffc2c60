"""Changing many files of a folder as one step.

The new files are written aside, under `.tpuplan/staged`. Renaming that folder to `committed` is
the one step. After it the files are moved into place, and whoever finds `committed` still there
finishes the moves. So a crash leaves the old state, or one from which the new state follows.
"""

import json
import os
import shutil
import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tpuplan.files.writing.flushing import sync, sync_all
from tpuplan.files.writing.temporary import clear_abandoned, temporary_file
from tpuplan.model.problem import Problem, TpuplanError, Warn, refusal
from tpuplan.model.signals import handling

WORK = ".tpuplan"
LOCK_SECONDS = 600

Content = str | bytes | Iterable[str]
# A folder, and names with their content. Paths for thousands of files cost more than the writes.
Batch = tuple[Path, Iterable[tuple[str, Content]]]


@contextmanager
def locked(folder: Path, warn: Warn | None = None) -> Iterator["LockedFolder"]:
    """Hold a folder against other runs. The system frees the lock of a run that dies.

    An error means that nothing was changed. Trouble after a commit goes to `warn`.
    """
    from filelock import FileLock, Timeout

    held = LockedFolder(folder)
    try:
        with FileLock(work_folder(folder) / "lock", timeout=LOCK_SECONDS):
            _finish(folder)
            yield held
    except Timeout:
        message = "another tpuplan is writing this folder; wait for it to end"
        raise refusal("busy", message, folder) from None
    except OSError as error:
        place = Path(error.filename2).parent if error.filename2 else folder
        if not held.is_committed:
            waits = "an earlier change is not yet in place; mend that, and run this again"
            raise _write_error(place, error, waits if is_unfinished(folder) else None) from None
        message = (
            f"the change is made, but some files could not be put in place ({error.strerror}); "
            "do not use them until that is mended and any tpuplan command has read the folder"
        )
        if warn:
            warn(Problem("unfinished", message, str(place), severity="warning"))


class LockedFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_committed = False

    def commit(
        self,
        files: Iterable[Batch],
        remove: Iterable[Path] = (),
        append: Iterable[tuple[Path, bytes]] = (),
    ) -> None:
        """Write, remove and add to files, by paths relative to the folder: all of them or none."""
        staged = _stage(self.path, files, remove, append)
        # Past the point of no return, Ctrl-C would only leave work for the next command.
        with handling(signal.SIG_IGN, signal.SIGINT):
            staged.replace(self.path / WORK / "committed")
            self.is_committed = True
            sync(self.path / WORK)
            _finish(self.path)


def work_folder(folder: Path) -> Path:
    """tpuplan's own corner of a folder, which git ignores."""
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    clear_abandoned(folder)
    clear_abandoned(folder / WORK)
    if not (folder / WORK / ".gitignore").is_file():
        write_file(folder / WORK / ".gitignore", "*\n")
    return folder / WORK


def finish_earlier_change(folder: Path) -> None:
    if is_unfinished(folder):
        with locked(folder):
            pass


def is_unfinished(folder: Path) -> bool:
    return (folder / WORK / "committed").is_dir()


def _stage(
    folder: Path,
    files: Iterable[Batch],
    remove: Iterable[Path],
    append: Iterable[tuple[Path, bytes]],
) -> Path:
    staged = folder / WORK / "staged"
    shutil.rmtree(staged, ignore_errors=True)
    try:
        staged.mkdir()
        folders, written = {staged}, []
        for place, contents in files:
            if paths := _stage_batch(folder, place, contents, staged / "files" / place):
                written += paths
                folders.update(staged / "files" / part for part in (place, *place.parents))
        removals = [_check_inside(folder, path).as_posix() for path in remove]
        written.append(_write(staged / "remove.json", json.dumps(removals)))
        if additions := [_addition(folder, path, data) for path, data in append]:
            written.append(_write(staged / "append.json", json.dumps(additions)))
        sync_all([*written, *map(str, folders)])
    except BaseException:
        shutil.rmtree(staged, ignore_errors=True)
        raise
    return staged


def _stage_batch(
    folder: Path, place: Path, contents: Iterable[tuple[str, Content]], aside: Path
) -> list[str]:
    written: list[str] = []
    is_new = False
    for name, content in contents:
        if not written:
            _check_inside(folder, place / name)
            aside.mkdir(parents=True, exist_ok=True)
            is_new = not (folder / place).exists()
        if not is_new and (target := folder / place / name).is_dir():
            raise refusal("unwritable", "a folder is where a file must go; move it", target)
        written.append(_write(f"{aside}{os.sep}{name}", content))
    return written


def write_file(path: Path, content: Content) -> None:
    """Replace one file whole, or leave it as it was."""
    path = path.resolve() if path.is_symlink() and path.is_file() else path
    if path.exists() and not path.is_file() and not path.is_dir():  # a pipe or a terminal
        _write(path, content)
        return
    clear_abandoned(path.parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary_file(path.parent) as aside:
            _write(aside, content)
            sync(aside)
            if path.is_file():
                shutil.copymode(path, aside)
            aside.replace(path)
    except OSError as error:
        raise _write_error(path, error, None) from None


def _finish(folder: Path) -> None:
    committed = folder / WORK / "committed"
    if not committed.is_dir():
        return
    removals = committed / "remove.json"
    if removals.exists():
        for name in json.loads(removals.read_text(encoding="utf-8")):
            path = folder / _check_inside(folder, Path(name))
            path.unlink(missing_ok=True)
            with suppress(OSError):
                path.parent.rmdir()
        removals.unlink()
    if (additions := committed / "append.json").exists():
        for name, size, text in json.loads(additions.read_text(encoding="utf-8")):
            _append(folder / _check_inside(folder, Path(name)), size, text.encode())
        additions.unlink()
    if (committed / "files").is_dir():
        _move_contents(committed / "files", folder)
    shutil.rmtree(committed)


def _move_contents(source: Path, target: Path) -> None:
    """The deepest first: a reader that sees the top-level files change knows that all have."""
    for entry in sorted(os.scandir(source), key=lambda entry: (not entry.is_dir(), entry.name)):
        place = target / entry.name
        if not entry.is_dir():
            Path(entry).replace(place)
        elif os.path.lexists(place):
            _move_contents(Path(entry), place)
        else:
            Path(entry).replace(place)
            sync(place)  # it names a new parent
    sync(target)


def _addition(folder: Path, path: Path, data: bytes) -> tuple[str, int, str]:
    target = folder / path
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise refusal(
            "unwritable", "cannot add to this; make it a file that can be written", target
        )
    return path.as_posix(), target.stat().st_size if target.exists() else 0, data.decode()


def _append(path: Path, size: int, data: bytes) -> None:
    """A run that died may have added some or all of it already."""
    with path.open("a+b") as stream:
        stream.seek(size)
        done = stream.read(len(data))
        stream.write(data[len(done) :] if data.startswith(done) else data)
    sync(path)


def _check_inside(folder: Path, path: Path) -> Path:
    parent = (folder / path).parent
    if not parent.resolve().is_relative_to(folder.resolve()):
        raise refusal("unwritable", f"this leads outside {folder}; make it a plain folder", parent)
    for place in (folder / part for part in path.parents):
        if place.exists() and not place.is_dir():
            raise refusal("unwritable", "a file is where a folder must go; move it", place)
    return path


def _chunks(content: Content) -> Iterable[bytes]:
    if isinstance(content, bytes):
        return [content]
    return map(str.encode, [content] if isinstance(content, str) else content)


def _write(path: Path | str, content: Content) -> str:
    with open(path, "wb") as stream:  # noqa: PTH123
        stream.writelines(_chunks(content))
    return str(path)


def _write_error(path: Path, error: OSError, state: str | None) -> TpuplanError:
    cause = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror
    message = f"cannot write here ({cause or error}); {state or 'nothing was changed'}"
    return refusal("unwritable", message, path)
