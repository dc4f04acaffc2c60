"""A fleet's switches, served on this machine."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tpuplan.api.load import load_fleet
from tpuplan.files.fleet.rehearsal import write_rehearsal_fleet
from tpuplan.files.paths import PathText
from tpuplan.integrations.emulator.client import tell
from tpuplan.integrations.emulator.device import Lie
from tpuplan.integrations.emulator.faults import devices_of
from tpuplan.integrations.emulator.incidents import Incident, Struck
from tpuplan.integrations.emulator.server import Emulator
from tpuplan.model.problem import refusal

__all__ = ["Incident", "Lie", "emulate", "tell_emulator"]


@contextmanager
def emulate(
    fleet: PathText,
    *,
    port: int = 0,
    write_fleet: PathText | None = None,
    driver: str | None = None,
    delay: float = 0,
    tune_time: float = 0,
    dead: Iterable[str] = (),
    never_tunes: Iterable[str] = (),
    ghosts: Iterable[str] = (),
) -> Iterator[Emulator]:
    """Serve until the block ends. The switches start empty, and keep nothing."""
    devices = devices_of(load_fleet(fleet), tune_time, dead, never_tunes, ghosts)
    try:
        emulator = Emulator(devices, port, delay)
    except OSError as error:
        message = f"cannot listen on port {port} ({error.strerror}); choose another with --port"
        raise refusal("busy", message) from None
    with emulator:
        if write_fleet:
            write_rehearsal_fleet(Path(fleet), Path(write_fleet), emulator.url, driver)
        yield emulator


def tell_emulator(fleet: PathText, incident: Incident) -> Struck:
    """`fleet` is the copy that a running emulator wrote."""
    return tell(load_fleet(fleet), incident)
