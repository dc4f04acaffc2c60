"""A layout as a fleet that the planner and the simulation can use."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, zip_longest

from tpuplan.model.fleet import Cube, Fleet, Pod
from tpuplan.model.generation import Generation
from tpuplan.model.problem import refusal
from tpuplan.results.sizing import Layout, Site, Sizing


def fleet_of(layouts: Iterable[tuple[Generation, Layout]]) -> Fleet:
    pods = (
        (chip, cubes, site or Site())
        for chip, layout in layouts
        for cubes, site in zip_longest(layout.cubes_per_pod, layout.sites)
    )
    return Fleet(tuple(plain_pod(f"pod{number}", *its) for number, its in enumerate(pods, 1)))


def proposed_fleet(result: Sizing, owned: Fleet | None) -> Fleet:
    """With switches, in the last year. Pods that are owned keep their names."""
    rows = [row for row in result.rows if row.year == result.rows[-1].year]
    bought = [(r.generation, r.ocs) for r in rows if r.ocs and not (owned and r.ocs.orders is None)]
    if len(bought) < len(rows) and all(row.ocs for row in rows):
        message = "no addition to the fleet will do, as some request's `pods` cannot hold it"
        raise refusal("never-fits", f"{message}; name more pods there, or lower --confidence")
    if len(bought) < len(rows):
        raise refusal(
            "limit",
            "no fleet within the limits will do, so there is none to write; "
            "run without --write-fleet to see the bound",
        )
    if not owned:
        fleet = fleet_of((chip, its.layout) for chip, its in bought)
        return replace(fleet, reliability=result.reliability)
    orders = [(chip, order) for chip, its in bought for order in its.orders or ()]
    added, names = {order.pod: order.added for _, order in orders}, _new_names(owned)
    old = (
        plain_pod(
            p.name,
            p.generation,
            len(p.cubes) + added.get(p.name, 0),
            Site(p.zone, p.reservation),
            p.spares,
        )
        for p in owned.pods
    )
    new = (
        plain_pod(next(names), chip, o.added, Site(o.zone, o.reservation))
        for chip, o in orders
        if not o.pod
    )
    return Fleet((*old, *new), reliability=result.reliability)


def plain_pod(name: str, chip: Generation, cubes: int, site: Site, spares: int = 0) -> Pod:
    numbered = tuple(Cube(f"c{port}", port) for port in range(1, cubes + 1))
    return Pod(name, chip, numbered, spares, zone=site.zone or None, reservation=site.reservation)


def _new_names(fleet: Fleet) -> Iterator[str]:
    return (name for number in count(1) if not fleet.pod(name := f"pod{number}"))
