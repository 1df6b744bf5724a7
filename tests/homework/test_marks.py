"""A mark belongs to one student's one answer."""

import json
import locale
import os
import random
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from classroom import STORED, Course, cell_of, run, table, write_table

NAMES = ("ann", "bob", "007", "7x")


@pytest.fixture
def marked(quiz):
    for name in NAMES:
        quiz.hand_in(f"{name}.ipynb", quiz.work(name, sigma="99", why=repr(f"So says {name}.")))
    quiz.graded()
    for points, name in enumerate(NAMES):
        quiz.enter(str(points), name)
    quiz.graded()
    return quiz


def test_an_override_scales_and_ends_with_its_answer(marked, capsys):
    marked.override("sigma", "BOB", 1)
    assert [marked.graded()["bob"][name] for name in ("sigma", "status")] == ["1", "overridden"]
    for points, due in ((6, "3"), (0, "0"), (2, "1")):
        marked.source.write_text(marked.source.read_text().replace("0.001\npoints = ", f"0.001\npoints = {points} #"))
        assert marked.graded()["bob"]["sigma"] == due
    marked.hand_in("bob.ipynb", marked.work("bob", sigma="98", why="'So says bob.'"))
    assert [marked.graded()["bob"][name] for name in ("sigma", "why", "status")] == ["0", "1", "ok"]
    assert "the mark of sigma for bob" in capsys.readouterr().out
    write_table(marked.marks, [row | {"key": ""} if "Not" in row["note"] else row for row in table(marked.marks)])
    assert marked.graded()["bob"]["sigma"] == "1"


def test_an_override_is_for_the_answer_that_the_instructor_saw(marked):
    marked.override("sigma", "7", 2)
    marked.hand_in("007.ipynb", marked.work("007", sigma="5"))
    assert marked.graded()["007"]["sigma"] == "0"


def test_two_new_marks_for_one_answer_are_refused(marked, capsys):
    marked.enter("2", "ann")
    marked.override("why", "ann", 3)
    assert marked.grade() == 1
    assert "In row 6" in (message := capsys.readouterr().err)
    assert "row 4" in message


def test_a_damaged_file_does_not_lower_a_mark(marked, capsys):
    roster = marked.roster("\n".join(NAMES))
    marked.override("sigma", "ann", 2)
    before = marked.graded(*roster)
    marked.hand_in("ann.ipynb", "{")
    assert marked.grade(*roster) == 1
    assert "has marks for ann" in capsys.readouterr().err
    assert table(marked.out / "gradebook.csv") == list(before.values())
    assert marked.graded(*roster, "--force")["ann"]["score"] == ""


def test_work_on_paper_can_be_marked_and_is_uploaded_only_when_whole(marked):
    roster = marked.roster("\n".join([*NAMES, "zed"]))
    for question, due in (("sigma", ""), ("pick", ""), ("why", ""), ("hottest", "4")):
        marked.override(question, "zed", 1)
        marked.graded(*roster)
        assert table(marked.out / "upload.csv")[-1] == {"student": "zed", "quiz": due}
    marked.graded()
    assert not (marked.out / "upload.csv").exists()


def test_a_sort_without_the_keys_is_refused(marked, capsys):
    before, rows = marked.graded(), table(marked.marks)
    swapped = [rows[1], rows[0], *rows[2:]]
    write_table(marked.marks, [row | {"key": old["key"]} for row, old in zip(swapped, rows, strict=True)])
    typed = marked.marks.read_bytes()
    assert marked.grade() == marked.grade("--force") == 1
    assert "row 2 (7x) and 3 (007)" in capsys.readouterr().err
    assert marked.marks.read_bytes() == typed
    write_table(marked.marks, [row | {"key": ""} for row in swapped])
    assert marked.graded() == before


def test_a_sort_of_the_points_alone_is_refused(marked, capsys):
    rows = table(marked.marks)
    write_table(marked.marks, [row | {"points": other["points"]} for row, other in zip(rows, rows[::-1], strict=True)])
    assert marked.grade() == 1
    assert "4 marks have changed places" in capsys.readouterr().err


def test_marked_rows_move_to_a_questions_new_scale(marked):
    marked.change("points = 3", "points = 6")
    marked.graded()
    assert [(row["points"], row["out_of"]) for row in table(marked.marks)] == [(each, "6") for each in "4602"]


@pytest.mark.parametrize("locked", ["marks.csv", "gradebook.csv"])
def test_a_file_that_is_open_elsewhere_loses_nothing(marked, monkeypatch, locked):
    def replace_unless_locked(draft, path):
        if path.name == locked:
            raise PermissionError(13, "Permission denied")
        os.replace(draft, path)  # noqa: PTH105

    marked.override("sigma", "bob", 1)
    with monkeypatch.context() as windows, (marked.out / locked).open("rb"):
        if sys.platform != "win32":
            windows.setattr(Path, "replace", replace_unless_locked)
        assert marked.grade() == 1
    assert marked.graded()["bob"]["score"] == "4"


