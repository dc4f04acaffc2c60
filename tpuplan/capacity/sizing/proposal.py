"""A layout as a fleet that the planner and the simulation can use."""

from collections.abc import Iterable
from itertools import zip_longest

from tpuplan.model.fleet import Cube, Fleet, Pod
from tpuplan.model.generation import Generation
from tpuplan.model.problem import refusal
from tpuplan.results.sizing import Layout, Site, Sizing


def fleet_of(layouts: Iterable[tuple[Generation, Layout]]) -> Fleet:
    pods: list[Pod] = []
    for chip, layout in layouts:
        for count, site in zip_longest(layout.cubes_per_pod, layout.sites):
            cubes = tuple(Cube(f"c{port}", port) for port in range(1, count + 1))
            zone, reservation = site or Site()
            name = f"pod{len(pods) + 1}"
            pods.append(Pod(name, chip, cubes, zone=zone or None, reservation=reservation))
    return Fleet(tuple(pods))


def proposed_fleet(result: Sizing) -> Fleet:
    """With switches, in the last year."""
    rows = [row for row in result.rows if row.year == result.rows[-1].year]
    layouts = [(row.generation, row.ocs.layout) for row in rows if row.ocs]
    if len(layouts) < len(rows):
        raise refusal(
            "limit",
            "no fleet within the limits will do, so there is none to write; "
            "run without --write-fleet to see the bound",
        )
    return fleet_of(layouts)
