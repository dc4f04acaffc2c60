"""Each sheet owns what it wrote, so that one cannot erase the failures of another."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tpuplan.files.fleet.editor import FleetEditor, cubes_of
from tpuplan.text.names import parse_name
from tpuplan.text.words import listed

UNNAMED = "csv"
_NO_SHEETS = ("kubernetes", "slurm", "gcloud")


def source_of(sheet: Path) -> str:
    """The name of a pipe says nothing of what comes through it."""
    is_stream = sheet == Path("/dev/stdin") or sheet.parent.name == "fd" or not sheet.is_file()
    return UNNAMED if is_stream else parse_name(sheet.name)


def take_over_unnamed(editor: FleetEditor, source: str) -> list[str]:
    """Only once: what is stored under `csv` after that came from standard input. Gives notes."""
    spec = editor.spec
    if not spec or spec.first_sheet or source == UNNAMED:
        return []
    cubes = [
        (pod, node, index, cube.sources.model_dump(exclude_none=True))
        for pod, node in editor.pods
        for index, cube in enumerate(cubes_of(pod))
        if cube.sources
    ]
    stored = {failure.source for failure in spec.failures}
    stored.update(name for *_, sources in cubes for name in sources.values())
    if UNNAMED not in stored:
        return []
    editor.file.set(editor.file.root, "first_sheet", source)
    editor.is_edited = True
    if source in stored:  # it was imported under its name before
        return []
    for index, failure in enumerate(spec.failures):
        if failure.source == UNNAMED:
            editor.file.set(editor.failure_nodes()[index], "source", source)
    for pod, node, index, sources in cubes:
        if keys := [key for key in sources if sources[key] == UNNAMED]:
            renamed = sources | dict.fromkeys(keys, source)
            editor.file.set(editor.cube_nodes(pod, node)[index], "sources", renamed)
    editor.read_again()
    return [f"{source} takes over what was stored under the source `{UNNAMED}`."]


def left_by_other_sheets(editor: FleetEditor, source: str) -> Iterator[str]:
    """A sheet that was only renamed would otherwise leave its old failures for good, unseen."""
    left = defaultdict(list)
    for failure in editor.spec.failures if editor.spec else ():
        [address] = failure.model_dump(exclude_none=True, exclude={"note", "source"}).values()
        left[failure.source].append(address)
    for pod, _ in editor.pods:
        for cube in cubes_of(pod):
            if cube.sources and cube.sources.state:
                left[cube.sources.state].append(f"{pod.name}/{cube.name} ({cube.state})")
    for other, parts in left.items():
        if other and other not in (source, *_NO_SHEETS):
            yield (
                f"Still marked by {other}: {listed(parts)}. If this sheet replaces that one, "
                f"pass --source {shlex.quote(other)}."
            )
