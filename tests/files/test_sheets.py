import gzip
from datetime import UTC, datetime
from random import Random

import pytest

from tests.support import run_json, write
from tpuplan.model.problem import TpuplanError
from tpuplan.reading.sheet import Sheet
from tpuplan.reading.text_stream import TextStream
from tpuplan.text.bad_value import BadValue
from tpuplan.text.dates import DateColumn


def sheet(path, **more):
    return Sheet(path, {"name": "", "size": ""}, [["name"], ["size"]], **more)


def test_a_repeated_error_is_shown_a_few_times_and_hides_no_other():
    rows = [f"slow{n}" for n in range(12_000)]
    rows[9000] = "0"
    times = write("t.csv", "\n".join(["time", *rows]))
    problems = run_json("stragglers --workers 9 --times", times, code=1)["problems"]
    assert [p["line"] for p in problems] == [2, 3, 4, 5, 6, 7, 9002]
    assert "11,994 more rows, up to line 12001" in problems[5]["message"]


def test_a_missing_column_suggests_the_flag_only_where_there_is_one():
    path = write("s.csv", "Our racks\n\nLabel;Size;Owner\na;1;b\n")
    for chosen in (None, {}):
        with pytest.raises(
            TpuplanError, match=r"s.csv:3:1.*`Label`, `Size` and `Owner`"
        ) as refused:
            sheet(path, chosen=chosen)
        assert ("--column name=HEADING" in str(refused.value)) == (chosen is not None)


def test_other_commands_take_a_column_by_its_heading():
    write("a.csv", "When,Boxes\n2027-01-01,3\n2027-01-11,1\n")
    write("plain.csv", "date,cubes\n2027-01-01,3\n2027-01-11,1\n")
    goodput = "goodput --slice-chips 64 --arrivals"
    assert "--column date=" in run_json(goodput, "a.csv", code=1)["problems"][0]["message"]
    named = run_json(goodput, "a.csv --column date=When --column cubes=Boxes")
    assert named == run_json(goodput, "plain.csv")
    write("t.csv", "time,wall\n1,3\n9,3\n")
    even = run_json("stragglers --workers 9 --times t.csv --column time=wall")
    assert even["policies"][0]["mean"] == 1


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(Sheet, "most_rows", 50)
    assert len(list(sheet(write("s.csv", "name,size\n" + "a,1\n\n" * 50)).rows())) == 50
    with pytest.raises(TpuplanError, match="over the limit of 50 rows"):
        list(sheet(write("s.csv", "name,size\n" + "a,1\n" * 51)).rows())


def test_the_size_limit_holds_after_unpacking():
    half = gzip.compress(b"a,1\n" * 2**17 + b"a")
    with pytest.raises(TpuplanError, match="over the limit of 1 MiB"):
        list(TextStream(write("s.gz", gzip.compress(b"name,size\n") + half + half), 2**20).lines())
    with pytest.raises(TpuplanError, match="over the limit of 1 MiB"):
        list(TextStream(write("s.gz", gzip.compress(b"a,1\n" * 2**19)), 2**20).lines())


@pytest.mark.parametrize(
    "text",
    [
        "2027/3/14 15:09",
        "14.03.27 15:09:00",
        "3/14/2027 3:09 PM",
        "14-Mar-27 15:09",
        "March 14, 2027, 3:09pm",
        "Sun Mar 14 15:09:00 2027",
        "Sun, 14 Mar 2027 17:09:00 +0200",
        "2027-03-14 15:09:00 UTC",
    ],
)
def test_dates_as_people_write_them(text):
    assert DateColumn([text]).parse(text) == datetime(2027, 3, 14, 15, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    "text", ["3/4/2027", "2027-14-03", "March 2027", "14 March", "14", "2027-03-14 15:09 IST"]
)
def test_no_part_of_a_date_is_guessed(text):
    with pytest.raises(BadValue):
        DateColumn([text]).parse(text)


def test_any_text_is_a_date_or_is_refused():
    random, read = Random(3), 0
    pieces = [
        "2027-03-14",
        "14 Mar 2027",
        "1/13/27",
        " 15:09",
        "+99:00",
        "9" * 30,
        "pm",
        *" T.:-Z0",
    ]
    for _ in range(600):
        text = "".join(random.choices(pieces, k=random.randint(1, 4)))
        try:
            read += bool(DateColumn([text]).parse(text).timestamp())
        except BadValue as error:
            assert "2027-01-31" in str(error)
    assert 0 < read < 600


def test_a_sheet_that_is_not_unicode_is_refused_and_never_misread():
    write("s.csv", "pod,cube,generation\nзапад,c1,v4\n".encode("cp1251"))
    (problem,) = run_json("import csv s.csv", code=1)["problems"]
    assert (problem["code"], problem["line"]) == ("encoding", 2)
    assert "save the file as UTF-8" in problem["message"]
