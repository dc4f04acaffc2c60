"""The one way to a plan folder: read it, change it all or not at all, and retry after a race."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tenacity import Retrying, retry_if_exception, stop_after_attempt

from tpuplan.fabric.proof.records import check_digests
from tpuplan.files.paths import PathText
from tpuplan.files.plan import brake_flag
from tpuplan.files.plan.folder import PLAN, Folder, fingerprint_of, read_folder, says_rehearsal
from tpuplan.files.plan.history_changes import is_plan_change, read_change
from tpuplan.files.plan.history_file import HISTORY, next_line, read_entries
from tpuplan.files.plan.locating import folder_problems
from tpuplan.files.plan.past import parts_data, with_past
from tpuplan.files.plan.seal import check_seals
from tpuplan.files.plan.sources import read_left
from tpuplan.files.plan.writer import write_plan
from tpuplan.files.writing import atomic
from tpuplan.model.history import PlanChange
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem, TpuplanError, Warn, refusal
from tpuplan.results.allocation import Allocation
from tpuplan.results.history import Entry

_TRIES = 20


class PlanStore:
    """A plan folder. Trouble after a change has taken effect goes to `warn`."""

    def __init__(self, folder: PathText, *, warn: Warn | None = None) -> None:
        self.path = Path(folder)
        self.warn: Warn = warn or (lambda problem: warnings.warn(str(problem), stacklevel=2))
        self.written: Plan | None = None  # by this store, as it would now be read

    def load(self) -> Plan:
        """The plan, if the folder is as tpuplan wrote it."""
        return _unedited(read_folder(self.path))

    def running(self, *, fresh: bool = False, accept_edits: bool = False) -> Plan | None:
        """The plan that an allocation starts from; None only if the folder holds no part of one."""
        folder = read_folder(self.path)
        if folder.fingerprint is None and not folder.programs:
            return None
        if fresh and not folder.plan:  # whatever can be read still says which circuits have to go
            rehearsal = says_rehearsal(self.path)
            return Plan((), folder.programs, rehearsal=rehearsal, fingerprint=folder.fingerprint)
        plan = _readable(folder)
        try:
            return _unedited(folder)
        except TpuplanError as error:
            if fresh:
                return replace(plan, is_edited=True)
            if accept_edits:
                is_other_plan = folder.problems or any(check_digests(plan))
                digest = "edited" if is_other_plan else plan.digest
                return replace(plan, digest=digest, is_edited=True)
            mend = "or pass --accept-edits, to start from the files as they stand"
            raise TpuplanError([*error.problems, Problem("edited", mend, str(self.path))]) from None

    def save(self, allocation: Allocation, *, message: str = "") -> bool:
        """Write an allocation, whole or not at all. False if there was nothing to change.

        The message goes in the history, if the fleet keeps one.
        """
        previous = allocation.previous
        is_same_kind = previous and previous.rehearsal == allocation.fleet.rehearsal
        if previous and allocation.only_finishes:
            brake_flag.pass_on(self.path, previous.digest, allocation.plan.digest)
        elif is_same_kind and brake_flag.release(self.path):
            text = (
                "this releases the brake of `sync`, or its doubt of the clock; its next turn "
                "applies this plan"
            )
            self.warn(Problem("brake", text, str(self.path), severity="warning"))
        # Not even the lock is made by a run that changes nothing.
        if not allocation.changed and self._base(allocation.previous):
            if is_same_kind and (parts := self.new_parts(allocation)):
                self.record(message, parts, allocation.time)
            return False
        with atomic.locked(self.path, self.warn) as change:
            self.written = write_plan(change, allocation, self._base(allocation.previous), message)
        return True

    def update(
        self,
        decide: Callable[[Plan | None], Allocation],
        *,
        fresh: bool = False,
        accept_edits: bool = False,
        message: str = "",
    ) -> Allocation:
        """Decide from the running plan, and save. If another run writes first, decide again."""

        def attempt() -> Allocation:
            allocation = decide(self.running(fresh=fresh, accept_edits=accept_edits))
            self.save(allocation, message=message)
            return allocation

        is_race = retry_if_exception(
            lambda error: (
                isinstance(error, TpuplanError)
                and any(p.code == "stale-plan" for p in error.problems)
            )
        )
        return Retrying(retry=is_race, stop=stop_after_attempt(_TRIES), reraise=True)(attempt)

    def new_parts(self, allocation: Allocation) -> dict[str, Any]:
        """The failures and mends that are worth a line of their own, as no slice changes."""
        return (
            parts_data(allocation.down, self.path, starts=False) if allocation.fleet.history else {}
        )

    def record(self, message: str, body: dict[str, Any], time: float) -> None:
        """Add a line to the history for something that does not change the plan."""
        with atomic.locked(self.path, self.warn) as folder:
            line = next_line(self.path / HISTORY, message, {"events": []} | body, time)
            folder.commit((), append=[(HISTORY, line)])

    def is_current(self, *plans: Plan) -> bool:
        return fingerprint_of(self.path) in (plan.fingerprint for plan in plans)

    def changes_since(self, serial: int | None) -> tuple[int, list[PlanChange]]:
        """The changes after one, oldest first, with its serial. With none, the last alone."""
        path = self.path / HISTORY
        entries = list(read_entries(path, self.warn))
        changes = list(filter(is_plan_change, entries))
        if not changes:
            raise refusal("no-history", "the history has no change to undo", path)
        if serial is None:
            serial, later = changes[-1].serial - 1, changes[-1:]
        else:
            later = [entry for entry in changes if entry.serial > serial]
            _check_serial(serial, entries, path)
        return serial, [replace(read_change(e, path), sources=read_left(e)) for e in later]

    def _base(self, previous: Plan | None) -> Plan | None:
        """What the folder holds, which a change starts from. It must be `previous`, or nothing."""
        fingerprint = fingerprint_of(self.path)
        if previous is None or previous.fingerprint:
            if fingerprint == (previous and previous.fingerprint):
                return previous
        else:  # it was never read from a plan.yaml, so only its content can tell
            stored = self.running(fresh=True)
            if stored is None or not previous.differs_from(stored):
                return stored
        message = "the plan here is not the one that this allocation started from; run it again"
        raise refusal("stale-plan", message, self.path)


def _check_serial(serial: int, entries: list[Entry], path: Path) -> None:
    """Every line after it must be there, or the plans' digests could not show a gap."""
    serials = {0} | {entry.serial for entry in entries}
    if serial not in serials and serial + 1 not in serials:
        message = f"there is no change {serial}; the last is {max(serials)} (see `tpuplan log`)"
        raise refusal("bad-value", message, path)
    after = [entry.serial for entry in entries if entry.serial > serial]
    if after != list(range(serial + 1, serial + 1 + len(after))):
        message = f"a line after change {serial} is lost or doubled; choose a later change"
        raise refusal("history-gap", message, path)


def _readable(folder: Folder) -> Plan:
    mend = "restore it, or start over with --fresh"
    if folder.fingerprint is None:
        message = f"this is missing, but switch programs are here; {mend}"
        raise refusal("no-plan", message, folder.path / PLAN)
    if folder.plan is None:
        hint = Problem(
            "damaged-plan", f"the running state is unknown; {mend}", str(folder.path / PLAN)
        )
        raise TpuplanError([*folder.problems, hint])
    return folder.plan


def _unedited(folder: Folder) -> Plan:
    plan = folder.whole_plan()
    if problems := folder_problems(folder, [*check_digests(plan)] or check_seals(folder)):
        raise TpuplanError(problems)
    return with_past(plan, folder.path)
