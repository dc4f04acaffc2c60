"""One `apply`: read, refuse or ask, then change one target, and then the others."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import chain

from tpuplan.live.lineage import Descent
from tpuplan.live.session import Session
from tpuplan.live.target import Target
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.model.progress import Progress, silent
from tpuplan.results.applied import Applied
from tpuplan.text.words import listed

_AT_ONCE = 4


@dataclass(frozen=True)
class Orders:
    """What the caller decides."""

    take_over: bool = False
    dry_run: bool = False
    confirm: Callable[[Applied], bool] = lambda _: True
    # Given a slice and its pod. It says what went wrong, if anything did.
    before_stop: Callable[[str, str], str | None] = lambda *_: None
    progress: Callable[[str], AbstractContextManager[Progress]] = lambda _: nullcontext(silent)


class Reconciler:
    def __init__(
        self,
        session: Session,
        descent: Descent,
        objection: Callable[[], Problem | None],
        orders: Orders,
    ) -> None:
        """`objection` says why the plan in hand must no longer be applied, if that is so."""
        self.session, self.descent, self.objection, self.orders = (
            session,
            descent,
            objection,
            orders,
        )
        self.targets: Sequence[Target] = ()
        self.problems: list[Problem] = []

    def run(self, targets: Sequence[Target]) -> Applied:
        self.targets = targets
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            try:
                self._run(pool)
            except KeyboardInterrupt:
                self.session.stop.set()
                self.problems.append(Problem("interrupted", "interrupted; running again is safe"))
                pool.shutdown(cancel_futures=True)
        return replace(self._report(), dry_run=self.orders.dry_run)

    def _run(self, pool: ThreadPoolExecutor) -> None:
        with self.orders.progress("Reading"):
            were_read = list(pool.map(lambda target: target.read(), self.targets))
        readable = [target for target, ok in zip(self.targets, were_read, strict=True) if ok]
        self.problems += [problem for target in self.targets for problem in self._refusals(target)]
        if self.problems or self.orders.dry_run:
            return
        changing = [target for target in readable if target.has_work()]
        if changing and not self.orders.confirm(self._report()):
            self.problems.append(
                Problem("not-confirmed", "nothing was changed, as it was not confirmed")
            )
            return
        with self.orders.progress("Applying") as progress:
            self._change_all(pool, changing, [t for t in readable if t not in changing], progress)

    def _refusals(self, target: Target) -> Iterator[Problem]:
        if self.orders.take_over:
            return
        name = target.pods[0].name
        if self.descent.is_old_checkout(target.lineage):
            yield Problem(
                "old-checkout",
                f"pod {name} has had this plan, and a later one since; is this an old checkout? "
                f"Update it, use `tpuplan rollback`, or pass --take-over --pod {shlex.quote(name)}",
                pod=name,
            )
        else:
            yield from target.refusals()

    def _change_all(
        self,
        pool: ThreadPoolExecutor,
        changing: list[Target],
        settled: Sequence[Target],
        progress: Progress,
    ) -> None:
        shares = dict.fromkeys((*changing, *settled), 0.0)

        def start(target: Target) -> Future[None]:
            def report(share: float) -> None:
                shares[target] = share
                progress(sum(shares.values()) / len(shares))

            return pool.submit(self._change, target, report)

        while changing:  # alone, until one has really been written to
            start(first := changing.pop(0)).result()
            if first.is_halted and first.is_written and changing:
                names = listed(pod.name for target in changing for pod in target.pods)
                message = f"pod {first.pods[0].name} did not finish, so {names} did not start"
                self.problems.append(Problem("not-ready", f"{message}; --pod chooses others"))
                changing = []
            if first.is_written:
                break
        for future in wait([start(target) for target in (*changing, *settled)]).done:
            future.result()

    def _change(self, target: Target, progress: Progress) -> None:
        if objection := self._prepare(target):
            target.problems.append(objection)
        elif not self.session.stop.is_set():
            try:
                self.descent.succeed(target.lineage)
                target.change(progress)
            except (TpuplanError, OSError) as error:
                cause = str(error).partition(";")[0]
                message = (
                    f"pod {target.pods[0].name} goes no further, for want of its state: {cause}"
                )
                target.problems.append(Problem("unwritable", message))
                target.is_halted = True

    def _prepare(self, target: Target) -> Problem | None:
        """The question, and each checkpoint, may have taken long enough for a new plan."""
        for name, pod in target.stopping():
            if (objection := self.objection()) or self.session.stop.is_set():
                return objection
            if why := self.orders.before_stop(name, pod):
                message = f"--before-stop failed for {name} ({why}), so pod {pod} is not changed"
                return Problem("before-stop", message, pod=pod, slice=name)
        return self.objection()

    def _report(self) -> Applied:
        parts = [target.report() for target in self.targets]
        joined = Applied.joined(parts)
        problems = chain(*(t.problems for t in self.targets), joined.problems, self.problems)
        return replace(
            joined,
            problems=tuple(dict.fromkeys(problems)),
            changed=any(target.is_written for target in self.targets),
        )
