"""Every problem code, and what it means. Scripts match on these, so none is ever renamed."""

from collections.abc import Iterable
from typing import NamedTuple

from tpuplan.model.problem import Severity, refusal
from tpuplan.text.words import quoted, suggestion

# By topic. A warning's code begins with a tilde.
_CODES = {
    "The file": """
        unreadable        The file or folder cannot be opened or read.
        encoding          The file is not UTF-8 or UTF-16.
        syntax            The text is not valid YAML, JSON, CSV or the like, or it is cut short.
        tab-indent        A line of YAML is indented with a tab.
        duplicate-key     A key or a column is given twice.
        second-document   The file holds more than one YAML document.
        limit             An input, or the work that it asks for, is over a limit.
        nothing-to-check  `validate` found no file of tpuplan's.
        missing-format    The file has no `format` line.
        unknown-format    The file is of no kind that can be read here.
        newer-format      A later release wrote the file.
        wrong-format      The file is tpuplan's, but another kind was needed.
        ~skipped          Part of the input was passed over, or a switch was skipped.
    """,
    "Keys and values": """
        unknown-key       The key is not one of this format's.
        missing-key       A key, column or cell that is needed is not there.
        bad-type          The value is of another type than its key takes.
        bad-value         The value is out of range, or is not one of the choices.
        bad-name          The name holds a forbidden character, or is nearly another's.
        duplicate-name    Two things of one kind have the same name.
        conflict          Two statements contradict each other.
    """,
    "A fleet": """
        no-ocs            Pods of this generation have no optical switches.
        too-many-cubes    The pod has more cubes than its generation allows.
        duplicate-port    Two cubes or fibres are on one port.
        port-range        The switch has no such port.
        duplicate-patch   One fibre is patched twice.
        bad-hosts         A list of hosts is faulty, or does not have a cube's sixteen.
        duplicate-host    Two hosts have the same name.
        bad-failure       A failure does not name exactly one part.
        bad-address       The text is not the address of such a part.
        unknown-pod       There is no such pod.
        unknown-part      The fleet has no such cube, host or other part.
        bad-url           A switch's URL is faulty, or holds a password.
        duplicate-url     Two switches have one URL.
        ~repeated-failure         A failure is listed twice.
        ~too-many-spares          The pod keeps so many spares that little or nothing can run.
        ~overlapping-maintenance  Two entries of maintenance overlap on one part.
    """,
    "Requests": """
        bad-shape         No slice has this shape.
        bad-twist         The shape cannot have this twist.
        bad-wiring        The shape, or the command, cannot take this wiring.
        bad-pin           The request's `cubes` cannot be those of this slice.
        bad-origin        No block of this shape starts at this `origin`.
        never-fits        The request would not fit even if the fleet were empty and whole.
        ~file-gone        The file that a request came from is gone, and the request stays.
    """,
    "A plan folder": """
        no-plan           The folder holds no plan.
        damaged-plan      A file of the plan is lost or cannot be read.
        edited            The plan was changed after tpuplan wrote it.
        stale-changes     `changes.yaml` is cut short, or does not lead to this plan.
        bad-slice         A slice's cubes or offsets do not make up its shape.
        bad-gang          A gang has too few members, or they are of two generations or zones.
        wrong-place       A switch's program is in the file of another switch.
        missing-program   A switch has no program.
        ~torn-line        A line of the history cannot be read, and is passed over.
    """,
    "The proof": """
        port-twice        Two circuits use one port.
        chip-twice        Two slices use one chip.
        failed-part       A slice uses a part that has failed, or that it may not have.
        missing-circuit   A slice lacks a circuit, and no failure excuses that.
        wrong-circuit     A circuit joins chips that are not neighbours in their slice.
        stray-circuit     A circuit belongs to no slice.
        joins-slices      A circuit joins two slices.
        wrong-label       A circuit bears the name of another slice than its own.
        wrong-state       A slice is not in the state that the plan gives it.
        wrong-pod         A slice is in a pod that cannot take it.
        cabling-changed   The fleet's cabling has changed since the plan was made.
        ~degraded-slice   A slice runs with links missing.
        ~broken-slice     A slice cannot run.
        ~at-risk          A slice on GKE has a bad node, and its Slice is still alive.
    """,
    "Live systems": """
        no-control        No pod has a `control` by which to reach it.
        not-confirmed     Nobody agreed to the change, or to a stop that it now needs.
        old-checkout      The plan does not follow the last one that was applied.
        foreign-circuit   A switch holds a circuit that tpuplan did not make.
        unknown-state     There is no state, so it is not known whose the circuits are.
        damaged-state     A file of the state cannot be read.
        wrong-switch      The state knows this URL or device as another switch.
        same-switch       Two names lead to one device.
        switch-unreadable  A switch cannot be read, so its pod is left as it is.
        switch-changed    A switch changed during the run, and not as it was told to.
        write-failed      A switch did not do as it was told.
        untuned           A circuit has no light.
        no-status         A switch does not say whether a circuit has light.
        no-permit         The gate found no cause that allows this slice to be cut.
        before-stop       The `--before-stop` command failed, so the slice runs on.
        on-ready          The `--on-ready` command failed, and will be tried again.
        not-ready         A slice is not ready to start.
        interrupted       The run was interrupted before it had finished.
        ~slice-interrupted  A switch lost circuits of this slice, so its job must be restarted.
    """,
    "A cluster": """
        cluster-unreadable  The cluster cannot be reached or read.
        name-taken        A Slice of this name is somebody else's.
        unknown-uid       The state does not know this Slice, so it is never deleted.
        unknown-phase     A Slice is in a state that does not say that it has failed.
        held              Another Slice still holds the partitions.
        refused           The API server refused a call.
        not-active        A Slice has not yet become active.
        backing-off       A Slice keeps failing on the same cubes, so its next try waits.
        budget            A disruption budget keeps a slice's Pods from being evicted.
        dead-node         A Pod on a dead node is not replaced until the node is tainted.
        ~faulty-workload  A job gets no slice, or its Pods cannot be started.
        ~kept-by-budget   A slice runs on, as a disruption budget would refuse its stop.
    """,
    "Running unattended": """
        brake             So much has failed at once that `sync` does not believe it.
        paused            The file `PAUSED` is in the state.
        too-many-restarts  More slices would restart than `--max-restarts` allows.
        wrong-clock       The clock has jumped, so nothing is ended or paused by the time.
        maintenance-late  A window has begun with a slice in its way, or a deadline cannot be met.
        ~maintenance-at-risk  A slice that tpuplan may not stop is in the way of maintenance.
    """,
    "Routing tables": """
        stale-routes      The tables are for another wiring, or for other damage.
        bad-route         An entry is not a port and a virtual channel.
        missing-link      A route leaves by a port that has no link.
        no-arrival        A packet goes round in a loop.
        deadlock          Channels can wait for each other in a cycle.
        wrong-load        The tables do not have the load or the hops that they state.
        ~no-routes        The folder has no tables for a slice.
    """,
    "Estimates": """
        ~ignored-column   A trace's `count` column is not used unless `--column` names it.
        ~cut-short        The simulation ends before its jobs or its fault trace do.
        ~few-faults       A kind of part has too few faults to give a sure rate.
        ~bursty-faults    The faults cluster more than independent ones would.
    """,
    "A command": """
        usage             The flags are wrong, or do not go together.
        unsupported       The command cannot do that for this pod, slice or file.
        unknown-slice     The plan has no slice of this name.
        still-requested   A requests file on the same command still names what is to be released.
        fleet-conflict    An edit of the fleet would leave a running slice nowhere.
        changed-request   With `--strict`, a running slice is not as its request now says.
        needs-restart     With `--no-restarts`, a slice would restart.
        too-many-stops    More slices would stop than `--max-stops` allows.
        protected         A protected slice would stop, and `--force` was not given.
        rehearsal         A rehearsal's fleet would change a real plan, or the other way round.
        no-history        There is no history, or no change in it to undo.
        history-gap       A line of the history is lost, doubled or edited.
        cannot-roll-back  A slice cannot go back to the cubes that it had.
        stale-plan        Another run has changed the plan since this one read it.
        busy              Another run holds a lock or a port that this one needs.
        unwritable        A file cannot be written.
        internal          tpuplan itself is at fault. `TPUPLAN_DEBUG=1` shows where.
        ~repeated-option  An option that takes one value was given twice, and the last counts.
        ~unprinted        The work is done, but its result could not be printed.
        ~unfinished       The change has taken effect, and the next command moves its last files.
    """,
}


class Code(NamedTuple):
    name: str
    severity: Severity
    meaning: str
    topic: str


EXPLAINED = [
    Code(word.lstrip("~"), "warning" if word[0] == "~" else "error", meaning, topic)
    for topic, lines in _CODES.items()
    for word, meaning in (line.split(maxsplit=1) for line in lines.strip().splitlines())
]
CODES = {code.name: code.severity for code in EXPLAINED}


def waived_codes(codes: Iterable[str]) -> set[str]:
    waived = {code.strip().lower() for text in codes for code in text.split(",")}
    warnings = [code for code, severity in CODES.items() if severity == "warning"]
    for code in sorted(waived.difference(warnings)):
        cause = "is an error, and only warnings can be waived" if code in CODES else "is not a code"
        raise refusal("usage", f"--ignore: {quoted(code)} {cause}; {suggestion(code, warnings)}")
    return waived
