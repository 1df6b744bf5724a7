import io
import random
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import close

import labkit as lk

ROWS = [
    ["dose µg", "y", "Sex"],
    [1.5, 2.25, "Male"],
    [2.5, 3.125, "Female"],
    [4.0, None, "Male"],
    [5.5, 1200.5, "Female"],
    [7.25, -9.0, "Male"],
]


def spelled(delimiter=",", decimal=".", gap="", end="\n", pad=""):
    def cell(value):
        return gap if value is None else str(value).replace(".", decimal) if isinstance(value, float) else value

    return "".join(delimiter.join(pad + cell(value) + pad for value in row) + end for row in ROWS)


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        page = book.create_sheet()
        for row in rows:
            page.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


SAME = {
    "semicolons and decimal commas": spelled(";", ","),
    "tabs": spelled("\t"),
    "tabs and decimal commas": spelled("\t", ","),
    "quoted decimal commas": "\n".join(
        ",".join(f'"{cell}"' for cell in line.split(";")) for line in spelled(";", ",").splitlines()
    ),
    "aligned text": spelled("    ", gap="NA", pad=" ").replace("dose µg", '"dose µg"'),
    "Windows line ends": spelled(end="\r\n"),
    "old Mac line ends": spelled(end="\r"),
    "a sep= line": "sep=;\r\n" + spelled(";"),
    "a title": "Trial 7, as run in May\n\n" + spelled(),
    "a padded title": "Trial 7;;\nrun 2020;;\n;;\n" + spelled(";", ","),
    "empty rows and columns": ",,,,\n" + "".join(f",{line},\n,,,,\n" for line in spelled().splitlines()),
    "a ruled line": spelled().replace("Sex\n", "Sex\n---,-,\n"),
    "spaces": spelled(pad=" "),
    "thousands": spelled("\t").replace("1200.5", "1,200.5").replace("-9", "−9"),
    **{f"{gap} for a gap": spelled(gap=gap) for gap in ("NA", "n/a", ".", "#DIV/0!", "NaN", "-")},
    **{encoding: spelled().encode(encoding) for encoding in ("utf-8-sig", "cp1252", "utf-16")},
    "xlsx": workbook([["A title"], [], *([None, *row] for row in ROWS)]),
}


@pytest.mark.parametrize("name", SAME)
def test_the_same_table_however_it_was_saved(name, tmp_path):
    (path := tmp_path / "my data").write_bytes(SAME[name] if isinstance(SAME[name], bytes) else SAME[name].encode())
    want = pd.DataFrame(ROWS[1:], pd.RangeIndex(1, 6, name="Case"), ROWS[0])
    pd.testing.assert_frame_equal(lk.read_data(path), want)


def test_a_name_in_another_letter_case():
    table = lk.read_data(spelled().encode())
    close(lk.ols("Y ~ `DOSE µg` + sex", table).estimates, lk.ols("y ~ `dose µg` + Sex", table).estimates)


def test_na_is_missing_unless_it_is_in_quotes_or_asked_for():
    text = b'y,region\n1,NA\n2,None\n3,"NA"\n4,\n5,"a,""NA"",b"\n6,<NA>\n7,.\n'
    assert lk.read_data(text).region.fillna("gap").tolist() == ["gap", "None", "NA", "gap", 'a,"NA",b', "gap", "gap"]
    assert lk.read_data(text, text="region").region.tolist()[:3] == ["NA", "None", "NA"]


