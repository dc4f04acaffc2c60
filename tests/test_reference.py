"""The generated pages and the help. Their layout is click's, so it needs the pinned version."""

from tests.support import ROOT, run
from tools import reference


def test_the_reference_is_as_the_code_gives_it():
    for name, text in reference.pages().items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, "run `make reference`"


def test_help_puts_everyday_options_first():
    shown = run("allocate --help").stdout
    places = [
        shown.index(f"\n  {flag}") for flag in ("--slice", "--release", "--preempt", "--no-faults")
    ]
    assert places == sorted(places) and "\nFaults and costs:\n" in shown
