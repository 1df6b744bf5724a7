"""What the student's notebook shows is what counts."""

import json
import os
import time

import pytest
from classroom import STORED, cell_of, run, run_all, run_cell, said, table
from helpers import send

import labkit as lk

ERROR = [{"output_type": "error", "ename": "NameError", "evalue": "", "traceback": []}]


def sigma_of(quiz, student):
    return round(lk.ols("y ~ x1 + x2", run(quiz.handout, student)[1]["data"]).sigma, 4)


def insert(notebook, question, kind, source, offset=1):
    place = notebook["cells"].index(cell_of(notebook, question)) + offset
    notebook["cells"].insert(place, {"cell_type": kind, "source": source})


def test_a_corrected_literal_counts_though_its_last_run_failed(quiz):
    notebook = quiz.work("ann", sigma="14.32")
    cell_of(notebook, "sigma").update(source=f'hw.answer("sigma", {sigma_of(quiz, "ann")})', outputs=ERROR)
    assert (quiz.alone(notebook)["sigma"], quiz.alone(notebook)["status"]) == ("2", "to mark")


@pytest.mark.parametrize(
    "source",
    [
        'hw.answer("sigma", {})',
        "%time 1\nhw.answer( 'sigma' ,\n  {} )  # done",
        'x = {}\nhw.answer("sigma", x)',
        'hw.answer(name="sigma", value="{}")',
        'oops = = 1\nhw.answer("sigma", {})\nmore oops',
        'import os; os.mkdir("ran")\nhw.answer("sigma", {})',
    ],
)
def test_a_literal_is_an_answer_run_or_not(quiz, source):
    notebook = json.loads(quiz.handout.read_bytes())
    notebook["cells"][0]["source"] = 'student = "ann"'
    cell_of(notebook, "sigma")["source"] = source.format(sigma_of(quiz, "ann"))
    row = quiz.alone(notebook)
    assert (row["score"], row["status"]) == ("2", "ok")
    assert not (quiz.folder / "ran").exists()


@pytest.mark.parametrize(
    ("source", "keeps_output"),
    [
        ('hw.answer("sigma", fit.sigma)', False),
        ('hw.answer("sigma", fit.sigma)', True),
        ('hw.answer("sigma", ...)', True),
        ('hw.answer("sigma", 2,4)', True),
        ('hw.answer("sigma", "2,4")', False),
        ('hw.answer("sigma", ...2.4)', False),
        ('hw.answer("sigma", ...)  # 2.4', False),
        ('hw.answer("sigmar", 2.4)', False),
        ('# hw.answer("sigma", 2.4)', True),
        ('if False:\n    hw.answer("sigma", 2.4)', False),
        ('x = 2.4\nx += 1\nhw.answer("sigma", x)', False),
        ("2.4", False),
    ],
)
def test_what_cannot_be_read_goes_to_a_person(quiz, source, keeps_output):
    notebook = quiz.work("ann")
    cell = cell_of(notebook, "sigma")
    cell.update(source=source, outputs=cell["outputs"] if keeps_output else ERROR)
    row = quiz.alone(notebook)
    assert (row["sigma"], row["status"]) == ("", "unrecorded answer; to mark")
    assert [each["question"] for each in table(quiz.marks)] == ["sigma", "why"]
    quiz.enter("1")
    assert quiz.graded()["ann"]["score"] == "4"


@pytest.mark.parametrize(("kind", "source", "place"), [("code", "2.4", 5), ("markdown", "Q1: it is 2.4", 99)])
def test_an_answer_in_the_wrong_cell_goes_to_a_person(quiz, kind, source, place):
    notebook = quiz.work("ann", sigma="...", pick="...")
    notebook["cells"].insert(place, {"cell_type": kind, "source": source})
    assert [quiz.alone(notebook)[name] for name in ("sigma", "pick")] == ["", "0"]


def test_check_goes_by_the_saved_notebook_once_that_is_the_newer(quiz):
    notebook, names = run(quiz.handout, "ann", {"sigma": "2", "why": "'Draft'"})
    cell_of(notebook, "why")["source"] = 'hw.answer("why", "Final")'
    cell_of(notebook, "sigma").update(source="print(1)", outputs=[])
    (quiz.folder / "mine.ipynb").write_text(json.dumps(notebook))
    os.utime(quiz.folder / "mine.ipynb", (time.time() + 1,) * 2)
    assert "1 of 4 questions answered, for ann.\n  why: Final\nLook again at sigma" in said(names, "hw.check()")


