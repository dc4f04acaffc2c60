"""The proof of a folder of routing tables against a proved plan."""

from collections.abc import Iterator
from pathlib import Path

from tpuplan.fabric.proof.routes import RouteFault, check_tables, wired_ports, wiring_digest
from tpuplan.files.routes import description_of, links_left_out, read_routes, routes_in
from tpuplan.model.address import find_pod
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan, Slice
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.reading.document import open_document
from tpuplan.results.verdict import Verdict
from tpuplan.text.names import fold
from tpuplan.text.words import listed

_MEND = "run `tpuplan export routes` again"


def with_routes(verdict: Verdict, fleet: Fleet, plan: Plan, folder: Path) -> Verdict:
    checker, problems = _Checker(fleet, plan), list(verdict.problems)
    paths, root = routes_in(folder), folder if folder.is_dir() else folder.parent
    for path in paths:
        try:
            problems += checker.check(path)
        except TpuplanError as error:
            problems += error.problems
            checker.seen.add(fold(path.relative_to(root).with_suffix("").as_posix()))
    lacking = [s.name for key, s in checker.routed.items() if key not in checker.seen]
    if not paths and (lacking or not folder.is_dir()):
        problems.append(Problem("nothing-to-check", f"found no routes here; {_MEND}", str(folder)))
    elif lacking and folder.is_dir():
        message = f"there are no tables for {listed(lacking)}"
        problems.append(Problem("no-routes", message, str(folder), severity="warning"))
    return Verdict(tuple(problems), verdict.checked | {"routes": len(paths)})


def why_unrouted(fleet: Fleet, placed: Slice) -> str | None:
    if find_pod(fleet, placed.pod).managed:
        return "in a managed pod"
    if not placed.shape.is_whole_cubes:
        return "inside one cube"
    return None if placed.can_run else placed.state.value


class _Checker:
    def __init__(self, fleet: Fleet, plan: Plan) -> None:
        self.fleet, self.plan = fleet, plan
        self.routed = {fold(s.name): s for s in plan.slices if not why_unrouted(fleet, s)}
        self.seen: set[str] = set()
        self._proved: dict[tuple[object, ...], list[RouteFault]] = {}  # equal slices share the work

    def check(self, path: Path) -> Iterator[Problem]:
        document = open_document(description_of(path), "routes")
        spec, table = read_routes(document)
        self.seen.add(fold(spec.slice))
        placed = self.routed.get(fold(spec.slice))
        faults = [("stale-routes", "are stale: the plan has no such slice that can be routed")]
        if placed:
            pod = find_pod(self.fleet, placed.pod)
            behind = wired_ports(pod, placed, self.plan.programs[placed.pod])
            faults = [("stale-routes", "are stale: they are for another wiring, or other damage")]
            if wiring_digest(behind) == spec.wiring_digest and len(behind) == len(table):
                claims = spec.vcs, spec.link_load, spec.mean_hops
                key = spec.wiring_digest, path if document.problems else spec.table_digest, *claims
                if key not in self._proved:
                    self._proved[key] = list(check_tables(behind, table, *claims))
                faults = self._proved[key]
                stated = sorted((link.place, link.switch.lower()) for link in spec.left_out)
                if stated != links_left_out(placed):
                    message = f"these are not the links that {placed.name} lacks; {_MEND}"
                    document.report(("left_out",), "edited", message)
        for code, fault in faults:
            message = f"the tables of {spec.slice} {fault}; {_MEND}"
            yield Problem(code, message, str(path), slice=spec.slice)
        yield from document.problems
