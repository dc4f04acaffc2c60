"""One `allocate` on a plan folder, from the files that it names."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tpuplan.api.allocate import allocate
from tpuplan.api.load import load_fleet, load_requests
from tpuplan.files.paths import PathText
from tpuplan.files.plan.brake_flag import is_synced
from tpuplan.files.plan.past import last_change_time
from tpuplan.files.plan.store import PlanStore
from tpuplan.live.held_pods import with_pods_held
from tpuplan.model.address import resolve_any
from tpuplan.model.fleet import Fleet
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem, TpuplanError, Warn, refusal, refusing
from tpuplan.model.request import Request, from_same_files
from tpuplan.results.allocation import Allocation
from tpuplan.results.note import Note


class Inputs(NamedTuple):
    fleet: PathText
    requests: Sequence[PathText]
    extra: Sequence[Request] = ()  # from no file
    failed: Sequence[str] = ()  # the addresses of parts that are taken to have died


def allocate_in(
    store: PlanStore,
    inputs: Inputs,
    options: Options,
    *,
    require_plan: bool,
    accept_edits: bool,
    message: str | None,
    is_check: bool = False,
) -> Allocation:
    """With no message, not even an empty one, it writes nothing. A check takes the time of the
    plan's last change, so that it never begins to fail by itself."""

    def decide(previous: Plan | None) -> Allocation:
        if previous is None and require_plan:
            mend = "check --out, or drop --require-plan"
            raise refusal("no-plan", f"there is no plan here; {mend}", store.path.resolve())
        fleet, from_files = _load(inputs, previous, store.warn)
        with refusing("--fail"):
            failures = [resolve_any(fleet, address) for address in inputs.failed]
        is_bare = options.finish and options == Options(finish=options.finish, now=options.now)
        if previous and is_bare and not any(inputs[1:]) and is_synced(store.path):
            return _finished(fleet, previous, options)
        return allocate(
            fleet.with_failures(failures) if failures else fleet,
            from_same_files(from_files, [*(from_files or ()), *inputs.extra])
            if inputs.requests or inputs.extra
            else None,
            previous=previous,
            options=replace(options, now=last_change_time(previous))
            if is_check and previous and options.now is None
            else options,
        )

    if message is None:
        return decide(store.running(fresh=options.fresh, accept_edits=accept_edits))
    return store.update(decide, fresh=options.fresh, accept_edits=accept_edits, message=message)


def _finished(fleet: Fleet, previous: Plan, options: Options) -> Allocation:
    """A job that ends itself makes no stop, and believes no failure, that `sync` would not."""
    pods = frozenset(pod.name for pod in fleet.pods)
    held = with_pods_held(fleet, previous, pods)
    found = allocate(
        held, previous=previous, options=replace(options, frozen=pods, trusts_clock=False)
    )
    note = Note("finished", "`sync` runs on this plan, so it makes any repairs and starts")
    return replace(found, only_finishes=True, notes=(note,))


def _load(inputs: Inputs, previous: Plan | None, warn: Warn) -> tuple[Fleet, list[Request] | None]:
    """With the problems of all the files at once."""
    problems: list[Problem] = []
    fleet = requests = None
    try:
        fleet = load_fleet(inputs.fleet, warn=warn)
    except TpuplanError as error:
        problems += error.problems
    try:
        if inputs.requests:
            requests = load_requests(inputs.requests, fleet, previous=previous)
    except TpuplanError as error:
        problems += error.problems
    if fleet is None or problems:
        raise TpuplanError(problems)
    return fleet, requests
