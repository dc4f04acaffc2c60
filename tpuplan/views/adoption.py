"""What `adopt` recognised, and what it could not."""

from rich.console import Group

from tpuplan.results.adoption import Adoption, Unexplained
from tpuplan.text.words import counted, listed
from tpuplan.views.layout import listing, page, table

_ON_SWITCHES = " Slices inside one cube use no circuit, and cannot be seen: add those yourself."
_ON_GKE = " Take out any that another scheduler runs: the rest become tpuplan's to delete."


def adoption_view(adoption: Adoption) -> Group:
    rows = [
        [request.name, str(request.shape), request.wiring.value, listed(request.cubes, 4)]
        for request in adoption.slices
    ]
    is_cluster = any(request.resource_name for request in adoption.slices)
    return page(
        table(["slice", "shape", "wiring", "cubes"], rows) if rows else None,
        listing("Unexplained", list(map(_line, adoption.unexplained)), 50, "bold yellow"),
        f"Recognised {counted(len(rows), 'slice')}." + (_ON_GKE if is_cluster else _ON_SWITCHES),
    )


def _line(entry: Unexplained) -> str:
    where = f"cubes {listed(entry.cubes)}" if entry.cubes else f"switch {entry.switch}"
    return f"{entry.pod}, {where}: {entry.reason}"
