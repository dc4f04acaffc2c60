"""Bringing the live systems to a proved plan."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from tpuplan.api.verify import proved_folder
from tpuplan.files.paths import PathText
from tpuplan.files.plan.store import PlanStore
from tpuplan.files.state.store import StateStore
from tpuplan.live.choice import chosen_pods, skipped_switches
from tpuplan.live.lineage import Descent
from tpuplan.live.outcome import outcome_data
from tpuplan.live.reconciler import Orders, Reconciler
from tpuplan.live.session import DEFAULT_TIMEOUT, Session
from tpuplan.live.switches.target import SwitchPod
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
    state: PathText | None = None,
    message: str = "",
    progress: Callable[[str], AbstractContextManager[Progress]] = Orders.progress,
) -> Applied:
    """Raises only before any switch is read. After that, trouble is in the result's `problems`."""
    chosen = chosen_pods(fleet, pods, take_over=take_over)
    skipped = skipped_switches(fleet, chosen, skip)
    orders = Orders(take_over, dry_run, confirm, before_stop, progress)
    warnings: list[Problem] = []
    store, states = PlanStore(folder, warn=warnings.append), StateStore(folder, state)
    plan, changes = proved_folder(store.path, fleet, needs_changes=False)
    descent = Descent(plan.digest or "", changes.start if changes else None, store.anchors)

    def objection() -> Problem | None:
        message = "the plan has changed since it was shown, and is applied no further; run again"
        return None if store.is_current(plan) else Problem("stale-plan", message)

    with nullcontext() if dry_run else states.locked(), Session(timeout) as session:
        targets = [
            SwitchPod(session, states, pod, plan, skipped.get(pod.name, ())) for pod in chosen
        ]
        applied = Reconciler(session, descent, objection, orders).run(targets)
        try:
            if applied.changed:
                store.record(message or "apply", outcome_data(applied, plan.digest))
        except TpuplanError as error:
            warnings += [replace(problem, severity="warning") for problem in error.problems]
    others = [pod.name for pod in fleet.pods if not pod.control and not pods]
    notes = [f"No `control`, and so left as they are: {listed(others)}."] * bool(others)
    return replace(applied, problems=(*applied.problems, *warnings), notes=(*applied.notes, *notes))