def test_a_comment_added_after_the_run_changes_nothing_and_a_blank_is_just_blank(quiz):
    notebook = quiz.work("ann", pick="...", why='r"""\n\n"""')
    cell_of(notebook, "sigma")["source"] += "  # from the fit"
    assert list(quiz.alone(notebook).values()) == ["ann", "3", "7", "ok", "2", "0", "0", "1"]


def test_the_hidden_copy_of_format_1_does_not_beat_the_cell(quiz):
    quiz.source = STORED / "assignment-1.toml"
    notebook = json.loads((STORED / "submission-1.json").read_bytes())
    cell = cell_of(notebook, "sigma")
    cell["outputs"] = ERROR
    assert [quiz.alone(notebook)[name] for name in ("sigma", "status")] == ["", "unrecorded answer; to mark"]
    notebook["cells"].remove(cell)
    assert [quiz.alone(notebook)[name] for name in ("sigma", "status")] == ["1", "deleted cell; to mark"]


ESSAY = 'It\'s "overlap", $\\beta$.'


@pytest.mark.parametrize(
    "write",
    [
        lambda book: cell_of(book, "why").update(source=f'hw.answer("why", r"""\n{ESSAY}\n""")'),
        lambda book: cell_of(book, "why").update(source=f'hw.answer("why", "{ESSAY}")'),
        lambda book: cell_of(book, "why").update(source=f'hw.answer("why", r"""\n\n""")\n# {ESSAY}'),
        lambda book: cell_of(book, "why").update(cell_type="markdown", source=f'hw.answer("why", r"""{ESSAY}""")'),
        lambda book: cell_of(book, "why").update(cell_type="markdown", source=ESSAY, outputs=[]),
        lambda book: cell_of(book, "why").update(source=ESSAY, outputs=ERROR),
        lambda book: insert(book, "why", "markdown", ESSAY),
        lambda book: insert(book, "why", "raw", ESSAY, 0),
        lambda book: insert(book, "why", "markdown", f"## Question 3\n{ESSAY}"),
        lambda book: (cell := book["cells"][-5]).update(source=f"{cell['source']}\n\n{ESSAY}"),
        lambda book: book["cells"].append({"cell_type": "markdown", "source": ESSAY}),
    ],
)
def test_an_essay_reaches_the_marker_wherever_it_was_typed(quiz, write):
    notebook = quiz.work("ann", why='r"""\n\n"""')
    write(notebook)
    for cell in notebook["cells"]:
        cell.pop("id", None)  # some front ends make their own
    row = quiz.alone(notebook)
    assert (row["why"], row["score"]) == ("", "4")
    assert "to mark" in row["status"]
    [entry] = table(quiz.marks)
    assert ESSAY in entry["answer"]
    assert "Give a few" not in entry["answer"]
    assert "overlap" in quiz.page("written.html")


def test_a_mark_is_for_all_of_an_essay(quiz):
    notebook = quiz.work("ann", why='"See below."')
    insert(notebook, "why", "markdown", "First thoughts")
    quiz.alone(notebook)
    quiz.enter("3")
    assert quiz.alone(notebook)["why"] == "3"
    assert quiz.alone(json.dumps(notebook).replace("First", "Second"))["why"] == ""


@pytest.fixture
def clicking(quiz):
    names = run(quiz.handout, "ann")[1]
    run_cell({"source": 'view8 = lk.InfluenceExplorer("y ~ x1", data)'}, names)
    return names


def test_a_view_behind_a_variable_is_seen(clicking):
    lines = ["batches = view8.dropped", "mine = sorted(batches)"]
    for line in lines:
        run_cell({"source": line}, clicking)
    assert said(clicking, 'hw.answer("hottest", mine)').startswith("Not recorded: hottest. The view is as it started")
    send(clicking["view8"], "toggle", 2)
    assert "Run again any line that reads" in said(clicking, 'hw.answer("hottest", mine)')
    cell = run_cell({"source": "\n".join([*lines, 'hw.answer("hottest", mine)'])}, clicking)
    assert cell["source"].endswith('hw.answer("hottest", [3])')
    assert said(clicking, 'mine = [5]\nhw.answer("hottest", mine)') == "Recorded hottest: 5"


