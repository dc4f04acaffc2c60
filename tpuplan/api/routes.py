"""Routing tables for a plan's slices, and their proof."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tpuplan.api.verify import proved_folder, verify
from tpuplan.api.verify_routes import why_unrouted
from tpuplan.fabric.chips import graph_of
from tpuplan.fabric.proof.routes import check_tables, wired_ports
from tpuplan.files.paths import PathText
from tpuplan.model.address import find_pod
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan, Slice, slices_named
from tpuplan.model.problem import TpuplanError, errors_in, refusing
from tpuplan.model.progress import Progress, silent
from tpuplan.network.analysis import network_of
from tpuplan.results.routes import DEFAULT_VCS, Routes, Tables
from tpuplan.text.words import listed
from tpuplan.topology.chip_graph import ChipGraph


def routes(
    fleet: Fleet,
    plan: Plan | PathText,
    *,
    slices: Sequence[str] = (),
    vcs: int = DEFAULT_VCS,
    progress: Progress = silent,
) -> Routes:
    """Proved tables for each slice of whole cubes, or for those that are named. Writes nothing."""
    if not isinstance(plan, Plan):
        plan, _ = proved_folder(Path(plan), fleet, needs_changes=False)
    elif faults := errors_in(verify(fleet, plan).problems):
        raise TpuplanError(faults)
    chosen = [
        s for name in slices for s in slices_named(name, plan.slices, "--slice")
    ] or plan.slices
    graphs = {placed: graph_of(placed) for placed in chosen if not why_unrouted(fleet, placed)}
    firsts = {graph: placed for placed, graph in reversed(graphs.items())}
    made: dict[ChipGraph, Tables] = {}
    total, done = sum(graph.chips**2 for graph in firsts), 0
    for graph, placed in firsts.items():

        def report(share: float, done: int = done, size: int = graph.chips**2) -> None:
            progress((done + share * size) / total)

        made[graph] = _proved_tables(fleet, plan, placed, vcs, report)
        done += graph.chips**2
    return Routes({s: made[graph] for s, graph in graphs.items()}, tuple(_notes(fleet, chosen)))


def _proved_tables(fleet: Fleet, plan: Plan, placed: Slice, vcs: int, progress: Progress) -> Tables:
    from tpuplan.network.routing.tables import tables_of

    graph = graph_of(placed)
    with refusing(f"slice {placed.name}"):
        ideal = network_of(placed.wiring, placed.topology, 1.0, graph.lost).all_to_all
        tables = tables_of(graph, ideal, vcs, progress)
    behind = wired_ports(find_pod(fleet, placed.pod), placed, plan.programs[placed.pod])
    for _, fault in check_tables(behind, tables.table, vcs, tables.link_load, tables.mean_hops):
        raise AssertionError(f"the tables of {placed.name} failed their own proof: they {fault}")
    return tables


def _notes(fleet: Fleet, slices: Sequence[Slice]) -> Iterator[str]:
    reasons = {placed: why_unrouted(fleet, placed) for placed in slices}
    for why in dict.fromkeys(filter(None, reasons.values())):
        yield f"Passed over, as {why}: {listed(s.name for s in slices if reasons[s] == why)}."
    for placed in (placed for placed in slices if not reasons[placed]):
        pod = find_pod(fleet, placed.pod)
        if any(cube and pod.has_unknown_link(cube) for cube in map(pod.cube, placed.held)):
            yield f"{placed.name} has a bad link that nobody has named, and its tables may use it."
