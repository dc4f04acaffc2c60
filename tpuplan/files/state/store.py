"""The state folder: a file for each pod, found by its switches' URLs and never by its name."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from tpuplan.files.paths import PathText
from tpuplan.files.state.records import pod_text, read_pods
from tpuplan.files.writing.atomic import write_file
from tpuplan.files.writing.flushing import sync
from tpuplan.files.writing.temporary import clear_abandoned
from tpuplan.model.applied import PodState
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
            for folder in (self.path, self.path / "pods", self.path / "clusters"):
                clear_abandoned(folder)
            yield
        finally:
            lock.release()

    def pod(self, control: SwitchControl) -> PodState:
        """The record that has the most of these switches, or a new one."""
        devices = [device_of(url) for _, url in control.urls]
        homes = Counter(self.homes[device].name for device in devices if device in self.homes)
        name, count = homes.most_common(1)[0] if homes else ("", 0)
        if 2 * count <= len(devices):  # a few switches came from another pod
            name = sha256(" ".join(devices).encode()).hexdigest()[:16]
        return self.pods.setdefault(name, PodState(name))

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
    def pods(self) -> dict[str, PodState]:
        return {state.name: state for state in read_pods(self.path)}

    @cached_property
    def homes(self) -> dict[str, PodState]:
        """By device, as it was read. The newest record wins, if a switch has changed pods."""
        return {device: state for state in self.pods.values() for device in state.switches}
