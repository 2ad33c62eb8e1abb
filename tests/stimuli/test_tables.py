import csv
import io

import numpy as np
import pytest
from openpyxl import Workbook

from dotlab import tables
from dotlab.errors import InputError
from dotlab.stimuli.elements import read_arrays
from dotlab.tables import csv_text, read_table
from dotlab.tables.writing import cells_text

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
    "full-width digits": CLEAN.replace("1.5", "１．５"),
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


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8", "utf-8-sig"])
@pytest.mark.parametrize("name", ["é", "Zoë’s ±5°", "ÄÖÜß€"])
@pytest.mark.parametrize("rows_before", [0, 900])
def test_excels_encodings_give_the_same_text(tmp_path, encoding, name, rows_before):
    (tmp_path / "d.csv").write_bytes((CLEAN + "b,1,2\n" * rows_before + f"{name},0,0\n").encode(encoding))
    assert list(dots_in(tmp_path / "d.csv"))[-1] == name


@pytest.mark.parametrize(
    "rows",
    ["Total,5.625,5.75", "Mean:,1.9,1.9\nSD,2,3.7", "a2 Total,4,5", "Yhteensä,5.625,5.75", ",5.625,5.75", "SUM,,5.75"],
)
def test_a_row_that_sums_up_is_named_and_passed_over(tmp_path, caplog, rows):
    (tmp_path / "d.csv").write_text(CLEAN + rows, encoding="utf-8")
    assert list(dots_in(tmp_path / "d.csv")) == ["a1", "a2"] and "d.csv, line 5 sums up" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "who,judged,n\nAl,mean,1\nAl,sum,2\nAl,mean,3\nAl,sum,4\n",
        "who,age\nAl,20\nBo,21\nMax,22\nSD,23\n",
        "who,n,note\nAl,1,\nAl,2,lost the total\nAl,3,\nAl,4,\n",
        "who,x,y\na,1,1\na,2,1\na,1,3\nb,4,5\n",
        "who,n,said,note\nAl,5,4,\nAl,10,9,\nAl,15,13,tired\nAl,30,26,\n",
        "who,n,said\nAl,1,1\nAl,2,2\nAl,3,3\nAl,6,6\n",
        "who,n,said\nAl,5,4\nAl,10,9\nAl,15,13\nBob,10,9\n",
    ],
)
def test_data_that_only_look_like_a_summary_are_kept(tmp_path, text):
    (tmp_path / "d.csv").write_text(text)
    assert len(read_table(tmp_path / "d.csv", ["who"])) == 4


@pytest.mark.parametrize("last", ["Toplam,30,26", "Ortalama,10,8.67", ",10,8.666666667"])
def test_a_word_of_any_language_among_trial_numbers_marks_a_row_of_sums_or_means(tmp_path, last):
    (tmp_path / "d.csv").write_text(f"trial,n,said\n1,5,4\n2,10,9\n3,15,13\n{last}\n")
    assert len(read_table(tmp_path / "d.csv")) == 3


def test_each_of_several_joined_files_is_read_by_its_own_header(tmp_path):
    later = "Pilot 4\n\ufeffY_deg,size_deg,array,x_deg\n7,1,a3,6\n"
    (tmp_path / "d.csv").write_text("Pilot 3\n" + CLEAN + later, encoding="utf-8")
    assert dots_in(tmp_path / "d.csv") == {"a1": [[1.5, -2.25], [0.125, 3]], "a2": [[4, 5]], "a3": [[6, 7]]}
    (tmp_path / "d.csv").write_text(CLEAN + "y_deg,array,x_deg\n7,a3,6\n")
    assert dots_in(tmp_path / "d.csv")["a3"] == [[6, 7]]


@pytest.mark.parametrize("text", ["[%s, %s]", "%s\n%s\n", '{"trials": [%s, %s]}', "[%s]\n[%s]"])
def test_json_records_are_rows(tmp_path, text):
    (tmp_path / "d.json").write_text(text % ('{"x_deg": 1, "y_deg": 2}', '{"y_deg": 4, "x_deg": "3"}'))
    assert dots_in(tmp_path / "d.json") == {"d": [[1, 2], [3, 4]]}


def test_a_workbook_that_is_cut_off_or_garbled_anywhere_is_read_or_refused(tmp_path):
    book = Workbook()
    for row in [["x_deg", "y_deg"], *([n / 10, 1] for n in range(300))]:
        book.active.append(row)
    book.save(tmp_path / "d.xlsx")
    whole, refused = (tmp_path / "d.xlsx").read_bytes(), 0
    for at in range(0, len(whole), len(whole) // 12):
        for content in (whole[:at], whole[:at] + b"x" * 40 + whole[at + 40 :]):
            (tmp_path / "d.xlsx").write_bytes(content)
            try:
                assert len(read_table(tmp_path / "d.xlsx")) == 300
            except InputError:
                refused += 1
    assert refused > 12


def test_a_long_cell_is_read_and_the_limit_of_the_process_stays_as_it_was(tmp_path):
    before = csv.field_size_limit()
    (tmp_path / "d.csv").write_text(f'a,b\n1,"{"x" * (before + 1)}"\n')
    assert len(read_table(tmp_path / "d.csv").text("b")[0]) == before + 1 and csv.field_size_limit() == before


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        *[(*pair, True) for pair in (("007", "7"), ("P_01", "p1"), ("3.0", "3"), ("0,50", ".5"), ("é", "e\u0301"))],
        *[(*pair, False) for pair in (("1-11", "11-1"), ("x0.5", "x0.05"), ("A+", "A-"), ("-1", "1"), ("p10", "p1"))],
    ],
)
def test_spellings_of_one_value_share_a_key(one, other, same):
    assert (tables.spelling_key(one) == tables.spelling_key(other)) == same


def test_files_past_the_limits_are_refused(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(tables.MAX_MB * 10**6 + 1)
    (tmp_path / "long.csv").write_text("a\n" * (tables.MAX_ROWS + 100))
    for name, message in (("big.csv", "100 MB"), ("long.csv", "1,000,000 rows")):
        with pytest.raises(InputError, match=message):
            read_table(tmp_path / name)


@pytest.mark.parametrize("odd", ["plain", "a,b", 'say "hi"', "two\nlines", "=1+1", None, np.nan, np.float64(0.1), True])
def test_cells_written_one_by_one_equal_the_csv_modules(odd):
    row = ["a", 1, 1 / 3, 1e-12, odd]
    assert ",".join(cells_text(row)) + "\n" == csv_text([row])


def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers():
    row = ["=1+1", "@x", "-a", "-1.5", -1.5, np.nan, None, 'say "hi", then']
    assert next(csv.reader(io.StringIO(csv_text([row])))) == ["'=1+1", "'@x", "'-a", "-1.5", "-1.5", "", "", row[-1]]
