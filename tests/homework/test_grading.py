import copy
import csv
import json
import shutil
import zipfile
from dataclasses import replace

import pytest
from classroom import STORED, cell_of, run, run_cell, small_copy, table

from labkit.cli import main
from labkit.homework import collection
from labkit.homework.handout import PACKED, Handout
from labkit.homework.submission import RECORD

NAME = "alcohol_metabolism"
HOSTILE = "=cmd|../<b>x"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    source = small_copy(NAME, folder, 12)
    (folder / "old").mkdir()
    (folder / "old" / source.name).write_text(source.read_text("utf-8").replace("In *women*", "In men"), "utf-8")
    for assignment, out, option in (
        (source, ".", "--solutions"),
        (source, "practice", "--practice"),
        (folder / "old" / source.name, "old", "--solutions"),
        (small_copy("mammal_brain", folder, 1), ".", "--solutions"),
    ):
        assert main(["assign", str(assignment), "--out", str(folder / out), option]) == 0
    return folder


@pytest.fixture(scope="module")
def class_files(course):
    def solved(student):
        return run(course / f"{NAME}-solutions.ipynb", student)[0]

    def retyped(notebook, student):
        notebook["cells"][0]["source"] = f'student = "{student}"'
        return notebook

    files = {
        name: solved(name)
        for name in ("right", "007", "stranger", "reordered", "cleared", "tampered", "newer", "damaged", "deleted")
    }
    files["spaced"], files["twin1"], files["twin2"], files["hostile"] = map(
        solved, ("  SPACED ", "twin", "Twin", HOSTILE)
    )
    forgot = "lk.ols('Metabol ~ Gastric * Sex', data).coefficients().p_value.iloc[-1]"
    answers = {
        "p_without": forgot,
        "what_to_do": "'b'",
        "ratio": "99",
        "conclusion": repr("=<script>alert(1)</script>"),
    }
    files["wrong"] = run(course / f"{NAME}.ipynb", "wrong", answers)[0]
    files["twice"], names = run(course / f"{NAME}-solutions.ipynb", "twice")
    files["twice"]["cells"].insert(-3, run_cell({"cell_type": "code", "source": "hw.answer('ratio', 99)"}, names))
    files["twice"]["cells"].append({"cell_type": "code", "source": "while True: pass", "outputs": []})
    files["borrower"] = run(course / f"{NAME}.ipynb", "borrower", {"what_to_do": "'b'"})[0]
    cell_of(files["borrower"], "ratio").update(cell_of(files["right"], "ratio"))
    files["copier"] = retyped(copy.deepcopy(files["right"]), "copier")
    files["renamed"] = retyped(solved("renmaed"), "renamed")
    files["other"] = retyped(solved("wholly unlike"), "other")
    files["reordered"]["cells"][4:] = files["reordered"]["cells"][:3:-1]
    files["deleted"]["cells"].remove(cell_of(files["deleted"], "ratio"))
    for cell in files["cleared"]["cells"]:
        cell["outputs"] = []
    setup = files["tampered"]["cells"][2]
    setup["source"] = replace(Handout.unpack(PACKED.search(setup["source"])[0]), pool=[3]).pack()
    files["newer"]["cells"][2]["outputs"][0]["data"][RECORD]["format"] = 3
    cell_of(files["damaged"], "ratio")["outputs"][0]["data"][RECORD]["answers"][0]["value"] = {"a": 1}
    files["idle"] = run(course / f"{NAME}.ipynb", "idle")[0]
    files["rehearser"] = run(course / "practice" / f"{NAME}.ipynb", "rehearser", {"ratio": "2"})[0]
    files["late"] = run(course / "old" / f"{NAME}-solutions.ipynb", "late")[0]
    files["lost"] = run(course / "mammal_brain-solutions.ipynb", "lost")[0]
    files["unrelated"] = {"cells": [{"cell_type": "code", "source": ["print(1)"], "outputs": []}]}
    texts = {f"{name}.ipynb": json.dumps(notebook) for name, notebook in files.items()}
    texts |= {"untouched.ipynb": (course / f"{NAME}.ipynb").read_text("utf-8"), "empty.ipynb": "", "essay.pdf": "%PDF"}
    return texts | {"cut.ipynb": texts["right.ipynb"][:900], "deep.ipynb": "[" * 100_000, "huge.ipynb": " " * 200_001}


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def grade(course, source, out, *options):
    return main(["grade", str(course / f"{NAME}.toml"), str(source), "--out", str(out), *map(str, options)])


