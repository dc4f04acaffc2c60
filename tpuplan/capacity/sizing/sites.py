"""Which slices must stand apart, because they name different zones or reservations."""

from collections.abc import Mapping

from tpuplan.model.request import Request
from tpuplan.results.sizing import Site
from tpuplan.text.names import fold


def by_site(slices: Mapping[Request, int]) -> dict[Site, dict[Request, int]]:
    """A slice that may stand anywhere joins the first site that suits it."""
    sites: dict[Site, dict[Request, int]] = {}
    for request in sorted(slices, key=lambda r: (r.zone is None, not r.reservation, -r.chips)):
        site = next((site for site in sites if _suits(site, request)), Site())
        here = sites.pop(site, {}) | {request: slices[request]}
        zone = request.zone if site.zone is None else site.zone
        sites[Site(zone, site.reservation or request.reservation)] = here
    return sites


def _suits(site: Site, request: Request) -> bool:
    pairs = (site.zone, request.zone), (site.reservation, request.reservation)
    return all(has is None or asks is None or fold(has) == fold(asks) for has, asks in pairs)
