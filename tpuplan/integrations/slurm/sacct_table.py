"""How `sacct` lays out its table: any delimiter and no quoting, or columns of fixed width."""

import re
from collections.abc import Iterator, Sequence

from tpuplan.reading.sheet import Header

# One of these, and one more of either list, make a header Slurm's.
_TELLING = """jobid jobidraw nnodes allocnodes reqnodes alloctres reqtres allocgres ncpus alloccpus
    reqcpus elapsed elapsedraw"""
_OTHERS = "submit eligible start end state jobname partition account user priority exitcode"
_NOT_ITS = {"arrival", "duration", "runtime", "chips", "nodes", "gpus"}
_FREE_TEXT = """jobname comment admincomment systemcomment submitline constraints nodelist workdir
    partition reason flags extra"""
_VALUE = {
    **dict.fromkeys(("submit", "eligible", "start", "end"), r"[0-9]{4}.*|None|Unknown|"),
    "elapsed": r"[-0-9:.]+|INVALID",
    **dict.fromkeys(("nnodes", "allocnodes", "ncpus", "priority", "elapsedraw"), r"[0-9.]*K?"),
    **dict.fromkeys(("jobid", "jobidraw"), r"[0-9].*"),
    **dict.fromkeys(("alloctres", "reqtres"), r"[\w/:.-]+=.*|"),
    "state": r"[A-Z_]+(?: by [0-9]+)?\+?",
}
_RESOURCE = re.compile(r"([\w/:.-]+=)[\w.]+")
FIXED_WIDTH = " "


def sacct_header(lines: Sequence[str]) -> Header | None:
    """The delimiter is whatever stands between the first two headings."""
    for number, line in enumerate(lines, 1):
        found = re.match(r'\s*"?[A-Za-z]+"?([^A-Za-z0-9"]+)"?[A-Za-z]', line)
        if not found:
            continue
        delimiter = found[1].strip(" ") or ("|" if "|" in line else FIXED_WIDTH)
        cells = line.split() if delimiter == FIXED_WIDTH else line.split(delimiter)
        headings = [cell.strip().strip('"') for cell in cells]
        names = {heading.lower().replace(" ", "") for heading in headings}
        telling = names.intersection(_TELLING.split())
        known = telling | names.intersection(_OTHERS.split())
        if telling and len(known) > 1 and (delimiter == "|" or names.isdisjoint(_NOT_ITS)):
            return delimiter, number, headings
    return None


def column_spans(rule: str) -> list[slice]:
    """From the dashes under a header of fixed width."""
    is_rule = re.fullmatch(r"[- ]+", rule)
    return [slice(*dashes.span()) for dashes in re.finditer("-+", rule)] if is_rule else []


def rejoined(cells: list[str], headings: Sequence[str], delimiter: str) -> list[str]:
    """A row in which some value holds the delimiter, if it can be told which."""
    if delimiter == ",":
        cells = list(_with_whole_resources(cells))
    if (surplus := len(cells) - len(headings)) <= 0:
        return cells
    names = [heading.lower() for heading in headings]
    for at, name in enumerate(names):
        if name in _FREE_TEXT.split():
            end = at + surplus + 1
            tried = [*cells[:at], delimiter.join(cells[at:end]), *cells[end:]]
            pairs = zip(names, tried, strict=True)
            if all(re.fullmatch(_VALUE.get(n, ".*"), cell.strip()) for n, cell in pairs):
                return tried
    return cells


def _with_whole_resources(cells: Sequence[str]) -> Iterator[str]:
    """A list such as `cpu=8,node=2` ends where a key comes again."""
    held: dict[str, str] = {}
    for cell in cells:
        found = _RESOURCE.fullmatch(cell)
        if held and (not found or found[1] in held):
            yield ",".join(held.values())
            held = {}
        if found:
            held[found[1]] = cell
        else:
            yield cell
    if held:
        yield ",".join(held.values())
