"""The quick count refuses what is over a limit, and never what is within it."""

import json
from pathlib import Path

import pytest
import yaml

from tpuplan.files.reading import oversize
from tpuplan.files.reading.source import Source
from tpuplan.model import limits
from tpuplan.model.problem import TpuplanError

NOTE = "a, b, [c, {d, e\n- f: g, 'h' # i\n- count: 9, \"j\"\n" * 3
STYLES = {
    "block": lambda data: yaml.safe_dump(data, width=60),
    "mixed": lambda data: yaml.safe_dump(data, default_flow_style=None, width=10**6),
    "flow": lambda data: yaml.safe_dump(data, default_flow_style=True),
    "json": lambda data: json.dumps(data, indent=1),
    "packed json": lambda data: json.dumps(data, separators=(",", ":")),
    "commented": lambda data: yaml.safe_dump(data).replace("slices:\n", "slices: # - a, {b}\n\n"),
}


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(oversize, "_FEWEST_MARKS", 0)
    monkeypatch.setattr(oversize, "_FIRST_PIECE", 97)
    monkeypatch.setitem(oversize._LISTS, "requests", {"slices": 40})


def requests(entries, **keys):
    slices = [{"name": f"s{n}", "pods": ["a", "b"], **keys} for n in range(entries)]
    return {"format": "tpuplan/requests/v1", "slices": slices}


def refusal(text):
    try:
        oversize.refuse_if_oversize(Source(Path("file.yaml"), text))
    except TpuplanError as error:
        return str(error)
    return ""


def values_in(data):
    children = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return 1 + sum(map(values_in, children))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("note", ["plain", "a, b, c, {d, e, it's [f, count, g", NOTE])
def test_at_the_limit_and_one_over(style, note, monkeypatch):
    write = STYLES[style]
    assert "40 slices" in refusal(write(requests(41, note=note)))
    assert "40 slices" in refusal(write(requests(21, note=note, count=2)))
    assert not refusal(write(requests(20, note=note, count=2, min_count=2)))
    full = requests(40, note=note)
    monkeypatch.setattr(limits, "VALUES", values_in(full))
    monkeypatch.setattr(limits, "MAPPINGS", 41)
    monkeypatch.setattr(limits, "ITEMS", 40)
    assert not refusal(write(full))
    monkeypatch.setattr(limits, "VALUES", values_in(full) * 3 // 4)
    assert "values" in refusal(write(full))


def test_block_text_is_not_counted(monkeypatch):
    monkeypatch.setattr(limits, "VALUES", 6)
    text = "".join(f"      {line}\n" for line in NOTE.splitlines() * 20)
    assert not refusal(f"format: tpuplan/requests/v1\nslices:\n  - name: a\n    note: |\n{text}")
