"""NAME.yaml and NAME.npy: one slice's routing tables."""

import io
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from tpuplan.files.writing.atomic import WORK
from tpuplan.model.plan import Slice
from tpuplan.model.problem import refusal
from tpuplan.reading.document import Document
from tpuplan.reading.fields import Name, Positive, SliceName, Spec, Text, format_field
from tpuplan.text import yaml_out

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from tpuplan.results.routes import Routes


class LeftOutSpec(Spec):
    """A link that the tables do without."""

    place: int = Field(ge=0, description="The index in `cubes` of the cube whose + fibre it is.")
    switch: Text = Field(description="Its switch.")


class RoutesSpec(Spec):
    """What the routing tables in the .npy file of the same name are for."""

    format: Text = format_field("routes")
    slice: SliceName = Field(description="The slice.")
    cubes: list[Name] = Field(min_length=1, description="Its cubes then. Only their number binds.")
    left_out: list[LeftOutSpec] = Field([], description="The links that it lacks.")
    vcs: int = Field(ge=1, le=8, description="The virtual channels that the tables may use.")
    link_load: int = Field(ge=0, description="The most pairs whose routes share a one-way link.")
    mean_hops: Positive = Field(description="The mean length of a route.")
    ideal_link_load: Positive = Field(description="A load that traffic split freely reaches.")
    ideal_lower_bound: Positive = Field(description="A load that no routing can beat.")
    wiring_digest: Text = Field(description="SHA-256 of each port's neighbour, as int32.")
    table_digest: Text = Field(description="SHA-256 of the array's bytes.")


def links_left_out(placed: Slice) -> list[tuple[int, str]]:
    return sorted((placed.cubes.index(fibre.cube), fibre.switch) for fibre in placed.left_out)


def routes_files(routes: "Routes") -> Iterator[tuple[str, str | bytes]]:
    import numpy as np

    saved = {}
    for placed, tables in routes.tables.items():
        if tables not in saved:
            np.save(stream := io.BytesIO(), tables.table)
            saved[tables] = stream.getvalue(), sha256(tables.table.data).hexdigest()
        lost = links_left_out(placed)
        data = {
            "format": "tpuplan/routes/v1",
            "slice": placed.name,
            "cubes": placed.held,
            "left_out": [{"place": place, "switch": switch} for place, switch in lost],
            "vcs": tables.vcs,
            "link_load": tables.link_load,
            "mean_hops": round(tables.mean_hops, 4),
            "ideal_link_load": round(tables.ideal_link_load, 3),
            "ideal_lower_bound": round(tables.ideal_lower_bound, 3),
            "wiring_digest": tables.wiring_digest,
            "table_digest": saved[tables][1],
        }
        yield f"{placed.name}.yaml", "".join(yaml_out.block(data))
        yield f"{placed.name}.npy", saved[tables][0]


def description_of(path: Path) -> Path:
    """The NAME.yaml of either file of a pair."""
    described = path.with_suffix(".yaml") if path.suffix == ".npy" else path
    if not described.exists() and path.with_suffix(".npy").exists():
        message = f"this table has no {described.name} beside it; export the routes again"
        raise refusal("unreadable", message, path.with_suffix(".npy"))
    return described


def read_routes(document: Document) -> tuple[RoutesSpec, "NDArray[np.uint8]"]:
    """Raises if the files cannot be used at all. Lesser faults are left in the document."""
    spec = document.parse(RoutesSpec)
    document.raise_errors()
    table = _read_table(document.path.with_suffix(".npy"), 64 * len(spec.cubes))
    if sha256(table.data).hexdigest() != spec.table_digest:
        message = "the .npy file is not the one that this describes; export the routes again"
        document.report(("table_digest",), "edited", message)
    if not spec.ideal_lower_bound <= spec.ideal_link_load <= spec.link_load:
        message = "this must lie from `ideal_lower_bound` to `link_load`; export the routes again"
        document.report(("ideal_link_load",), "wrong-load", message)
    return spec, table


def _read_table(path: Path, chips: int) -> "NDArray[np.uint8]":
    import numpy as np

    try:
        table = np.lib.format.open_memmap(path, mode="r")
    except Exception as error:  # a damaged header raises many kinds
        cause = error.strerror if isinstance(error, OSError) else "it is no whole NumPy array"
        raise refusal(
            "unreadable", f"cannot read this table: {cause}; export it again", path
        ) from None
    if table.dtype != np.uint8 or table.shape != (chips, chips):
        message = f"this is {table.dtype} {table.shape}, not uint8 {chips, chips}; export it again"
        raise refusal("bad-type", message, path)
    return np.ascontiguousarray(table)


def routes_in(folder: Path) -> list[Path]:
    """The NAME.yaml of each pair of files, even where one of the two is gone."""
    if folder.is_file():
        return [folder.with_suffix(".yaml") if folder.suffix == ".npy" else folder]
    paths = (path for path in folder.rglob("*") if path.suffix in (".yaml", ".npy"))
    own = (path for path in paths if WORK not in path.relative_to(folder).parts)
    return sorted({path.with_suffix(".yaml") for path in own})
