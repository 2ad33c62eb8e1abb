import csv
import io

import numpy as np
import pytest
from openpyxl import Workbook

from dotlab import tables
from dotlab.errors import InputError
from dotlab.stimuli.elements import read_arrays
from dotlab.tables import csv_text, read_table

CLEAN = "array,x_deg,y_deg\na1,1.5,-2.25\na1,0.125,3\na2,4,5\n"
FORMS = {
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces and capitals": CLEAN.replace("array,x_deg,y_deg", " Array , X DEG,Y_deg ").replace(",1", ", 1"),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "trailing column": CLEAN.replace("\n", ",\n"),
    "title": "Pilot 3, January, dots, v2\n\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "typographic minus": CLEAN.replace("-", "−"),
    "no last newline": CLEAN.strip(),
    "joined files": CLEAN.replace("a2", "array,x_deg,y_deg\na2"),
}


def dots_in(path):
    return {name: array.xy.tolist() for name, array in read_arrays(path).items()}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, form):
    (tmp_path / "d.csv").write_bytes(FORMS[form].encode())
    assert dots_in(tmp_path / "d.csv") == {"a1": [[1.5, -2.25], [0.125, 3]], "a2": [[4, 5]]}


def test_a_workbook_reads_like_text_and_two_filled_sheets_are_refused(tmp_path):
    book = Workbook()
    for row in (["Dots"], [], ["array", "x_deg", "y_deg", "note"], ["a1", 1.5, -2]):
        book.active.append(row)
    book.create_sheet("empty")
    book.save(tmp_path / "d.xlsx")
    assert dots_in(tmp_path / "d.xlsx") == {"a1": [[1.5, -2]]}
    book["empty"].append([1])
    book.save(tmp_path / "d.xlsx")
    with pytest.raises(InputError, match="several sheets"):
        read_table(tmp_path / "d.xlsx")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("0.125", "abc"), "line 3: x_deg is 'abc', which is not a number"),
        (CLEAN.replace("0.125", "1_0"), "line 3.*not a number"),
        (CLEAN.replace("0.125", "inf"), "line 3.*not a number"),
        (CLEAN.replace("0.125", ""), "line 3: x_deg is empty"),
        (CLEAN.replace("0.125", "0,125"), "line 3: the row has 4 cells"),
        (CLEAN.replace("0.125,", ""), "line 3: the row has 2 cells"),
        (CLEAN.replace("0.125", '"0,125"'), "line 3.*decimals or thousands"),
        ("array\tx_deg\ty_deg\na\t1,250\t2\n", "line 2.*decimals or thousands"),
        (CLEAN.replace("0.125", "512"), "line 3.*outside the limits"),
        (CLEAN.replace("a2", "A1"), "line 4: is array A1 the same as a1"),
        (CLEAN.replace("y_deg", "x_deg"), "line 1: two columns are called x_deg"),
        (CLEAN.replace("y_deg", "why"), "no column y_deg"),
        (CLEAN.replace("array", "picture"), "no column array"),
        ('array,x_deg,y_deg,note\na,1,2,"open\na,3,4,\n', "line 2"),
        ("array,x_deg,y_deg\n" + "a,1,2\n" * 1001, "line 1002.*limit of 1,000 dots"),
        ("", "is empty"),
        ("array,x_deg,y_deg\n", "no dots"),
    ],
    ids=lambda value: value[-30:],
)
def test_what_cannot_be_read_for_certain_is_refused_with_its_line(tmp_path, content, message):
    (tmp_path / "d.csv").write_text(content)
    with pytest.raises(InputError, match=f"d.csv.*{message}"):
        read_arrays(tmp_path / "d.csv")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_text_that_is_not_utf_8_is_refused(tmp_path, encoding):
    (tmp_path / "d.csv").write_bytes(CLEAN.replace("a2", "é").encode(encoding))
    with pytest.raises(InputError, match="Save the file as UTF-8"):
        read_table(tmp_path / "d.csv")


def test_files_past_the_limits_are_refused(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(tables.MAX_MB * 10**6 + 1)
    (tmp_path / "long.csv").write_text("a\n" * (tables.MAX_ROWS + 100))
    for name, message in (("big.csv", "100 MB"), ("long.csv", "1,000,000 rows")):
        with pytest.raises(InputError, match=message):
            read_table(tmp_path / name)


def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers():
    row = ["=1+1", "@x", "-a", "-1.5", -1.5, np.nan, None, 'say "hi", then']
    assert next(csv.reader(io.StringIO(csv_text([row])))) == ["'=1+1", "'@x", "'-a", "-1.5", "-1.5", "", "", row[-1]]
