"""Bringing the live systems to a proved plan."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import replace

from tpuplan.api.shared import SharedRun
from tpuplan.api.verify import proved_folder
from tpuplan.files.paths import PathText
from tpuplan.files.plan.chain import Chain
from tpuplan.files.plan.past import started_data
from tpuplan.files.plan.store import PlanStore
from tpuplan.files.state.store import StateStore
from tpuplan.live.announcing import Announcer
from tpuplan.live.choice import chosen_pods, skipped_switches, starts_in_windows
from tpuplan.live.cluster.survey import DEFAULT_PATIENCE
from tpuplan.live.gate import Gate
from tpuplan.live.hooks import DEFAULT_HOOK_TIMEOUT, Hook, Hooks
from tpuplan.live.outcome import outcome_data
from tpuplan.live.reconciler import Orders, Reconciler
from tpuplan.live.session import DEFAULT_TIMEOUT, Session
from tpuplan.live.switches.target import SwitchPod, compare
from tpuplan.live.target import Target
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Problem, TpuplanError, refusal
from tpuplan.model.progress import Progress
from tpuplan.results.applied import Applied
from tpuplan.text.words import listed


def apply(
    fleet: Fleet,
    folder: PathText,
    *,
    pods: Sequence[str] = (),
    dry_run: bool = False,
    confirm: Callable[[Applied], bool] = Orders.confirm,
    take_over: bool = False,
    force: bool = False,
    skip: Sequence[str] = (),
    before_stop: Hook | Hooks = None,
    on_ready: Hook | Hooks = None,
    hook_timeout: float = DEFAULT_HOOK_TIMEOUT,
    timeout: float = DEFAULT_TIMEOUT,
    patience: float = DEFAULT_PATIENCE,
    state: PathText | None = None,
    message: str = "",
    progress: Callable[[str], AbstractContextManager[Progress]] = Orders.progress,
    halt: Callable[[], Problem | None] = lambda: None,
    unattended: bool = False,
    clock: Callable[[], float] | None = lambda: time.time(),
    shared: SharedRun | None = None,
) -> Applied:
    """Raises only before anything is read. After that, trouble is in the result's `problems`.

    `halt` is asked before each change, and may give a reason to go no further. With `unattended`,
    retries of dark circuits back off, and the brake holds them. With no `clock`, as when the
    time is in doubt, no time limit begins to count.
    """
    skipped = skipped_switches(fleet, chosen_pods(fleet, pods, take_over=take_over), skip)
    warnings: list[Problem] = []
    store, states = PlanStore(folder, warn=warnings.append), StateStore(folder, state)
    plan, changes = (
        shared.proved if shared else proved_folder(store.path, fleet, needs_changes=False)
    )
    fleet = fleet.with_switches_out(plan.switches_out)
    chosen = chosen_pods(fleet, pods, take_over=take_over)
    if plan.rehearsal and not fleet.rehearsal:
        text = "this is a rehearsal's plan, and the fleet is real; name the real plan folder"
        raise refusal("rehearsal", text, store.path)

    def objection() -> Problem | None:
        text = "the plan has changed since it was shown, and is applied no further; run again"
        is_current = store.is_current(plan, *shared.later()) if shared else store.is_current(plan)
        return halt() if is_current else Problem("stale-plan", text)

    with ExitStack() as stack:
        if not dry_run:
            stack.enter_context(shared.locked() if shared else states.locked())
        stop_hooks, ready_hooks = (
            hook
            if isinstance(hook, Hooks)
            else stack.enter_context(closing(Hooks(hook, hook_timeout)))
            for hook in (before_stop, on_ready)
        )
        chain = shared.chain if shared else Chain(store.path)
        ancestry = chain.ancestry(plan, changes, is_rehearsal=fleet.rehearsal)
        gate = Gate(ancestry, stop_hooks, take_over=take_over, force=force)
        announcer = Announcer(states.path, fleet, ancestry, ready_hooks)
        session = stack.enter_context(
            Session(timeout, is_unattended=unattended, lease=shared.lease if shared else None)
        )
        switched = [
            SwitchPod(session, states, gate, fleet, pod, skipped.get(pod.name, ()))
            for pod in chosen
            if pod.control
        ]
        targets: list[Target] = [*switched]
        if controls := dict.fromkeys(pod.cluster for pod in chosen if pod.cluster):
            from tpuplan.live.cluster.reading import Clusters
            from tpuplan.live.cluster.target import ClusterTarget

            clusters = shared.clusters() if shared else stack.enter_context(closing(Clusters()))
            for its in ([pod for pod in chosen if pod.cluster == c] for c in controls):
                targets.append(
                    ClusterTarget(session, states, gate, fleet, its, objection, patience, clusters)
                )

        def before_changes(before: Applied) -> None:
            announcer.note_starts(before, is_latest=store.is_current(plan))

        def refusals(before: Applied) -> Iterable[Problem]:
            return (
                starts_in_windows(fleet, plan, before, clock()) if clock and not unattended else ()
            )

        orders = Orders(dry_run, confirm, progress, objection, refusals, before_changes)
        applied = Reconciler(session, gate, targets, orders).run(lambda: compare(fleet, switched))
        ready = {report.name for report in applied.slices if report.ready}
        has_run = announcer.has_begun and clock
        started = started_data(fleet, plan, store.path, ready) if has_run else {}
        try:
            # A rehearsal of the real plan leaves no mark on it.
            if (
                applied.changed or applied.outcomes or started
            ) and plan.rehearsal == fleet.rehearsal:
                body = (
                    outcome_data(applied, plan.digest)
                    if applied.changed or applied.outcomes
                    else {}
                )
                store.record(message or "apply", body | started, (clock or time.time)())
        except TpuplanError as error:
            warnings += [replace(problem, severity="warning") for problem in error.problems]
        warnings += announcer.announce(applied)
    others = [pod.name for pod in fleet.pods if not pod.is_controlled and not pods]
    notes = [f"No `control`, and so left as they are: {listed(others)}."] * bool(others)
    return replace(applied, problems=(*applied.problems, *warnings), notes=(*applied.notes, *notes))
