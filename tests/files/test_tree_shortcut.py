"""Ordinary keys and values skip most of the tree builder, and must end up the same."""

from pathlib import Path

import pytest

from tpuplan.model import limits
from tpuplan.model.problem import TpuplanError
from tpuplan.reading import yaml_tree
from tpuplan.reading.source import Source

TEXTS = {
    "ordinary": "A: ' b '\nc: [d, {' E': f, g: ~, h: 'null', ~: i}]\nj:\n  k: l\n",
    "a repeated key": "a: b\nA: c\nd: e\n",
    "anchors": "a: &x b\n&y c: *x\nd: *y\n",
    "merges": "a: &x {b: c}\nd: {<<: *x, e: f}\n",
    "a merge of text": "a: {<<: b}\n",
    "tags": "a: !!null b\n!!str c: ! d\n",
    "an unknown tag": "a: !b c\n",
    "most keys": "{a: 1, b: 1, c: 1, d: 1}",
    "too many keys": "{a: 1, b: 1, c: 1, d: 1, e: 1}",
    "too many values": "[[1, 1, 1, 1, 1, 1, 1, 1, 1], {a: 1, b: 1, c: 1}]",
}


def places(tree, node, path=()):
    yield path, tree.locate(path), tree.locate(path, key=True)
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield from places(tree, node[key], (*path, key))


def outcome(text):
    source = Source(Path("file.yaml"), text)
    try:
        tree = yaml_tree.parse_tree(source)
    except TpuplanError as error:
        return error.problems
    return tree.data, list(places(tree, tree.data)), source.problems


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_the_shortcut_gives_the_same_values_places_and_problems(text, monkeypatch):
    monkeypatch.setattr(limits, "KEYS", 4)
    monkeypatch.setattr(limits, "VALUES", 12)
    quick = outcome(text)
    monkeypatch.setattr(
        yaml_tree._Builder, "take_all", lambda builder, events: list(map(builder.take, events))
    )
    assert outcome(text) == quick
