"""The network of one slice."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from tpuplan.fabric.chips import lost_circuits
from tpuplan.model.address import parse_fibre, parse_switch_address
from tpuplan.model.generation import parse_generation
from tpuplan.model.plan import Plan, PodRecord, Slice
from tpuplan.model.problem import refusing
from tpuplan.model.progress import Progress, silent
from tpuplan.model.request import generation_of, spelling_of, wiring_of
from tpuplan.model.shape_names import parse_shape
from tpuplan.model.tolerance import tolerance_of
from tpuplan.network.comparison import compare_wirings
from tpuplan.network.topology_search import topology_of
from tpuplan.results.network import Analysis
from tpuplan.results.routes import DEFAULT_VCS
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold, parse_keyword
from tpuplan.text.words import listed, quoted, suggestion
from tpuplan.topology.base import Topology
from tpuplan.topology.chip_graph import ChipGraph, LostCircuit, switches_lost
from tpuplan.topology.wiring import Wiring


def analyze(
    shape: str,
    *,
    wiring: str | None = None,
    generation: str | None = None,
    failed_switches: Iterable[str] = (),
    failed_links: Iterable[str] = (),
    routed: bool = False,
    vcs: int = DEFAULT_VCS,
    progress: Progress = silent,
) -> Analysis:
    """The hops, bisection and ideal rates of a slice, beside those of its other wirings.

    In `failed_links` its cubes are c1, c2 and so on, in the order of their places.
    """
    with refusing():
        written = parse_shape(shape)
        form = wiring_of(written, parse_keyword(Wiring, "wiring", wiring) if wiring else None)
        stated = parse_generation(generation).name if generation else None
        chip = parse_generation(generation_of(written, stated) or "v4")
        cubes = [f"c{place + 1}" for place in range(written.shape.cubes)]
        down = [_switch_address(text, cubes)[1] for text in failed_switches]
        notes = [f"{written.text} is taken as {written.shape}."] if spelling_of(written) else []
        if written.shape.cubes > chip.max_cubes:
            notes.append(
                f"It takes {written.shape.cubes} cubes, "
                f"and a {chip.name} pod holds {chip.max_cubes}."
            )
        topology = topology_of(written.shape, form, progress)
        lost = switches_lost(topology, down) | _links_lost(topology, cubes, failed_links)
        graph = ChipGraph(topology, lost)
        return compare_wirings(form, graph, chip, notes, progress, vcs if routed else None)


def analyze_planned(
    plan: Plan,
    name: str,
    failed_switches: Iterable[str] = (),
    progress: Progress = silent,
    failed_links: Iterable[str] = (),
    vcs: int | None = None,
) -> Analysis:
    """The same for a slice of a plan, without the circuits that the plan leaves out."""
    with refusing():
        placed, record = _whole_slice(plan, name)
        notes = [f"Slice {placed.name} in pod {placed.pod} is {placed.state}."]
        if placed.state == "degraded" and not placed.left_out:
            notes.append("Nobody knows which of its links is bad, so it is shown intact.")
        down = []
        cubes = [] if fold(placed.pod) in map(fold, placed.held) else placed.held
        for pod, switch in (_switch_address(text, cubes) for text in failed_switches):
            if pod is None or plan.find_pod(pod) is record:
                down.append(switch)
            else:
                notes.append(f"Switch {pod}/{switch} is in another pod, and does not touch it.")
        if down and not tolerance_of(placed.request).runs_degraded:
            notes.append("It is not resilient, so a switch that is down stops it.")
        lost = lost_circuits(placed) | switches_lost(placed.topology, down)
        lost |= _links_lost(placed.topology, placed.held, failed_links, placed.pod)
        chip = replace(parse_generation(record.generation), link_gb_per_s=record.link_gb_per_s)
        graph = ChipGraph(placed.topology, lost)
        return compare_wirings(placed.wiring, graph, chip, notes, progress, vcs)


def _switch_address(text: str, cubes: Sequence[str]) -> tuple[str | None, str]:
    """A link that lacks its face must not pass for a whole switch."""
    pod, switch = parse_switch_address(text)
    if pod and fold(pod) in map(fold, cubes):
        mend = f"write {pod}/{switch}+ or {pod}/{switch}- for a link, or {switch} for the switch"
        raise BadValue("bad-address", f"{quoted(text)} names a cube and no face; {mend}")
    return pod, switch


def _links_lost(
    topology: Topology, cubes: Sequence[str], links: Iterable[str], pod: str | None = None
) -> frozenset[LostCircuit]:
    places, lost = {fold(cube): place for place, cube in enumerate(cubes)}, set()
    for text in links:
        *pods, cube, link = ["", *(piece.strip() for piece in text.split("/"))]
        fibre = parse_fibre(cube, link)
        if not topology.shape.is_whole_cubes:
            message = f"{topology.shape} lies inside one cube, and uses no optical link"
            raise BadValue("bad-address", f"{message}; drop {quoted(text)}")
        is_elsewhere = len(pods) > 2 or (pod and len(pods) == 2 and fold(pods[1]) != fold(pod))
        if is_elsewhere or fold(cube) not in places:
            mend = f"its cubes are {listed(cubes, 4)}, and a link is written {cubes[0]}/x12+"
            raise BadValue("bad-address", f"{quoted(text)} is no link of this slice; {mend}")
        place, following = places[fold(cube)], topology.next_cubes(fibre.switch)
        lost.add((place if fibre.side == "+" else following.index(place), fibre.switch))
    return frozenset(lost)


def _whole_slice(plan: Plan, name: str) -> tuple[Slice, PodRecord]:
    if not (placed := next((s for s in plan.slices if fold(s.name) == fold(name)), None)):
        mend = suggestion(name, [placed.name for placed in plan.slices])
        raise BadValue("unknown-slice", f"the plan has no slice {quoted(name)}; {mend}")
    if None in placed.cubes or not plan.pods:
        message = f"slice {placed.name} is not whole; run `tpuplan allocate` to repair it"
        raise BadValue("broken-slice", message)
    return placed, plan.find_pod(placed.pod)
