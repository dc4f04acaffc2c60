"""The state folder: a file for each pod, found by its switches' URLs and never by its name."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from tpuplan.files.paths import PathText
from tpuplan.files.reading.encoding import read_bytes
from tpuplan.files.writing.atomic import write_file
from tpuplan.files.writing.flushing import sync
from tpuplan.model.applied import Anchor, Lineage, Owned, PodState
from tpuplan.model.control import SwitchControl, device_of
from tpuplan.model.problem import refusal

STATE = Path("applied")
_FORMAT = "tpuplan/state/v1"
_LOCK_SECONDS = 5


class StateStore:
    def __init__(self, plan_folder: PathText | None, state: PathText | None = None) -> None:
        chosen = state or os.environ.get("TPUPLAN_STATE")
        self.path = Path(chosen) if chosen else Path(plan_folder or "plan") / STATE
        self._written: dict[str, str] = {}

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / "lock", timeout=_LOCK_SECONDS, mode=0o666)
        try:
            self.make()
            lock.acquire()
        except Timeout:
            message = "another tpuplan is applying with this state; wait for it to end"
            raise refusal("busy", message, self.path) from None
        except OSError as error:
            message = f"cannot keep the state here ({error.strerror}); give --state DIR"
            raise refusal("unwritable", message, self.path) from None
        try:
            yield
        finally:
            lock.release()

    def pod(self, control: SwitchControl) -> PodState:
        """The record that has the most of these switches, or a new one."""
        devices = [device_of(url) for _, url in control.urls]
        homes = Counter(self._homes[device] for device in devices if device in self._homes)
        name, count = homes.most_common(1)[0] if homes else ("", 0)
        if 2 * count <= len(devices):  # a few switches came from another pod
            name = sha256(" ".join(devices).encode()).hexdigest()[:16]
        state = self._pods.setdefault(name, PodState(name))
        for device in devices:
            home = self._pods[self._homes.get(device, name)]
            state.switches[device] = home.switches.pop(device, {})
            self._homes[device] = name
        return state

    def save(self, state: PodState) -> None:
        text = json.dumps(_pod_data(state)) + "\n"
        if text != self._written.get(state.name):
            write_file(self.path / "pods" / f"{state.name}.json", text)
            sync(self.path / "pods")  # the intent must outlast a crash
            self._written[state.name] = text

    def has_records(self) -> bool:
        return any(self.path.glob("pods/*.json")) or any(self.path.glob("clusters/*.json"))

    def make(self) -> None:
        """A folder that is ours alone is kept from git."""
        is_ours = not self.path.exists() or self.path.name == STATE.name
        if is_ours and not (self.path / ".gitignore").exists():
            write_file(self.path / ".gitignore", "*\n")

    @cached_property
    def _pods(self) -> dict[str, PodState]:
        paths = sorted((self.path / "pods").glob("*.json"), key=lambda path: path.stat().st_mtime)
        return {path.stem: self._read(path) for path in paths}

    @cached_property
    def _homes(self) -> dict[str, str]:
        """The newest record wins, if a switch has moved from one pod to another."""
        return {device: name for name, pod in self._pods.items() for device in pod.switches}

    def _read(self, path: Path) -> PodState:
        text = self._written[path.stem] = read_bytes(path).decode(errors="replace")
        try:
            return _pod_from(path.stem, json.loads(text))
        except (ValueError, KeyError, TypeError, AttributeError):
            message = (
                "this part of the state is damaged, or of a newer tpuplan; restore it. If you "
                "delete it, circuits that no plan wants any more count as foreign"
            )
            raise refusal("damaged-state", message, path) from None


def _pod_data(state: PodState) -> dict[str, Any]:
    return {
        "format": _FORMAT,
        "lineage": vars(state.lineage),
        "settled": state.settled,
        "slices": state.slices,
        "stopping": state.stopping,
        "switches": {
            device: [[*pair, *owned] for pair, owned in sorted(circuits.items())]
            for device, circuits in sorted(state.switches.items())
        },
    }


def _pod_from(name: str, data: dict[str, Any]) -> PodState:
    if data["format"] != _FORMAT:
        raise ValueError(data["format"])
    switches = {
        device: {(int(n), int(s)): Owned(str(owner), bool(lit)) for n, s, owner, lit in circuits}
        for device, circuits in data["switches"].items()
    }
    lineage = Lineage(**data["lineage"])
    lineage.anchor = Anchor(*lineage.anchor) if lineage.anchor else None
    return PodState(
        name, switches, dict(data["slices"]), list(data["stopping"]), lineage, data["settled"]
    )
