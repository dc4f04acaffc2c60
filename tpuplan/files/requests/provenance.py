"""The files that a run read, set beside those that the plan's requests came from."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from tpuplan.model.plan import Plan
from tpuplan.model.problem import TpuplanError
from tpuplan.model.request import Request, Requests
from tpuplan.model.sources import NO_FILE, Elsewhere, Sources, Standing
from tpuplan.reading.encoding import read_text
from tpuplan.text.names import fold


def source_of(path: Path) -> str:
    """Links are kept: a mount or a deployment moves their targets with every update."""
    path = path.absolute()
    if path.parts[1:2] in (("dev",), ("proc",)):  # such as /dev/stdin, which is another each time
        path = Path(os.path.realpath(path))
    return str(path) if path.is_file() else NO_FILE


def learnt(previous: Plan | None, requests: Sequence[Request]) -> Sources:
    """A request with no file leaves the record as it is: it may be the plan's own, asked again."""
    known = previous.sources if previous else Sources()
    had = previous.listed if previous else set()
    news = {
        key: request.source or NO_FILE
        for request in requests
        for key in [fold(request.name)]
        if not request.ad_hoc and (request.source or key not in had)
    }
    return Sources({**known.files, **news}, known.folder)


def not_read(previous: Plan | None, requests: Sequence[Request] | None) -> dict[str, Elsewhere]:
    """By folded name, each request of the plan whose absence from this list says nothing."""
    if previous is None or requests is None:
        return {}
    recorded = previous.sources.absolute()
    read = {path and os.path.realpath(path) for path in _read(requests, recorded, previous.listed)}

    @cache
    def elsewhere(path: str | None) -> Elsewhere | None:
        if path is None:
            return Elsewhere(Standing.UNRECORDED)
        if (path and os.path.realpath(path)) in read:
            return None
        if path == NO_FILE:
            return Elsewhere(Standing.UNREAD)
        return Elsewhere(Standing.GONE if _is_gone(path) else Standing.UNREAD, _shown(path))

    unread = {key: found for key in previous.listed if (found := elsewhere(recorded.get(key)))}
    asked = {fold(request.name) for request in requests}
    for path in requests.faulty if isinstance(requests, Requests) else ():
        # A request may have moved into this file, and one with no record may have come from it.
        text = _text_of(path)
        for key in previous.listed - asked:
            if key not in recorded or (key not in unread and key in text):
                unread[key] = Elsewhere(Standing.UNREAD, _shown(path))
    return unread


def _text_of(path: str) -> str:
    with suppress(OSError, TpuplanError):
        return fold(read_text(Path(path)))
    return ""


def _read(requests: Sequence[Request], recorded: Mapping[str, str], had: set[str]) -> set[str]:
    files = {request.source for request in requests if request.source is not None}
    files.update(requests.files if isinstance(requests, Requests) else ())
    made = {fold(r.name) for r in requests if r.source is None and not r.ad_hoc}
    if not files:
        return {NO_FILE} if made or not requests else set()
    has_own = any(key not in had or recorded.get(key) == NO_FILE for key in made)
    return files | {NO_FILE} if has_own else files


def _is_gone(path: str) -> bool:
    """One that we may not look at is not gone."""
    try:
        Path(path).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _shown(path: str) -> str:
    return min(os.path.relpath(path), path, key=len)