def test_every_clicked_answer_of_a_cell_is_pinned(clicking):
    send(clicking["view8"], "toggle", 2)
    cell = run_cell({"source": 'é = hw.answer("hottest", view8); hw.answer("sigma",\n view8.fit.sigma)'}, clicking)
    assert cell["source"] == f'é = hw.answer("hottest", [3]); hw.answer("sigma",\n {clicking["view8"].fit.sigma})'


def test_a_clicked_answer_stands_where_the_cell_is_not_rewritten(clicking):
    send(clicking["view8"], "toggle", 2)
    said(clicking, 'hw.answer("hottest", view8)')
    run_cell({"source": 'view8 = lk.InfluenceExplorer("y ~ x1", data)'}, clicking)
    assert "earlier answer stands: 3" in said(clicking, 'hw.answer("hottest", view8)')


def test_check_lists_what_will_be_marked_after_a_restart(quiz):
    notebook = quiz.work("ann", hottest="...")
    cell_of(notebook, "pick").update(source='hw.answer("pick", "a")', outputs=[])
    (quiz.folder / "mine.ipynb").write_text(json.dumps(notebook))
    names = run_all(notebook, stop=3)
    assert "3 of 4 questions" in (lines := said(names, "hw.check()"))
    assert "pick: up" in lines
    assert "Still missing: hottest." in lines
    with pytest.raises(NameError):
        said(names, 'hw.answer("sigma", fit.sigma)')
    said(names, 'hw.answer("hottest", [1])')
    assert "hottest: 1\nLook again at sigma" in said(names, "hw.check()")


@pytest.mark.parametrize("way", ["correct_id", "retyped", "retyped and run"])
def test_a_student_can_mend_a_mistyped_id(quiz, way):
    assert sigma_of(quiz, "ab1243") != sigma_of(quiz, "ab1234")
    notebook = quiz.work("ab1243", sigma=sigma_of(quiz, "ab1243"))
    (quiz.folder / "mine.ipynb").write_text(json.dumps(notebook))
    if way == "correct_id":
        notebook["cells"].append({"cell_type": "code", "source": 'hw.correct_id("ab1234")'})
    else:
        notebook["cells"][0]["source"] = 'student = "ab1234"'
    if way == "retyped and run":
        (quiz.folder / "mine.ipynb").write_text(json.dumps(notebook))
        run_all(notebook)
        assert "Your ID was ab1243" in notebook["cells"][2]["outputs"][0]["data"]["text/plain"]
    assert list(quiz.alone(notebook).values())[:4] == ["ab1234", "4", "7", "ID mended; to mark"]


def test_old_literals_under_a_wholly_new_id_are_not_marked_wrong_in_silence(quiz):
    notebook = quiz.work("Ann Lee", sigma=sigma_of(quiz, "Ann Lee"))
    notebook["cells"][0]["source"] = 'student = "ab1234"'
    (quiz.folder / "mine.ipynb").write_text(json.dumps(notebook))
    run_all(notebook)
    assert [quiz.alone(notebook)[name] for name in ("sigma", "status")] == ["", "ID changed; to mark"]
    assert quiz.graded("--join", "Ann Lee=ab1234")["ab1234"]["sigma"] == "2"


def test_a_classmates_id_is_not_a_slip(quiz):
    quiz.hand_in("1.ipynb", original := quiz.work("s1001"))
    copy = json.loads(json.dumps(original))
    quiz.hand_in("2.ipynb", json.dumps(copy).replace("student = 's1001'", "student = 's1002'"))
    copy["cells"].append({"cell_type": "code", "source": 'hw.correct_id("s1003")'})
    quiz.hand_in("3.ipynb", copy)
    rows = quiz.graded(*quiz.roster("s1001\ns1002\ns1003"))
    assert (rows["s1002"]["score"], rows["s1002"]["status"]) == ("", "copied cells")
    assert "ID conflict" in rows["s1003"]["status"]
    quiz.enter("3")
    quiz.graded(*quiz.roster("s1001\ns1002\ns1003"))
    assert [row["quiz"] for row in table(quiz.out / "upload.csv")] == ["7", "", ""]
