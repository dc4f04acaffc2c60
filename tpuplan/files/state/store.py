"""The state folder: a file for each pod, found by its switches' URLs and never by its name."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from tpuplan.files.paths import PathText
from tpuplan.files.state.records import StoredPod, pod_text, read_pods
from tpuplan.files.writing.atomic import write_file
from tpuplan.files.writing.flushing import sync
from tpuplan.files.writing.temporary import clear_abandoned
from tpuplan.model.applied import Lineage, PodState
from tpuplan.model.control import SwitchControl, device_of
from tpuplan.model.problem import refusal
from tpuplan.reading.encoding import read_bytes

STATE = Path("applied")
_LOCK_SECONDS = 5


class StateStore:
    def __init__(self, plan_folder: PathText | None, state: PathText | None = None) -> None:
        chosen = state or os.environ.get("TPUPLAN_STATE")
        self.path = Path(chosen) if chosen else Path(plan_folder or "plan") / STATE

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / "lock", timeout=_LOCK_SECONDS, mode=0o666, thread_local=False)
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
            for folder in (self.path, self.path / "pods", self.path / "clusters"):
                clear_abandoned(folder)
            yield
        finally:
            lock.release()

    def pod(self, control: SwitchControl) -> PodState:
        """The record that has the most of these switches, or a new one."""
        return self.pods[self._name_for(control)]

    def lineage(self, control: SwitchControl) -> Lineage:
        stored = self.stored.get(self._name_for(control))
        return stored.lineage if stored else Lineage()

    def home_of(self, device: str) -> PodState | None:
        return self.pods[self._homes[device]] if device in self._homes else None

    def save(self, state: PodState) -> None:
        path, text = self.path / "pods" / f"{state.name}.json", pod_text(state)
        if not path.exists() or read_bytes(path) != text.encode():
            write_file(path, text)
            sync(path.parent)  # the intent must outlast a crash

    def has_records(self) -> bool:
        return any(self.path.glob("pods/*.json")) or any(self.path.glob("clusters/*.json"))

    def make(self) -> None:
        """A folder that is ours alone is kept from git."""
        is_ours = not self.path.exists() or self.path.name == STATE.name
        if is_ours and not (self.path / ".gitignore").exists():
            write_file(self.path / ".gitignore", "*\n")

    @cached_property
    def stored(self) -> dict[str, StoredPod]:
        return {its.name: its for its in read_pods(self.path)}

    @cached_property
    def pods(self) -> dict[str, PodState]:
        return _Unpacked(self.stored)

    @cached_property
    def _homes(self) -> dict[str, str]:
        """By device, as it was read. The newest record wins, if a switch has changed pods."""
        return {device: its.name for its in self.stored.values() for device in its.devices}

    def _name_for(self, control: SwitchControl) -> str:
        devices = [device_of(url) for _, url in control.urls]
        homes = Counter(self._homes[device] for device in devices if device in self._homes)
        name, count = homes.most_common(1)[0] if homes else ("", 0)
        if 2 * count <= len(devices):  # a few switches came from another pod
            return sha256(" ".join(devices).encode()).hexdigest()[:16]
        return name


class _Unpacked(dict[str, PodState]):
    """Each record is read whole only when it is asked for."""

    def __init__(self, stored: dict[str, StoredPod]) -> None:
        self.stored = stored

    def __missing__(self, name: str) -> PodState:
        return self.setdefault(
            name, self.stored[name].whole() if name in self.stored else PodState(name)
        )
