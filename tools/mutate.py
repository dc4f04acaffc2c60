"""Run mutmut on the code that a fleet's safety rests on, and score each area.

`make mutate` runs this. mutmut's pytest also loads it as a plugin, which gives each mutant only
the tests of its own area. So a survivor may yet be killed by the whole suite.
"""

import argparse
import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from fnmatch import fnmatch
from hashlib import sha256
from pathlib import Path

import pytest

# For each area, how the paths of its code start under tpuplan/, and those of its tests under
# tests/. Both must also be within `[tool.mutmut]` in pyproject.toml.
AREAS = {
    "proof": (
        ("fabric/proof/", "fabric/digests"),
        ("fabric/test_proof", "files/test_seal", "compatibility/"),
    ),
    "difference": (
        ("fabric/difference", "fabric/drift"),
        (
            "fabric/test_difference",
            "fabric/test_drift",
            "integrations/test_switch",
            "placement/test_replanning",
        ),
    ),
    "store": (("files/plan/",), ("files/", "fabric/test_proof.py")),
    "atomic": (("files/writing/",), ("files/test_atomic", "files/test_store")),
    "cycle": (("placement/",), ("placement/",)),
    "gate": (("live/",), ("live/",)),
    "exports": (("integrations/",), ("integrations/",)),
}
WORK = Path(__file__).resolve().parent.parent / "build" / "mutants"
KILLERS = Path("killers.txt")  # pytest runs inside the work folder
KILLED = ("killed", "timeout")

_PROSE = re.compile(r"(?!config |kubectl |call\b|table=).*\b[a-z]+ [a-z]+ [a-z]+\b")
_PHRASING = {"listed", "counted", "quoted", "suggestion", "_plight"}


def area_of(path):
    inside = path.removeprefix("tpuplan/")
    return next((area for area, (code, _) in AREAS.items() if inside.startswith(code)), None)


def is_wording(node):
    """Whether this is a sentence, or a function that only phrases one."""
    match node:
        case ast.Constant(value=str(text)):
            return bool(_PROSE.match(text))
        case ast.JoinedStr(values=parts):
            text = "".join(p.value if isinstance(p, ast.Constant) else "x" for p in parts)
            return bool(_PROSE.match(text))
        case ast.Call(func=ast.Name(id=name)) | ast.FunctionDef(name=name):
            return name in _PHRASING
    return False


def generate():
    """Each mutant's file and line, and the mutants that only change wording."""
    from mutmut.__main__ import copy_src_dir, create_mutants, walk_mutatable_files
    from mutmut.mutation.data import SourceFileMutationData, SourceSpan

    WORK.mkdir(parents=True, exist_ok=True)
    copy_src_dir()
    create_mutants(1)
    mutants, wording = {}, []
    for path in walk_mutatable_files():
        data = SourceFileMutationData(path=path)
        data.load()
        sentences = [
            SourceSpan(node.lineno, node.col_offset, node.end_lineno, node.end_col_offset)
            for node in ast.walk(ast.parse(path.read_bytes()))
            if is_wording(node)
        ]
        for name, span in data.source_span_by_key.items():
            mutants[name] = path.as_posix(), span.start_line
            if any(sentence.contains(span) for sentence in sentences):
                wording.append(name)
    return mutants, set(wording)


def run(names):
    """Each mutant's verdict."""
    from mutmut.__main__ import collect_source_file_mutation_data
    from mutmut.stats import status_by_exit_code

    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(
            [Path(sys.executable).with_name("mutmut"), "run", "--max-children", "1", *names],
            env=os.environ | {"PYTEST_ADDOPTS": f"--basetemp={scratch}/tests"},
            check=True,
        )
    found, _ = collect_source_file_mutation_data(mutant_names=names)
    return {name: status_by_exit_code[code] for _, name, code in found}


def survivor_text(name, path, line, verdict):
    from mutmut.mutation.diff_apply import get_diff_for_mutant

    diff = get_diff_for_mutant(name, path=path).splitlines()[2:]
    changed = [f"  {row[0]} {row[1:].strip()}" for row in diff if row.startswith(("-", "+"))]
    return "\n".join([f"{path}:{line}: {verdict}: {name.rpartition('.')[2]}", *changed, ""])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="*", help="a glob of an area, a path or a mutant's name")
    parser.add_argument("--sample", type=int, help="so many of each area, the same in each run")
    parser.add_argument("--again", action="store_true", help="keep the last run's kills")
    parser.add_argument("--list", action="store_true", help="print the survivors")
    options = parser.parse_args()

    record = WORK / "verdicts.json"
    if not options.again:
        shutil.rmtree(WORK, ignore_errors=True)
    verdicts = json.loads(record.read_text()) if record.exists() else {}
    mutants, wording = generate()
    matching = {area: [] for area in AREAS}
    for name in sorted(mutants, key=lambda name: sha256(name.encode()).digest()):
        path, _ = mutants[name]
        if any(fnmatch(text, options.only) for text in (area_of(path), path, name)):
            matching[area_of(path)].append(name)
    real = {area: [n for n in names if n not in wording] for area, names in matching.items()}
    chosen = {area: names[: options.sample] for area, names in real.items() if names}
    if not chosen:
        parser.error(f"no mutant matches {options.only}")

    def alive():
        return [n for names in chosen.values() for n in names if verdicts.get(n) not in KILLED]

    if alive():
        verdicts |= run(alive())
        record.write_text(json.dumps(verdicts))
    survivors = "".join(
        survivor_text(name, *mutants[name], verdicts[name])
        for name in sorted(alive(), key=mutants.get)
    )
    (WORK / "survivors.txt").write_text(survivors)
    print(survivors if options.list else "Survivors are in build/mutants/survivors.txt.")
    for area, names in chosen.items():
        counts = Counter(verdicts[name] for name in names)
        killed = sum(counts[verdict] for verdict in KILLED)
        print(
            f"{area:<10} {killed:>4} / {len(names):<4} killed ({killed / len(names):.0%}, "
            f"{counts['timeout']} by timeout), of {len(real[area])} mutants; "
            f"{len(matching[area]) - len(real[area])} more only change wording, and are skipped"
        )


def _function_under_test():
    function, is_mutant, _ = os.environ.get("MUTANT_UNDER_TEST", "").partition("__mutmut_")
    return function if is_mutant else None


def pytest_configure(config):
    """Keep the area's tests, and start with those that killed this function's other mutants."""
    if function := _function_under_test():
        _, tests = AREAS[area_of(function.replace(".", "/"))]
        kills = Counter(KILLERS.read_text().splitlines() if KILLERS.exists() else ())
        kept = [test for test in config.args if test.removeprefix("tests/").startswith(tests)]
        if not kept:
            pytest.exit("no test of this area reaches it", pytest.ExitCode.NO_TESTS_COLLECTED)
        config.args = sorted(kept, key=lambda test: -kills[f"{function} {test}"])


def pytest_exception_interact(node):
    if function := _function_under_test():
        with (node.config.rootpath / KILLERS).open("a") as stream:
            stream.write(f"{function} {node.nodeid}\n")


def pytest_runtest_setup():
    """An answer that was cached before the fork would hide the mutants beneath it."""
    from tpuplan.fabric.digests import _table_digest
    from tpuplan.fabric.proof.expected import _of_shifts, _of_torus

    _table_digest.cache_clear()
    _of_shifts.cache_clear()
    _of_torus.cache_clear()


if __name__ == "__main__":
    main()
