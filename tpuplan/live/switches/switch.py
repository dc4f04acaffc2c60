"""One switch in one run: read again, write, and believe only the read-back."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import TypeVar

from tpuplan.integrations.driver import CallFailed, Driver
from tpuplan.live.session import FIRST_PAUSE, TRIES, Session
from tpuplan.model.circuit import Pair
from tpuplan.model.live_table import LiveCircuit, LiveTable
from tpuplan.model.permit import Permit
from tpuplan.model.problem import Problem

Work = TypeVar("Work")

_LONGEST_PAUSE = 1.0
_RESEND_SECONDS = 2.0  # after a call that was answered as a success, and did not do it


class Halt(Exception):
    """A switch did not do as told, so its pod goes no further."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


def pauses() -> Iterator[float]:
    pause = FIRST_PAUSE / 2
    while True:
        yield (pause := min(_LONGEST_PAUSE, 1.5 * pause))


def _with_known_ports(table: LiveTable, before: LiveTable) -> LiveTable:
    """A deleted circuit may stay in the status, which gives no ports. It still has its old ones."""
    if all(circuit.is_configured for circuit in table.circuits):
        return table
    ports = {circuit.key: circuit.pair for circuit in before.circuits}
    return LiveTable(
        tuple(
            c if c.is_configured else c._replace(pair=ports.get(c.key) or c.pair)
            for c in table.circuits
        )
    )


class LiveSwitch:
    def __init__(self, session: Session, driver: Driver, pod: str, name: str) -> None:
        self.session, self.driver, self.pod, self.name = session, driver, pod, name
        self.table = LiveTable()  # as last read
        self.is_known = False  # whether that still holds, as far as we can tell
        self.is_written = False
        self.identity: str | None = None  # the device's own mark, if it gave one in this run

    def __str__(self) -> str:
        return f"{self.pod}/{self.name}"

    def read(self) -> None:
        self.is_known = False
        try:
            self.table = _with_known_ports(self.session.retrying(self.driver.read), self.table)
        except CallFailed as error:
            raise self.halt("switch-unreadable", f"cannot be read: {error}") from None
        self.is_known = True

    def read_again(self, changing: Collection[Pair] = ()) -> None:
        """Anything else that differs is another writer's doing, or our own write's gone wrong."""
        before = self.table
        self.read()
        was, now = (
            {(c.pair, c.key) for c in table.circuits if c.pair not in changing}
            for table in (before, self.table)
        )
        if was != now:
            raise self.halt(
                "switch-changed",
                "has changed since it was read; is somebody else writing to it, or do two URLs "
                "lead to it?",
            )

    def remove(self, keys: Mapping[Pair, str], permits: Sequence[Permit]) -> None:
        """From the table as it was just read.

        Those that it does not show are removed too, as it may have read empty by mistake.
        """
        is_sent = is_answered = False

        def pending() -> list[LiveCircuit]:
            shown = self.table.on(keys)
            if is_answered or (is_sent and self.table.circuits):
                return shown
            taken = {circuit.key for circuit in self.table.circuits if circuit.key}
            unseen = sorted(keys.keys() - self.table.pairs)
            return shown + [LiveCircuit(p, keys[p]) for p in unseen if keys[p] not in taken]

        def send(circuits: Sequence[LiveCircuit]) -> None:
            nonlocal is_sent, is_answered
            is_sent = True
            self.driver.remove(circuits, permits)
            is_answered = True

        self._drive("remove", keys, pending, send)

    def add(self, keys: Mapping[Pair, str]) -> None:
        """Until they are configured. Their light comes later."""
        self.read_again()
        self._drive(
            "add",
            keys,
            lambda: sorted(keys.keys() - self.table.pairs),
            lambda missing: self.driver.add({pair: keys[pair] for pair in missing}, self.table),
        )

    def halt(self, code: str, fault: str) -> Halt:
        return Halt(Problem(code, f"switch {self} {fault}", pod=self.pod, switch=self.name))

    def _drive(
        self,
        verb: str,
        pairs: Collection[Pair],
        pending: Callable[[], Sequence[Work]],
        send: Callable[[Sequence[Work]], None],
    ) -> None:
        """No call is repeated blindly: what is still to do comes from a read."""
        timeout, lit = self.session.timeout, self.table.lit.difference(pairs)
        sent, send_at, deadline, left = 0, 0.0, float("inf"), float("inf")
        error: CallFailed | None = None
        for pause in pauses():
            if not (work := pending()):
                break
            if error and len(work) < left:  # with a call a circuit, each has its own tries
                sent = 1
            now, left = time.monotonic(), len(work)
            if (error and (error.is_final or sent == TRIES)) or (not error and now >= deadline):
                said = error or f"it accepted them, but no reading showed that in {timeout:g}s"
                raise self.halt("write-failed", f"did not {verb} its circuits: {said}")
            if self.session.stop.is_set():
                raise self.halt("interrupted", "was left half way, as the run was interrupted")
            if now >= send_at and sent < TRIES:
                error, sent = self._send(send, work), sent + 1
                wait = FIRST_PAUSE * 4 ** (sent - 1) if error else min(_RESEND_SECONDS, timeout / 3)
                send_at = time.monotonic() + wait
                deadline = deadline if error else min(deadline, time.monotonic() + timeout)
            else:
                self.session.stop.wait(pause)
            self.read_again(pairs)
        if any(not c.may_light for c in self.table.on(lit - self.table.lit)):
            raise self.halt(
                "write-failed", f"put out other circuits when it was told to {verb} some"
            )

    def _send(
        self, send: Callable[[Sequence[Work]], None], work: Sequence[Work]
    ) -> CallFailed | None:
        was_written, self.is_written, before = self.is_written, True, self.table
        try:
            send(work)
        except CallFailed as error:
            if error.is_harmless:  # but it may be the second of several calls
                self.read()
                self.is_written, self.table = was_written or self.table != before, before
            return error
        return None