@pytest.mark.parametrize(
    ("text", "cause", "options", "column"),
    [
        ('x,y\n1,"1,234"\n2,5\n', "Row 2, column 'y', has '1,234'", {"decimal": "."}, [1234, 5]),
        ("x;y\n1;1,234\n2;5\n", "Row 2, column 'y', has '1,234'", {"decimal": ","}, [1.234, 5]),
        ("x;y\n1,5;1.234\n2;5\n", "Row 2, column 'y', has '1.234'", {"decimal": ","}, [1234, 5]),
        ("x,y\ncm,kg\n1,2\n3,4\n", r"Row 2, column 'x', has 'cm'.*units.*skip_rows=\[2\]", {"skip_rows": [2]}, [2, 4]),
        ("x,y\n1,2\n3,lost\n5,6\n", "Row 3, column 'y', has 'lost'", {"missing": "lost"}, [2, np.nan, 6]),
        ("x,y\n1,2\n3,3+\n5,1\n", "Row 3, column 'y', has '3\\+'", {"text": "y"}, ["2", "3+", "1"]),
        (
            "x,y\n1,Male\n2,male\n3,Male\n",
            "Row 3, column 'y', has 'male', but.*'Male'",
            {"text": ["y"]},
            ["Male", "male", "Male"],
        ),
        ("x,y\n-,a\n2,-\n3,b\n", "Row 3, column 'y', has '-'", {"missing": ["-"]}, ["a", np.nan, "b"]),
        ("x,y\n1,2\n3,1,234\n5,6\n", "Row 3 has 3 values", {"skip_rows": [3]}, [2, 6]),
        ("w,x,y\n1,2,3\n4,5\n6,7,8\n", "Row 3 has 2 values", {"skip_rows": [3]}, [3, 8]),
        ("x,y\na,2\nb,4\nTotal,6\n", "Row 4, column 'x', has 'Total'", {"skip_rows": [4]}, [2, 4]),
        ("x,y\na,2\nTotal,2\nb,4\nTotal,4\n", r"skip_rows=\[3, 5\]", {"skip_rows": [3, 5]}, [2, 4]),
        ("x,y\na,2\nb,4\nMean,3\nSD,1.4\n", r"skip_rows=\[4, 5\]", {"skip_rows": [4, 5]}, [2, 4]),
        ("x,y\ngood,2\nAverage,4\n", "looks like a summary", {"text": "x"}, [2, 4]),
        ("x,y\n1,2\n2,4\n3,1\n4,1\n\n10,8\n", "Row 7 is the sum", {"skip_rows": 7}, [2, 4, 1, 1]),
        ("x,y\n1,2,\n2,4,spilled\n5,6,\n", "Row 3 has 3 values", {"skip_rows": 3}, [2, 6]),
        ("x;y\nA;1.250\nB;12.125\n", "has '1.250'", {"decimal": ","}, [1250, 12125]),
        ("x\ty\nA\t1.200\nB\t950\n", "has '1.200'", {"decimal": ","}, [1200, 950]),
        ("x,y\n1,None\n2,10\n3,20\n", "has 'None'", {"text": "y"}, ["None", "10", "20"]),
        ("2020,y\n1,2\n3,4\n", "Row 1 should name the columns", {"header": 1}, [2, 4]),
    ],
)
def test_what_is_ambiguous_is_named_and_an_option_settles_it(text, cause, options, column):
    with pytest.raises(lk.LabkitError, match=cause):
        lk.read_data(text.encode())
    assert lk.read_data(text.encode(), **options).y.equals(pd.Series(column, range(1, len(column) + 1)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"x,y\n", "no rows of data"),
        (b"1,2\n3,4\n", "should name the columns"),
        (b"x,x\n1,2\n", "repeats the name 'x'"),
        (b"x,,z\n1,2,3\n4,5,6\n", "column 2 has no name"),
        (b'x,y\n1,"a\n2,b\n3,c\n', "Row 2 opens a quotation mark"),
        (b'g,y\nA,0\n",1\n",2\nB,3\n', "Row 3 opens a quotation mark"),
        (b"x,y\n1.5,2,3\n4.5,5,6\n", "Row 2 has 3 values"),
        (b"Mass, kg;Height, cm\n75,5;180,8\n80,5;175,5\n62,1;160,2\n", "Every row holds both"),
        (b"\xd0\xcf\x11\xe0\0\0", "Save it as CSV or xlsx"),
        (b"PK\x03\x04 cut short", "not a readable xlsx"),
    ],
)
def test_unreadable_files(content, cause):
    with pytest.raises(lk.LabkitError, match=cause):
        lk.read_data(content)


def test_a_missing_code_goes_by_value_and_a_workbooks_numbers_are_never_reread():
    assert lk.read_data(b"x,y\n-999.00,-999\n1.5,2\n", missing=-999).isna().sum().tolist() == [1, 1]
    table = lk.read_data(workbook([["x", "y"], [1.125, "1,250"], [2.375, "2,500"]]), decimal=",")
    assert table.to_dict("list") == {"x": [1.125, 2.375], "y": [1.25, 2.5]}
    with pytest.raises(lk.LabkitError, match="from 1; got -1"):
        lk.read_data(b"x,y\n1,2\n", skip_rows=[-1])


def test_labels_sheets_encodings_and_a_misspelt_file(tmp_path, monkeypatch):
    assert lk.read_data(b"id,y\n007,1\n8,2\n", labels="ID").index.tolist() == ["007", "8"]
    for from_r in (b'"","x","y"\n"a",1,2\n"b",3,4\n', b'"x" "y"\n"a" 1 2\n"b" 3 4\n'):
        assert lk.read_data(from_r).to_dict("index") == {"a": {"x": 1, "y": 2}, "b": {"x": 3, "y": 4}}
    assert list(lk.read_data(workbook(ROWS, [["a", "b"], [1.234, 2]]), sheet="Sheet2").iloc[0]) == [1.234, 2]
    assert list(lk.read_data("名前,y\na,1\n".encode("shift_jis"), encoding="shift_jis")) == ["名前", "y"]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").touch()
    with pytest.raises(lk.LabkitError, match=r"Did you mean 'mine\.csv'"):
        lk.read_data("mnie.csv")


@pytest.mark.parametrize(
    "cells",
    [
        [f"{each}%" for each in range(12)],
        [f"${each}.50" for each in range(12)],
        [f"2020-03-{each + 10}" for each in range(12)],
    ],
)
def test_percentages_prices_and_dates_never_become_factors(cells):
    table = lk.read_data("\n".join(["x,y", *(f"{cell},{row}" for row, cell in enumerate(cells * 2))]).encode())
    with pytest.raises(lk.LabkitError, match=r"x holds (numbers with a unit|dates)"):
        lk.ols("y ~ x", table)


def test_fuzzed_files_give_a_table_or_a_labkit_error():
    rng, read = random.Random(0), 0
    pieces = [*',;\t\n\r "|.-e0123', "NA", "sep=", "1,234", "\0", "é", "Total", "inf", "1e999", "٣", "−"]
    samples = [each if isinstance(each, bytes) else each.encode() for each in SAME.values()]
    for _ in range(2500):
        content = bytearray(rng.choice(samples) if rng.random() < 0.85 else b"")
        for _ in range(rng.choice([1, 2, 5, 20])):
            at = rng.randrange(len(content) + 1)
            content[at : at + rng.choice([0, 1, 6])] = (
                rng.choice(pieces).encode() if rng.random() < 0.9 else rng.randbytes(1)
            )
        try:
            read += isinstance(lk.read_data(bytes(content)), pd.DataFrame)
        except lk.LabkitError:
            continue
    assert read > 200


def test_a_workbook_that_unpacks_to_too_much():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sheet1.xml", bytes(51_000_000))
    with pytest.raises(lk.LabkitError, match="50 MB once unpacked"):
        lk.read_data(content.getvalue())
