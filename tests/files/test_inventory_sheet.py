import subprocess
import sys

import pytest

from tests.inventories import answers_or_refuses, health, named_fleet, refused, said, take
from tests.support import read

PARTS = [
    "part,state\neast/c1/x12+,down\neast/y01/n2,down\neast/z33,down\neast/x00,ok\nn2-04,down\n",
    "cube,host,link,switch,port,state\nc1,,x12+,,,down\n,,,y01,N2,down\n,,,z33,,down\nc2,4,,,,down\n",
    "cube,host,port,state\n,east/c1/x12+,,down\n,,east/y01/N2,down\neast/z33,,,down\n,n2-04,,down\n",
]


@pytest.mark.parametrize("text", PARTS)
def test_links_ports_and_switches_fail_and_are_mended(text):
    named_fleet(failed=["link east/c3/x00-"])
    take("csv", text)
    assert health()[0] == {"c1/x12+", "y01/N2", "z33", "c2/h4", "c3/x00-"}
    assert not take("csv", text)["changed"]
    notes = said(take("csv", "switch,state\nz33,ok\n"))
    assert notes.endswith("taken to be well: east/c2/h4, east/c1/x12+ and east/y01/N2.")
    assert health()[0] == {"c3/x00-"}


def test_a_link_of_a_cube_that_the_sheet_adds():
    take("csv", "cube,port,link,state\nr1,,y00-,down\nr1,5,,ok\n", "--pod a --generation v4")
    assert health()[0] == {"r1/y00-"}


def test_a_heading_counts_only_with_addresses_below_it():
    named_fleet()
    take("csv", "port,state\neast/x12/S3,down\n")
    assert health()[0] == {"x12/S3"}
    message = refused("csv", "Machine,Address,State\nn1-01,10.0.0.1,down\n")[1]
    assert "`Machine`" in message and "--column" in message


def test_columns_of_other_links_and_switches_are_not_parts():
    named_fleet()
    take("csv", "cube,switch,link,part,state\nc2,tor-2,https://t/1,P-9,down\n")
    assert health()[0] == {"c2"}


@pytest.mark.parametrize(
    ("row", "words"),
    [("c1,x94+,down", "no switch"), ("c1,x12+,draining", "cannot be"), (",x12+,down", "no cube")],
)
def test_a_bad_part_is_refused_and_not_taken_for_its_cube(row, words):
    named_fleet()
    line, message = refused("csv", f"cube,link,state\n{row}\n")
    assert line == 2 and words in message


@pytest.mark.parametrize("has_position", [True, False])
def test_a_renamed_host_is_known_to_the_next_sheet(has_position):
    named_fleet(failed=["host n1-05"])
    rows = "c1,new,5,ok\n"
    if not has_position:
        rows = "c1,new,,ok\n" + "".join(f"c1,n1-{n:02},,ok\n" for n in range(1, 17) if n != 5)
    assert "n1-05 to new" in said(take("csv", f"cube,host,position,state\n{rows}"))
    take("csv", "host,state\nnew,down\n")
    assert [failure["host"] for failure in read("fleet.yaml")["failures"]] == ["new", "east/c1/h5"]


def test_column_names_a_heading():
    named_fleet()
    text = "Machine,Condition,Team\nn2-03,down,ads\n"
    take("csv", text, "--column host=machine --column state=Condition --column held_by=Team")
    assert health()[0] == {"c2/h3"}
    assert read("fleet.yaml")["pods"][0]["cubes"][1]["held_by"] == "ads"


def test_a_pipe_is_read_and_blamed_by_its_own_name():
    named_fleet()
    command = [sys.executable, "-m", "tpuplan", "import", "csv", "-", "--out", "fleet.yaml"]
    ran = subprocess.run(command, input="cube,state\nc1,redy\n", capture_output=True, text=True)
    assert "/dev/stdin:2" in ran.stderr and "`ready`" in ran.stderr


def test_it_answers_or_refuses():
    named_fleet()
    answers_or_refuses("csv", PARTS)
