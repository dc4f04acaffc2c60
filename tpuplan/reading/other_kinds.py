"""What a text is, when it is not the table that was wanted."""

import re

from tpuplan.reading.json_file import is_json

_MARKS = {
    r"\Aversion https://git-lfs": "a Git LFS pointer (run `git lfs pull`)",
    r"(?i)\A\s*<(!doctype html|html)": "a web page",
    r"\A\s*<[?!\w]": "XML",
    r"\A(#.*\n|\s)*(---\s|%YAML|(- )?\w+:( .*)?\n *(- )?\w+:\s)": "YAML",
}


def other_kind(text: str) -> str | None:
    if is_json(text):
        return "JSON"
    return next((kind for mark, kind in _MARKS.items() if re.match(mark, text[:2000])), None)
