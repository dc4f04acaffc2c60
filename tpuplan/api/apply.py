"""Bringing the live systems to a proved plan."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import replace

from tpuplan.api.verify import proved_folder
from tpuplan.files.paths import PathText
from tpuplan.files.plan.store import PlanStore
from tpuplan.files.state.store import StateStore
from tpuplan.live.choice import chosen_pods, skipped_switches
from tpuplan.live.cluster.survey import DEFAULT_PATIENCE
from tpuplan.live.lineage import Descent
from tpuplan.live.outcome import outcome_data
from tpuplan.live.reconciler import Orders, Reconciler
from tpuplan.live.session import DEFAULT_TIMEOUT, Session
from tpuplan.live.switches.target import SwitchPod
from tpuplan.live.target import Target
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Problem, TpuplanError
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
    skip: Sequence[str] = (),
    before_stop: Callable[[str, str], str | None] = Orders.before_stop,
    timeout: float = DEFAULT_TIMEOUT,
    patience: float = DEFAULT_PATIENCE,
    state: PathText | None = None,
    message: str = "",
    progress: Callable[[str], AbstractContextManager[Progress]] = Orders.progress,
    halt: Callable[[], Problem | None] = lambda: None,
) -> Applied:
    """Raises only before anything is read. After that, trouble is in the result's `problems`.

    `halt` is asked before each change, and may give a reason to go no further.
    """
    chosen = chosen_pods(fleet, pods, take_over=take_over)
    skipped = skipped_switches(fleet, chosen, skip)
    orders = Orders(take_over, dry_run, confirm, before_stop, progress)
    warnings: list[Problem] = []
    store, states = PlanStore(folder, warn=warnings.append), StateStore(folder, state)
    plan, changes = proved_folder(store.path, fleet, needs_changes=False)
    descent = Descent(plan.digest or "", changes.start if changes else None, store.anchors)

    def objection() -> Problem | None:
        message = "the plan has changed since it was shown, and is applied no further; run again"
        return halt() if store.is_current(plan) else Problem("stale-plan", message)

    with ExitStack() as stack:
        stack.enter_context(nullcontext() if dry_run else states.locked())
        session = stack.enter_context(Session(timeout))
        targets: list[Target] = [
            SwitchPod(session, states, pod, plan, skipped.get(pod.name, ()))
            for pod in chosen
            if pod.control
        ]
        for control in dict.fromkeys(pod.cluster for pod in chosen if pod.cluster):
            from tpuplan.live.cluster.target import ClusterTarget

            its = [pod for pod in chosen if pod.cluster == control]
            target = ClusterTarget(
                session, states, fleet, plan, its, objection, patience=patience, take_over=take_over
            )
            targets.append(stack.enter_context(closing(target)))
        applied = Reconciler(session, descent, objection, orders).run(targets)
        try:
            if applied.changed:
                store.record(message or "apply", outcome_data(applied, plan.digest))
        except TpuplanError as error:
            warnings += [replace(problem, severity="warning") for problem in error.problems]
    others = [pod.name for pod in fleet.pods if not pod.is_controlled and not pods]
    notes = [f"No `control`, and so left as they are: {listed(others)}."] * bool(others)
    return replace(applied, problems=(*applied.problems, *warnings), notes=(*applied.notes, *notes))
