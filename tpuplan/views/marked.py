"""What `mark` recorded, and what would follow."""

from typing import Any

from rich.console import Group

from tpuplan.results.marked import Marked
from tpuplan.views.changes import changes_data, changes_view
from tpuplan.views.layout import page, paragraph, section

MOST_ITEMS = 10


def marked_data(marked: Marked) -> dict[str, Any]:
    data = {"changed": marked.changed, "marks": marked.marks, "notes": marked.notes}
    return data | ({"allocate": changes_data(marked.preview)} if marked.preview else {})


def marked_view(marked: Marked, *, everything: bool) -> Group:
    said = paragraph([*(f"{mark[0].upper()}{mark[1:]}." for mark in marked.marks), *marked.notes])
    if not marked.preview:
        return page(said)
    next_step = changes_view(marked.preview, None if everything else MOST_ITEMS, queue=False)
    return page(said, section("The next `tpuplan allocate` will do this:", next_step))
