"""The manual's commands run, its files are valid, and its links lead somewhere."""

import inspect
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

import tpuplan
from tests.support import ROOT, TOPOLOGIES, run, write
from tpuplan.model.problem_codes import CODES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.M | re.S)
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def printed_by(line, background):
    """Commands run in this process, as starting one costs more than most of them do."""
    program, *words = shlex.split(line, comments=True)
    if program != "tpuplan":
        subprocess.run(line, shell=True, check=True)
        return ""
    if words[-1] == "&":
        command = [sys.executable, "-m", "tpuplan", *words[:-1]]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        background.enter_context(server)
        background.callback(server.terminate)
        awaited = re.search(r'# wait for "(.*)"', line)[1]
        assert any(awaited in said for said in server.stdout), line
        return ""
    words, saved_as = (words[:-2], words[-1]) if ">" in words else (words, None)
    ran, stated = run(shlex.join(words)), re.search(r"# exits (\d+)", line)
    assert ran.exit_code == (int(stated[1]) if stated else 0), f"{line}\n{ran.stderr}"
    if saved_as:
        write(saved_as, ran.stdout)
    elif "--format" not in words:
        assert all(len(shown) <= 80 for shown in ran.stdout.splitlines()), line
    return ran.stdout


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda page: page.stem)
def test_the_commands_run_in_order_and_print_what_is_shown(page):
    if "topologies/" in "".join(blocks(page, "sh")):
        shutil.copytree(TOPOLOGIES, "topologies")
    with ExitStack() as background:
        for commands, shown in EXAMPLE.findall(page.read_text(encoding="utf-8")):
            lines = filter(None, commands.replace("\\\n", "").splitlines())
            printed = "".join(printed_by(line, background) for line in lines)
            assert set(shown.splitlines()) - {"..."} <= set(printed.splitlines())


def test_the_readme_lists_every_page():
    listed = re.findall(r"\(docs/([\w-]+\.md)\)", PAGES[0].read_text(encoding="utf-8"))
    assert set(listed) == {page.name for page in PAGES[1:]}


def test_the_files_shown_are_valid():
    shown = [text for page in PAGES for text in blocks(page, "yaml") if text.startswith("format:")]
    assert shown
    for text in shown:
        assert not tpuplan.validate([write("shown.yaml", text)]).problems


def test_no_code_is_invented():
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
    run("init")
    subprocess.run([sys.executable, "-c", *blocks(page, "python")], check=True)
    assert all(
        re.search(f"`{name}[`(]", page.read_text(encoding="utf-8")) for name in tpuplan.__all__
    )


def test_the_python_functions_take_the_arguments_shown():
    text = (ROOT / "docs/python-api.md").read_text(encoding="utf-8")
    functions = re.findall(r"^\*\*`([a-z_]+)\((.*?)\)`", text, re.M)
    assert {name for name, _ in functions} == {name for name in tpuplan.__all__ if name.islower()}
    for name, shown in functions:
        taken = inspect.signature(getattr(tpuplan, name)).parameters
        assert set(re.findall(r"\w+", shown)) <= set(taken), name
