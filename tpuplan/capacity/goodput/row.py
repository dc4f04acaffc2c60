"""Goodput for one slice size, and what would improve it."""

from collections.abc import Sequence
from dataclasses import replace

from tpuplan.capacity.availability import slice_counts
from tpuplan.capacity.availability.distribution import Distribution, fewest
from tpuplan.capacity.availability.shortfall import shortfall
from tpuplan.capacity.availability.slice_counts import Stock, new_pod
from tpuplan.capacity.goodput.job import job_on, slice_time
from tpuplan.model.reliability import Availability, Reliability
from tpuplan.results.goodput import GoodputRow, Yield
from tpuplan.topology.cube import CUBE_CHIPS

_MOST_NEW_PODS = 64


def goodput_row(
    stocks: Sequence[Stock], chips: int, reliability: Reliability, confidence: float
) -> GoodputRow:
    parts = reliability.availability
    in_service = CUBE_CHIPS * sum(stock.installed for stock in stocks)

    def yield_of(count: Distribution) -> Yield:
        slices, share = count.surely(confidence), chips / in_service
        return Yield(slices * chips / in_service, count.mean * share, slices, count.at_least(1))

    *others, roomiest = sorted(stocks, key=lambda s: (s.max_cubes - len(s.cubes), s.max_cubes))
    rest = slice_counts.switched(others, chips, parts)
    ocs = yield_of(running := rest + slice_counts.switched([roomiest], chips, parts))
    differs = min(parts.link, parts.switch) < 1 or any(
        stock.switches_down or any(links for _, links in stock.tally) for stock in stocks
    )
    largest = max(stock.max_cubes for stock in stocks)

    def is_one_more(added: int) -> bool:
        here = min(added, roomiest.max_cubes - len(roomiest.cubes))
        full, part = divmod(added - here, largest)
        grown = [
            roomiest.with_more(here),
            *[new_pod(largest, largest)] * full,
            new_pod(part, largest),
        ]
        return (rest + slice_counts.switched(grown, chips, parts)).surely(confidence) > ocs.slices

    def chance_with(changed: Availability) -> float:
        count = running if changed == parts else slice_counts.switched(stocks, chips, changed)
        return count.at_least(ocs.slices)

    static = yield_of(slice_counts.static(stocks, chips, parts))
    blocks_run = slice_counts.static(stocks, chips, replace(parts, link=1)).at_least(1)
    return GoodputRow(
        chips,
        parts.host,
        ocs,
        static,
        yield_of(slice_counts.switched(stocks, chips, parts, resilient=False)) if differs else None,
        yield_of(slice_counts.static(stocks, chips, parts, resilient=False)) if differs else None,
        spare_cubes(chips, largest, parts, confidence),
        fewest(is_one_more, 1, _MOST_NEW_PODS * largest),
        _static_match(stocks, chips, parts, confidence, ocs.slices),
        job_on(stocks, chips, reliability, resilient=True),
        slice_time(chips, reliability, blocks_run, resilient=True, switched=False),
        job_on(stocks, chips, reliability, resilient=False) if differs else None,
        shortfall(chance_with(parts), reliability, chance_with),
    )


def spare_cubes(
    chips: int, max_cubes: int, parts: Availability, confidence: float, resilient: bool = True
) -> int | None:
    """Beside one slice in a sound pod, for it to run with the confidence, if a pod can."""
    own = -(-chips // CUBE_CHIPS)

    def is_enough(spares: int) -> bool:
        pod = new_pod(own + spares, max_cubes)
        return slice_counts.switched([pod], chips, parts, resilient).surely(confidence) > 0

    return fewest(is_enough, 0, max_cubes - own)


def _static_match(
    stocks: Sequence[Stock], chips: int, parts: Availability, confidence: float, slices: int
) -> float | None:
    """The host availability at which static wiring runs as many slices, if there is one."""
    if not slices or chips < CUBE_CHIPS:
        return None
    cubes, steps = chips // CUBE_CHIPS, 10**8
    blocks = slice_counts.fixed_blocks(stocks, cubes, parts, True)
    found = fewest(
        lambda lost: (
            slice_counts.working(blocks, cubes, 1 - lost / steps).surely(confidence) < slices
        ),
        0,
        steps,
    )
    return round(1 - (found - 1) / steps, 8) if found else None
