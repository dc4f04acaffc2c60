"""What the switches hold, against the plan."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tpuplan.api.plans import load_plan
from tpuplan.fabric.drift import compare, programmed_pods
from tpuplan.files.export_folder import write_export
from tpuplan.files.paths import PathText
from tpuplan.files.plan.changes_file import changes_data
from tpuplan.files.read_back import read_back
from tpuplan.model.circuit import Changes
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.problem import Warn, refusal
from tpuplan.results.drift import Drift, ReadBack


def drift(
    fleet: Fleet,
    folder: PathText,
    live: PathText | None = None,
    *,
    save: PathText | None = None,
    warn: Warn = lambda _: None,
) -> Drift:
    """Compare the plan with a folder of read-backs, or with none, with the switches themselves."""
    if live and save:
        raise refusal("usage", "--save keeps what is read from the switches; drop it, or LIVE_DIR")
    plan = load_plan(folder)
    fleet = fleet.with_switches_out(plan.switches_out)
    contexts = [] if live else [pod.cluster.context for pod in fleet.pods if pod.cluster]
    result = Drift((), (), 0, (), ())
    if not contexts or save or any(pod.control for pod in fleet.pods):
        found, files = read_switches(programmed_pods(fleet, plan), live)
        if save:
            write_export(Path(save), files, warn)
        result = replace(compare(fleet, plan, found.tables), problems=tuple(found.problems))
    elif plan.programs:
        result = compare(fleet, plan, {})
    if contexts:
        from tpuplan.live.cluster.reading import differences

        resources, problems = differences(fleet, plan)
        result = replace(result, problems=(*result.problems, *problems), resources=tuple(resources))
        result = replace(result, clusters=len(set(contexts)), unread_clusters=len(problems))
    return replace(result, digest=plan.digest)


def read_switches(pods: dict[str, Pod], live: PathText | None) -> tuple[ReadBack, dict[str, str]]:
    if live:
        return read_back(Path(live), pods), {}
    from tpuplan.live.switches.reading import read_live

    return read_live(pods)


def mend_data(found: Drift) -> dict[str, Any]:
    """The least change, with the keys of changes.yaml."""
    return changes_data(Changes(None, found.digest, found.changes))
