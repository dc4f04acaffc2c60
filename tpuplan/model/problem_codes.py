"""Every problem code, with its severity. Scripts match on these, so none is ever renamed."""

from collections.abc import Iterable

from tpuplan.model.problem import Severity, refusal
from tpuplan.text.words import quoted, suggestion

_WARNINGS = """
    broken-slice degraded-slice repeated-failure too-many-spares at-risk slice-interrupted
    skipped file-gone overlapping-maintenance maintenance-at-risk faulty-workload
    kept-by-budget few-faults bursty-faults
    unfinished unprinted torn-line no-routes repeated-option ignored-column cut-short
"""
_ERRORS = """
    unreadable encoding syntax tab-indent duplicate-key second-document limit
    missing-format unknown-format newer-format wrong-format nothing-to-check
    unknown-key missing-key bad-type bad-value bad-name conflict no-ocs
    duplicate-name duplicate-host duplicate-port duplicate-patch port-range too-many-cubes
    bad-hosts bad-failure bad-address unknown-pod unknown-part
    bad-shape bad-twist bad-wiring bad-pin bad-origin never-fits
    no-plan damaged-plan edited stale-changes bad-slice bad-gang wrong-place missing-program
    port-twice chip-twice failed-part missing-circuit wrong-circuit stray-circuit joins-slices
    wrong-label wrong-state wrong-pod cabling-changed
    usage unsupported unknown-slice still-requested fleet-conflict needs-restart
    protected too-many-stops changed-request no-history history-gap cannot-roll-back rehearsal
    bad-url duplicate-url no-control foreign-circuit old-checkout not-confirmed switch-unreadable
    switch-changed write-failed untuned before-stop not-ready damaged-state interrupted
    no-permit no-status unknown-state wrong-switch same-switch unknown-phase brake
    cluster-unreadable name-taken unknown-uid held refused not-active backing-off
    paused too-many-restarts maintenance-late wrong-clock on-ready budget dead-node
    stale-routes bad-route missing-link no-arrival deadlock wrong-load
    unwritable busy stale-plan internal
"""
CODES: dict[str, Severity] = dict.fromkeys(_WARNINGS.split(), "warning")
CODES.update(dict.fromkeys(_ERRORS.split(), "error"))


def waived_codes(codes: Iterable[str]) -> set[str]:
    waived = {code.strip().lower() for text in codes for code in text.split(",")}
    warnings = [code for code, severity in CODES.items() if severity == "warning"]
    for code in sorted(waived.difference(warnings)):
        cause = "is an error, and only warnings can be waived" if code in CODES else "is not a code"
        raise refusal("usage", f"--ignore: {quoted(code)} {cause}; {suggestion(code, warnings)}")
    return waived