@pytest.mark.parametrize("console", ["cp437", "cp1252", "ascii"])
def test_a_console_that_lacks_a_letter_stops_nothing(quiz, console):
    quiz.hand_in("Łukasz 体重.ipynb", quiz.work("Łukasz"))
    quiz.hand_in("体重.ipynb", "cut sh")
    command = [sys.executable, "-m", "labkit", "grade", quiz.source, quiz.inbox, "--out", quiz.folder / "成绩"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": console}, capture_output=True, input=b"")
    assert (done.returncode, b"\\u6210\\u7ee9" in done.stdout) == (0, True), done.stderr
    assert "Łukasz" in [row["student"] for row in table(quiz.folder / "成绩" / "gradebook.csv")]


AWKWARD = 'a\tb\tc\n1\t2\t3\n4\t5\t6\n",\n; "é" µ;;\n' * 20 + "=1+1"


def test_any_essay_survives_its_own_marks_file(quiz):
    quiz.alone(quiz.work("ann", why=repr(AWKWARD)))
    quiz.graded()
    quiz.enter("2")
    assert quiz.graded()["ann"]["why"] == "2"
    assert table(quiz.marks)[0]["answer"] == AWKWARD


def test_marks_csv_suits_the_computers_spreadsheet_and_then_stays_as_saved(quiz, monkeypatch):
    quiz.change("points = 3", "points = 2.5")
    with monkeypatch.context() as german:
        german.setattr(locale, "localeconv", lambda: {"decimal_point": ","})
        quiz.alone(quiz.work("ann"))
    quiz.graded()
    assert table(quiz.marks, ";")[0]["out_of"] == "2,5"


@pytest.mark.parametrize(("delimiter", "language", "points"), [(",", 1033, "1.5"), (";", 1031, "1,5")])
def test_marks_survive_libreoffice(quiz, needs, delimiter, language, points):
    """1033 is English and 1031 German. Calc reads the file as a sheet, and writes that sheet back."""
    needs(shutil.which("soffice"), "LibreOffice Calc")
    students = ["007", "123456789012345678", "1-2", "zoë"]
    for place, name in enumerate(students):
        quiz.hand_in(f"{place}.ipynb", quiz.work(name, why=repr(AWKWARD if place else "- 5")))
    quiz.graded()
    write_table(quiz.marks, [row | {"points": points, "comment": "Très bien"} for row in table(quiz.marks)], delimiter)
    quiz.graded()
    options = f"Text - txt - csv (StarCalc):{ord(delimiter)},34,76,1,,{language},false,true"
    command = ["soffice", "--headless", f"-env:UserInstallation={(quiz.folder / 'calc').as_uri()}"]
    command += [f"--infilter={options}", "--convert-to", f"csv:{options}", "--outdir", "saved", quiz.marks]
    setting = {"LANG": "de_DE.UTF-8" if language == 1031 else "en_US.UTF-8"}
    subprocess.run(command, check=True, capture_output=True, timeout=120, env=os.environ | setting)
    assert table(quiz.folder / "saved" / "marks.csv", delimiter)[0]["student"] == "7"
    shutil.copy(quiz.folder / "saved" / "marks.csv", quiz.marks)
    assert {name: row["why"] for name, row in quiz.graded().items()} == dict.fromkeys(students, "1.5")
    assert "Très bien" in quiz.page("feedback/007.html")


def test_late_work_beside_a_zip_and_two_files_with_one_id(quiz, capsys):
    with zipfile.ZipFile(quiz.inbox / "site.zip", "w") as archive:
        for name in ("ann", "bob"):
            entry = zipfile.ZipInfo(f"{name}.ipynb", (2026, 3, 4, 9, 30, 0))
            archive.writestr(entry, json.dumps(quiz.work(name, sigma="9", why='""')))
        archive.writestr("index.html", "")
        quiz.hand_in("unzipped/bob.ipynb", archive.read("bob.ipynb").decode())
    quiz.hand_in("late.ipynb", quiz.work("ann", why='""'))
    roster = quiz.roster("ann\nbob")
    quiz.graded(*roster)
    rows = [
        (row["student"], row["score"], row["status"], row["file name"]) for row in table(quiz.out / "gradebook.csv")
    ]
    assert rows == [
        ("ann", "2", "repeated ID", "site.zip/ann.ipynb"),
        ("ann", "4", "repeated ID", "late.ipynb"),
        ("bob", "2", "ok", "site.zip/bob.ipynb"),
    ]
    assert "site.zip/ann.ipynb (saved 2026-03-04 09:30)" in capsys.readouterr().out
    assert [row["quiz"] for row in table(quiz.out / "upload.csv")] == ["", "2"]
    assert quiz.graded(*roster, "--use", "late.ipynb") == quiz.graded(*roster)
    assert [row["quiz"] for row in table(quiz.out / "upload.csv")] == ["4", "2"]
    quiz.hand_in("later.ipynb", quiz.work("ann", pick="'a'"))
    assert "repeated ID" in quiz.graded(*roster)["ann"]["status"]


def test_the_marker_can_join_a_mistyped_id_and_its_marks_follow(quiz, capsys):
    quiz.hand_in("a.ipynb", quiz.work("ab1243"))
    roster = quiz.roster("ab1234\nzz9999")
    quiz.graded(*roster)
    assert '--join "ab1243=ab1234"' in capsys.readouterr().out
    quiz.enter("3")
    assert quiz.grade(*roster, "--join", "ab1243=ab1235") == 1
    for rows in (quiz.graded(*roster, "--join", "ab1243=ab1234"), quiz.graded(*roster)):
        assert [(name, row["score"], row["status"]) for name, row in rows.items()] == [
            ("ab1234", "7", "joined"),
            ("zz9999", "", "no submission"),
        ]
    assert "ab1243" in quiz.graded(*roster, "--join", "ab1243=ab1243")


def test_overrides_of_format_1_are_kept_for_their_own_answers(quiz):
    quiz.source = STORED / "assignment-1.toml"
    shutil.copytree(STORED / "overridden-1", quiz.out)
    for name, sigma in (("007", "99"), ("bob", "98")):  # bob has handed in again since
        notebook = run(STORED / "handouts-1" / "assignment-1.json", name, {"sigma": sigma, "why": "'Because.'"})[0]
        notebook["cells"].append({"cell_type": "markdown", "source": "Thanks!"})
        quiz.hand_in(f"{name}.ipynb", notebook)
    for _ in range(2):
        assert [list(row.values()) for row in quiz.graded().values()] == [
            ["007", "1.5", "2", "overridden", "0.5", "1"],
            ["bob", "1", "2", "ok", "0", "1"],
        ]
    assert "Close" in quiz.page("feedback/007.html")


class Due:
    """What each student is due, kept as plainly as can be."""

    def __init__(self):
        self.worth, self.work, self.shares = {"sigma": 2, "pick": 1, "why": 3, "hottest": 1}, {}, {}

    def points(self, student, question):
        answer = self.work[student][question]
        share = self.shares.get((student, question, answer), None if question == "why" else answer in ("b", "right"))
        return 0 if not self.worth[question] else None if share is None else share * self.worth[question]


@pytest.mark.parametrize("seed", range(12))
def test_any_history_gives_each_student_what_is_due(tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    rng, course, due = random.Random(seed), Course(tmp_path), Due()
    roster, source = course.roster("\n".join(NAMES)), course.source.read_text()

    def hand_in(student):
        work = {"sigma": rng.choice(["right", 98, 99]), "pick": rng.choice("ab"), "why": rng.choice(["Yes", AWKWARD])}
        typed = {name: repr(value) for name, value in work.items() if value != "right"}
        notebook = course.work(student, **typed)
        if rng.random() < 0.3:
            cell_of(notebook, "why")["outputs"] = []
        course.hand_in(f"{student}.ipynb", notebook)
        due.work[student] = work | {"hottest": "right"}

    hand_in("ann")
    assert course.grade(*roster) == 0
    for _ in range(25):
        student, question = rng.choice(sorted(due.work)), rng.choice(["sigma", "pick", "why"])
        action = rng.choice(["hand in", "hand in", "mark", "override", "damage", "points", "sort", "bad sort", "none"])
        share, rows = rng.choice([0, 0.5, 1]), table(course.marks)
        if action == "hand in":
            hand_in(rng.choice(NAMES))
        elif action == "mark":
            for row in rows:
                if (row["student"], row["question"], row["note"]) == (student, "why", "") and due.worth["why"]:
                    row["points"] = share * float(row["out_of"])
                    due.shares[student, "why", due.work[student]["why"]] = share
                    write_table(course.marks, rows)
        elif action == "override" and due.worth[question]:
            course.override(question, student.lstrip("0"), share * due.worth[question])
            due.shares[student, question, due.work[student][question]] = share
        elif action == "points":
            due.worth |= {"sigma": rng.choice([0, 1, 4]), "why": rng.choice([0, 2, 5])}
            changed = source.replace("points = 3", "points = why").replace(
                "points = 2", f"points = {due.worth['sigma']}"
            )
            course.source.write_text(changed.replace("points = why", f"points = {due.worth['why']}"))
        elif action == "sort" and rows:
            write_table(
                course.marks, [row | {"student": row["student"].lstrip("0")} for row in rng.sample(rows, len(rows))]
            )
        elif action == "bad sort" and len(rows) > 1:
            write_table(
                course.marks, [row | {"key": old["key"]} for row, old in zip(rows[1:] + rows[:1], rows, strict=True)]
            )
            assert course.grade(*roster) == 1
            write_table(course.marks, rows)
        elif action == "damage":
            course.hand_in(f"{student}.ipynb", "{")
            assert course.grade(*roster) == 1
            hand_in(student)
        got, uploaded = (
            course.graded(*roster),
            {row["student"]: row["quiz"] for row in table(course.out / "upload.csv")},
        )
        for name in NAMES:
            points = [due.points(name, each) for each in due.worth] if name in due.work else [None] * 4
            assert [got[name][each] for each in due.worth] == ["" if each is None else f"{each:g}" for each in points]
            assert uploaded[name] == ("" if None in points else f"{sum(points):g}")