@pytest.mark.parametrize("zipped", [False, True])
def test_a_whole_class(course, class_files, tmp_path, monkeypatch, zipped):
    monkeypatch.setattr(collection, "MOST_BYTES", 200_000)
    expected = [
        ("right", "10", "to mark"), ("007", "10", "to mark"), ("Spaced", "10", "to mark"), ("deleted", "9", "to mark"),
        (f"'{HOSTILE}", "10", "to mark"), ("wrong", "1", "to mark"),
        ("twice", "9", "repeated answers; to mark"), ("reordered", "10", "reordered cells; to mark"),
        ("twin", "10", "repeated ID; to mark"), ("twin", "10", "repeated ID; to mark"),
        ("stranger", "10", "unknown ID; to mark"), ("damaged", "9", "damaged answer; to mark"),
        ("borrower", "1", "copied cells; to mark"), ("copier", "", "copied cells"),
        ("renamed", "10", "ID mended; to mark"), ("other", "", "ID changed"),
        ("cleared", "1", "no outputs; unrecorded answer; to mark"),
        ("idle", "", "no answers"), ("tampered", "", "altered handout"),
        ("newer", "", "newer labkit"), ("rehearser", "", "practice version"), ("late", "", "other version"),
        ("lost", "", "other assignment"), ("absent", "", "no submission"),
        ("(untouched.ipynb)", "", "missing ID"), ("(unrelated.ipynb)", "", "unrelated notebook"),
        ("(empty.ipynb)", "", "empty file"), ("(essay.pdf)", "", "not a notebook"), ("(cut.ipynb)", "", "corrupt file"),
        ("(deep.ipynb)", "", "corrupt file"), ("(huge.ipynb)", "", "too large"),
    ]  # fmt: skip
    enrolled = {name.lstrip("'") for name, _, _ in expected if name[0] != "("} - {"stranger"}
    (tmp_path / "roster.csv").write_text("Name;Student ID\n" + "".join(f"A, B;{name}\n" for name in sorted(enrolled)))
    if zipped:
        with zipfile.ZipFile(source := tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in (class_files | {"__MACOSX/._right.ipynb": "x"}).items():
                archive.writestr(f"../../{name}" if name == "right.ipynb" else name, text)
    else:
        source = write(tmp_path / "class", class_files)
    out, before = tmp_path / "out", set(tmp_path.rglob("*"))
    assert grade(course, source, out, "--roster", tmp_path / "roster.csv") == 0
    rows = table(out / "gradebook.csv")
    assert sorted((row["student"], row["score"], row["status"]) for row in rows) == sorted(expected)
    assert list(rows[0])[:5] == ["student", "score", "max_score", "status", "womens_slope"]
    assert {row["max_score"] for row in rows} == {"12"}
    assert all(path.is_relative_to(out) for path in set(tmp_path.rglob("*")) - before)
    assert len(list((out / "feedback").iterdir())) == len(expected)
    assert "Drop the two subjects first" in (out / "feedback" / "wrong.html").read_text("utf-8")
    assert "run last counts" in (out / "feedback" / "twice.html").read_text("utf-8")
    assert "1 ×</strong> <p>That is with everyone" in (out / "class.html").read_text("utf-8")
    assert not [
        page for page in out.rglob("*.html") if any(tag in page.read_text("utf-8") for tag in ("<script", "<b>"))
    ]
    assert "'=<script>alert(1)</script>" in [row["answer"] for row in table(out / "marks.csv")]


def enter(path, points, comment=""):
    """As a European Excel saves it, with the zeros of an ID stripped."""
    rows = [
        row | {"points": points, "comment": comment, "student": row["student"].lstrip("0"), "rubric": "", "answer": ""}
        for row in table(path)
    ]
    with path.open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows([rows[0], *(row.values() for row in reversed(rows))])


def test_marks_survive_a_regrade_but_not_a_changed_answer(course, class_files, tmp_path, capsys):
    folder, out = (
        write(tmp_path / "class", {name: class_files[name] for name in ("007.ipynb", "right.ipynb")}),
        tmp_path / "class" / "out",
    )
    assert grade(course, folder, out) == 0
    enter(out / "marks.csv", "7")
    typed = (out / "marks.csv").read_bytes()
    assert grade(course, folder, out) == 1
    assert "from 0 to 2" in capsys.readouterr().err
    assert (out / "marks.csv").read_bytes() == typed
    (out / "marks.csv").unlink()
    assert grade(course, folder, out) == 0
    enter(out / "marks.csv", "1,5", "Très bien")
    assert grade(course, folder, out) == grade(course, folder, out) == 0
    assert [(row["student"], row["score"], row["status"]) for row in table(out / "gradebook.csv")] == [
        ("007", "11.5", "ok"),
        ("right", "11.5", "ok"),
    ]
    assert "Très bien" in (out / "feedback" / "007.html").read_text("utf-8")
    write(folder, {"right.ipynb": class_files["right.ipynb"].replace("One point", "Changed")})
    assert grade(course, folder, out) == 0
    assert table(out / "gradebook.csv")[1]["status"] == "to mark"
    assert sorted(row["points"] for row in table(out / "marks.csv", ";")) == ["", "1,5", "1,5"]


def test_a_gradebook_is_not_replaced_if_that_would_lose_marks(course, class_files, tmp_path, capsys):
    out, (early, late) = (
        tmp_path / "out",
        (write(tmp_path / name, {name: class_files[name]}) for name in ("007.ipynb", "right.ipynb")),
    )
    assert grade(course, early, out) == 0
    assert grade(course, late, out) == 1
    assert "has marks for 007" in capsys.readouterr().err
    (out / "gradebook.csv").write_text("my own changes")
    assert grade(course, early, out) == 1
    assert (out / "gradebook.csv").read_text() == "my own changes"
    assert grade(course, late, out, "--force") == 0
    assert [page.name for page in (out / "feedback").iterdir()] == ["right.html"]


def test_a_solution_can_be_mended_for_a_regrade(course, class_files, tmp_path):
    mended = (course / f"{NAME}.toml").read_text("utf-8").replace("""solution = '"b"'""", """solution = '"d"'""")
    write(tmp_path, {f"{NAME}.toml": mended, "right.ipynb": class_files["right.ipynb"]})
    assert grade(tmp_path, tmp_path / "right.ipynb", tmp_path / "out") == 0
    assert table(tmp_path / "out" / "gradebook.csv")[0]["what_to_do"] == "0"


@pytest.mark.parametrize(("version", "row"), [(1, "ann,1.5,2,ok,1,0.5"), (2, "ann,5.5,7,ok,2,0,2.5,1")])
def test_stored_files_of_each_format_are_still_graded(tmp_path, version, row):
    out = shutil.copytree(STORED / f"graded-{version}", tmp_path / "out")
    submission = shutil.copy(STORED / f"submission-{version}.json", tmp_path / "ann.ipynb")
    assert main(["grade", str(STORED / f"assignment-{version}.toml"), str(submission), "--out", str(out)]) == 0
    assert list(table(out / "gradebook.csv")[0].values()) == row.split(",")


def test_an_entered_mark_scales_with_its_questions_points(course, class_files, tmp_path):
    source = (course / f"{NAME}.toml").read_text("utf-8")
    write(tmp_path, {f"{NAME}.toml": source, "right.ipynb": class_files["right.ipynb"]})
    assert grade(tmp_path, tmp_path / "right.ipynb", tmp_path / "out") == 0
    enter(tmp_path / "out" / "marks.csv", "1")
    write(tmp_path, {f"{NAME}.toml": source.replace('"text"\npoints = 2', '"text"\npoints = 6')})
    for _ in range(2):
        assert grade(tmp_path, tmp_path / "right.ipynb", tmp_path / "out") == 0
        assert table(tmp_path / "out" / "gradebook.csv")[0]["conclusion"] == "3"
