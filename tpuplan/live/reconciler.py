"""One `apply`: read, refuse or ask, then change one target, and then the others."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import chain

from tpuplan.live.gate import Gate
from tpuplan.live.session import Session
from tpuplan.live.target import Target
from tpuplan.model.problem import Problem, TpuplanError, errors_in
from tpuplan.model.progress import Progress, silent
from tpuplan.results.applied import Applied
from tpuplan.text.words import listed

_AT_ONCE = 4
_GRACE_SECONDS = 2.0  # in all, for hooks, before the work that needs none goes ahead


@dataclass(frozen=True)
class Orders:
    """What the caller decides."""

    dry_run: bool = False
    confirm: Callable[[Applied], bool] = lambda _: True
    progress: Callable[[str], AbstractContextManager[Progress]] = lambda _: nullcontext(silent)
    objection: Callable[[], Problem | None] = lambda: None  # to going on with this plan
    refusals: Callable[[Applied], Iterable[Problem]] = lambda _: ()  # of what it would start
    before_changes: Callable[[Applied], None] = lambda _: None


class Reconciler:
    def __init__(
        self, session: Session, gate: Gate, targets: Sequence[Target], orders: Orders
    ) -> None:
        self.session, self.gate, self.targets, self.orders = session, gate, targets, orders
        self.problems: list[Problem] = []
        self._hooks: dict[Target, list[Future[str | None]]] = {}  # that each still waits for
        self._shares = dict.fromkeys(targets, 0.0)
        self._grace = _GRACE_SECONDS
        self._is_proved = False  # some target has been written to, and did as told

    def run(self, compare: Callable[[], None]) -> Applied:
        """`compare` is called when all have been read."""
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            try:
                with self.orders.progress("Reading"):
                    list(pool.map(lambda target: target.read(), self.targets))
                compare()
                self._run(pool)
            except KeyboardInterrupt:
                self.session.lease.end()
                self.problems.append(Problem("interrupted", "interrupted; running again is safe"))
                pool.shutdown(cancel_futures=True)
        self.gate.finish({pod.name for target in self.targets for pod in target.pods})
        return replace(self._report(), dry_run=self.orders.dry_run)

    def _run(self, pool: ThreadPoolExecutor) -> None:
        self.problems += [problem for target in self.targets for problem in target.refusals()]
        self.gate.agree(cut for target in self.targets for cut in target.cuts())
        self.problems += self.orders.refusals(self._report())
        if self.problems or self.orders.dry_run:
            return
        readable = [target for target in self.targets if target.is_readable]
        changing = [target for target in readable if target.has_work()]
        if changing and not self.orders.confirm(self._report()):
            message = "nothing was changed, as it was not confirmed"
            self.problems.append(Problem("not-confirmed", message))
            return
        self.orders.before_changes(self._report())
        linger = self.gate.hooks.linger
        deadline = None if linger is None else time.monotonic() + linger
        with self.orders.progress("Applying") as progress:
            self._change_all(pool, changing, [t for t in readable if t not in changing], progress)
            while due := self._whose_hooks_have_ended(deadline):
                self._change_all(pool, due, [], progress)

    def _whose_hooks_have_ended(self, deadline: float | None) -> list[Target]:
        left = None if deadline is None else max(0, deadline - time.monotonic())
        ended = wait(list(chain(*self._hooks.values())), left, FIRST_COMPLETED).done
        return [
            target for target in self.targets if ended.intersection(self._hooks.get(target, ()))
        ]

    def _change_all(
        self,
        pool: ThreadPoolExecutor,
        changing: list[Target],
        settled: Sequence[Target],
        progress: Progress,
    ) -> None:
        def start(target: Target) -> Future[None]:
            def report(share: float) -> None:
                self._shares[target] = share
                progress(sum(self._shares.values()) / len(self._shares))

            return pool.submit(self._change, target, report)

        while changing and not self._is_proved:  # alone, until one has really been written to
            start(first := changing.pop(0)).result()
            self._is_proved = first.is_written and not first.is_halted
            if (
                first.is_written
                and first.is_halted
                and not self.session.lease.is_lost(first.pods[0].name)
            ):
                if left := dict.fromkeys((*changing, *self._hooks)):
                    names = listed(pod.name for target in left for pod in target.pods)
                    message = f"pod {first.pods[0].name} did not finish, so {names} did not start"
                    self.problems.append(Problem("not-ready", f"{message}; --pod chooses others"))
                changing, self._hooks = [], {}
        for future in wait([start(target) for target in (*changing, *settled)]).done:
            future.result()

    def _change(self, target: Target, progress: Progress) -> None:
        """The question, and each checkpoint, may have taken long enough for a new plan."""
        self._hooks.pop(target, None)
        with self.session.lease.changing(target.pods) as is_ours:
            if is_ours:
                self._change_ours(target, progress)

    def _change_ours(self, target: Target, progress: Progress) -> None:
        if self._must_not_go_on(target):
            return
        if runs := self.gate.prepare(target.cuts()):
            started = time.monotonic()
            wait(runs, max(0, self._grace))
            self._grace -= time.monotonic() - started
            if self._must_not_go_on(target):
                return
        unfinished = [run for run in runs if not run.done()]
        try:
            target.change(progress)
        except (TpuplanError, OSError) as error:
            cause = str(error).partition(";")[0]
            message = f"pod {target.pods[0].name} goes no further, for want of its state: {cause}"
            target.problems.append(Problem("unwritable", message))
            target.is_halted = True
        if unfinished and not target.is_halted:
            self._hooks[target] = unfinished

    def _must_not_go_on(self, target: Target) -> bool:
        if objection := self.orders.objection():
            target.problems.append(objection)
        return bool(objection) or self.session.stop.is_set()

    def _report(self) -> Applied:
        reports = {target: target.report() for target in self.targets}
        joined = Applied.joined(list(reports.values()))
        found = chain(*(t.problems for t in self.targets), joined.problems, self.problems)
        problems = tuple(dict.fromkeys((*found, *self.gate.warnings)))
        stops = self.gate.agreed.values()
        return replace(
            joined,
            stopping=tuple(cut.slice for cut in stops if not self.gate.is_restart(cut)),
            restarting=tuple(cut.slice for cut in stops if self.gate.is_restart(cut)),
            problems=problems,
            matches=joined.matches and not errors_in(problems),
            changed=any(target.is_written for target in self.targets),
            matching=tuple(p.name for t, its in reports.items() if its.matches for p in t.pods),
        )
