"""Lists that `kubectl get -o json` or `-o yaml` saved."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tpuplan.integrations.gke.observation import ClusterView
from tpuplan.model.fleet import Fleet
from tpuplan.model.observation import Observation
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.reading.document import Document
from tpuplan.reading.encoding import read_text
from tpuplan.reading.json_file import JsonFile
from tpuplan.reading.plain_data import dig
from tpuplan.text.bad_value import BadValue


def observe_files(paths: Sequence[Path], fleet: Fleet, tolerate: Sequence[str]) -> Observation:
    view = ClusterView(fleet, fleet.pods, tolerate)
    for path in paths:
        _take_file(view, path)
    try:
        return replace(view.observation(), read_as="a Kubernetes list")
    except BadValue as error:
        raise TpuplanError([Problem(error.code, str(error), str(paths[0]), 1, 1)]) from None


def _take_file(view: ClusterView, path: Path) -> None:
    text = read_text(path)
    file = JsonFile(path, text) if text.lstrip()[:1] in "{[" else Document(path, text)
    data = file.data if isinstance(file, JsonFile) else file.tree.data
    items, kind = dig(data, "items"), str(dig(data, "kind") or "")
    if not isinstance(items, list):
        raise file.fatal(
            1, 1, "bad-type", "this is not a list of nodes; save `kubectl get nodes -o json`"
        )
    # YAML that is cut short still parses, but kubectl writes `kind` after the items.
    if dig(data, "metadata", "continue") or (
        isinstance(file, Document) and not kind.endswith("List")
    ):
        raise file.fatal(1, 1, "syntax", "this list was cut short; save all of it again")
    # kubectl does not say what an empty list is a list of, and only no Slices is any use.
    if kind == "SliceList" or not items:
        view.expect_slices()
    for index, item in enumerate(items):
        try:
            view.take(item, "Slice" if kind == "SliceList" else "Node")
        except BadValue as error:
            file.report(("items", index), error.code, str(error))
    file.raise_errors()
