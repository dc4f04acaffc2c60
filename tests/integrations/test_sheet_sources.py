"""Sheets that are imported into one fleet keep each other's failures."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import pod, read, run_json, write, write_fleet
from tpuplan import load_fleet

HOST, LINK, OTHER = "east/c1/h1", "east/c2/x12+", "east/c3/h2"


@pytest.fixture(autouse=True)
def fleet(scratch_folder):
    write_fleet(pod())


def sheet(name, *failed, rows=""):
    return write(
        name, "part,state\neast/c4/h9,ok\n" + "".join(f"{p},down\n" for p in failed) + rows
    )


def imported(name, *failed, rows="", flags=""):
    return run_json("import csv", sheet(name, *failed, rows=rows), "--out fleet.yaml", flags)


def failures():
    entries = read("fleet.yaml")["failures"]
    return {entry.get("host") or entry["link"]: entry["source"] for entry in entries}


def test_a_sheet_of_optics_keeps_the_failures_of_a_sheet_of_hosts():
    assert not imported("daily/hosts.csv", HOST)["notes"]
    [note] = imported("optics.csv", LINK)["notes"]
    assert HOST in note and "--source hosts.csv" in note and LINK not in note
    assert failures() == {HOST: "hosts.csv", LINK: "optics.csv"}
    imported("hosts.csv")
    assert failures() == {LINK: "optics.csv"}


def test_a_part_in_both_sheets_is_down_until_both_mend_it():
    imported("a.csv", HOST)
    imported("b.csv", HOST)
    imported("a.csv")
    assert [failure.address for failure in load_fleet("fleet.yaml").pods[0].failures] == [HOST]


def test_the_flag_that_the_note_names_replaces_a_renamed_sheet():
    imported("week 1.csv", HOST, rows="east/c2,draining\n")
    [note] = imported("week 2.csv")["notes"]
    assert "east/c2 (draining)" in note
    imported("week 2.csv", flags=note[note.index("--source") : -1])
    assert not failures() and "draining" not in Path("fleet.yaml").read_text()


def test_the_first_named_sheet_takes_over_what_is_stored_under_csv_and_no_later_one_does():
    imported("old.csv", HOST, OTHER, rows="east/c2,draining\n", flags="--source csv")
    imported("optics.csv", LINK, flags="--source optics")
    assert failures() == {HOST: "csv", OTHER: "csv", LINK: "optics"}
    imported("hosts.csv", HOST, rows="east/c2,draining\n")
    assert failures() == {HOST: "hosts.csv", LINK: "optics"}
    assert read("fleet.yaml")["pods"][0]["cubes"][1]["sources"] == {"state": "hosts.csv"}
    imported("piped.csv", OTHER, flags="--source csv")
    for name in ("hosts.csv", "hosts.csv", "new.csv"):
        imported(name)
    assert failures() == {OTHER: "csv", LINK: "optics"}


def test_a_sheet_that_has_its_own_failures_takes_nothing_over():
    imported("hosts.csv", HOST)
    imported("piped.csv", LINK, flags="--source csv")
    for _ in range(2):
        imported("hosts.csv")
    assert failures() == {LINK: "csv"}


@pytest.mark.parametrize("way", ["- < a.csv", "- < <(cat a.csv)", "<(cat a.csv)"])
def test_a_stream_has_the_source_csv(way):
    sheet("a.csv", HOST)
    line = f"{Path(sys.executable).with_name('tpuplan')} import csv --out fleet.yaml {way}"
    subprocess.run(["bash", "-c", line], check=True, capture_output=True)
    assert failures() == {HOST: "csv"}
