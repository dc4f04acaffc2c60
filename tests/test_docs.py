"""The manual's commands run, its files are valid, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tpuplan
from tests.support import ROOT, TOPOLOGIES, run, write
from tpuplan.model.problem_codes import CODES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda page: page.stem)
def test_the_commands_run_in_order(page):
    if "topologies/" in "".join(blocks(page, "sh")):
        shutil.copytree(TOPOLOGIES, "topologies")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    }
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        stated = re.search(r"# exits (\d+)", line)
        ran = subprocess.run(line, shell=True, env=environment, capture_output=True, text=True)
        assert ran.returncode == (int(stated[1]) if stated else 0), f"{line}\n{ran.stderr}"
        if line.startswith("tpuplan") and "--format" not in line:
            assert all(len(shown) <= 80 for shown in ran.stdout.splitlines()), line


def test_the_files_shown_are_valid():
    shown = [text for page in PAGES for text in blocks(page, "yaml") if text.startswith("format:")]
    assert shown
    for text in shown:
        assert not tpuplan.validate([write("shown.yaml", text)]).problems


def test_every_code_is_listed_and_none_is_invented():
    table = (ROOT / "docs/ci.md").read_text(encoding="utf-8").split("| About |")[1]
    assert set(re.findall(r"`([a-z-]+)`", table)) == set(CODES)
    source = "".join(p.read_text(encoding="utf-8") for p in ROOT.glob("tpuplan/**/*.py"))
    assert set(re.findall(r'(?:BadValue|refusal|Problem)\(\s*"([a-z-]+)"', source)) <= set(CODES)


@every_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = target.partition("#")
        linked = page.parent / name if name else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_python_example_runs_and_every_export_is_described():
    page = ROOT / "docs/python-api.md"
    shutil.copytree(TOPOLOGIES, "topologies")
    subprocess.run([sys.executable, "-c", *blocks(page, "python")], check=True)
    assert all(
        re.search(f"`{name}[`(]", page.read_text(encoding="utf-8")) for name in tpuplan.__all__
    )


def test_the_readme_shows_real_output():
    printed = run("allocate", TOPOLOGIES / "v4-pod.yaml", TOPOLOGIES / "production-mix.yaml").stdout
    shown = set(blocks(ROOT / "README.md", "text")[0].splitlines()) - {"..."}
    assert shown <= set(printed.splitlines())
