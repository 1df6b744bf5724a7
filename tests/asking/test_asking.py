"""Questions in lessons: judging, keeping, and counting a class's answers."""

import csv
import json
from pathlib import Path

import pytest
import statsmodels.formula.api as smf
from classroom import STORED

import labkit as lk
from labkit.asking import keeping
from labkit.cli import main
from labkit.ipynb import code_cell, notebook_text


def act(card, action, value=None):
    card._receive(None, {"action": action, "value": value}, [])
    return card.card


def restart():
    keeping._kept.clear()


def saved(*cards):
    outputs = [{"output_type": "display_data", "metadata": {}, "data": card._still()} for card in cards]
    return notebook_text([code_cell("") | {"outputs": [output]} for output in outputs])


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_usual_mistake_gets_its_own_hint_and_the_key_is_statsmodels(cement):
    card, want = lk.ask("start.slope"), smf.ols("y ~ x1 + x2", cement).fit().params
    assert f"{want.x1:.3f}" not in json.dumps([card.card, card._still()])
    assert "row for <code>x2" in act(card, "answer", f"{want.x2:.3f}")["answer"]["attempts"][-1]["hint"]
    assert "check the sign" in act(card, "answer", f"−{want.x1:.3f}")["answer"]["attempts"][-1]["hint"]
    assert [act(card, "answer", typed)["refusal"][:4] for typed in ("", "about one")] == ["Type", "Give"]
    shown = act(card, "answer", f" {want.x1:.2f} ")
    assert [each["right"] for each in shown["answer"]["attempts"]] == [False, False, True]
    assert f"{want.x1:.3f}" in shown["worked"]


def test_a_guess_stands_and_is_never_wrong():
    guess, outcome = lk.ask("start.without_8"), lk.outcome("start.without_8")
    act(guess, "answer", "It gets steeper"), act(guess, "answer", "It gets flatter")
    assert outcome.card["answer"] == {
        "attempts": [{"given": "It gets steeper", "right": None, "hint": ""}],
        "revealed": False,
        "draft": "",
    }
    assert "flatter" not in outcome._still()["text/html"]
    assert "You guessed “It gets steeper”. What happened: It gets flatter." in act(outcome, "reveal")["worked"]


def test_a_half_written_answer_is_kept_and_not_handed_in():
    card = lk.ask("alcohol.explain_pair")
    act(card, "draft", "Each one hides")
    assert "Each one hides" not in saved(card)
    restart()
    card = lk.ask("alcohol.explain_pair")
    assert (card.card["answer"]["draft"], card.card["answer"]["attempts"]) == ("Each one hides", [])
    assert act(card, "answer", "Each one hides the other.")["answer"]["draft"] == ""


def test_answers_survive_a_restart_and_travel_in_the_notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("JPY_SESSION_NAME", "lesson.ipynb")
    Path("lesson.ipynb").write_text(saved(), "utf-8")
    act(lk.ask("basics.why_check"), "answer", "<b>curves</b>")
    restart()
    card = lk.ask("basics.why_check")
    assert "&lt;b&gt;curves" in card._still()["text/html"]
    Path("lesson.ipynb").write_text(saved(card), "utf-8")
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "another computer"))
    restart()
    assert "answered 1 of" in repr(lk.review("basics"))
    act(lk.review("basics"), "clear")
    restart()
    assert "answered 0 of" in repr(lk.review("basics"))  # though the saved notebook still has it


def test_two_notebooks_in_one_folder_keep_their_answers_apart(monkeypatch):
    for name, answered in (("ann.ipynb", 0), ("bob.ipynb", 0), ("ann.ipynb", 1)):
        Path(name).write_text(saved(), "utf-8")
        monkeypatch.setenv("JPY_SESSION_NAME", name)
        restart()
        assert f"answered {answered} of" in repr(lk.review("start"))
        act(lk.ask("start.slope"), "answer", "1")


def test_grade_counts_who_took_part_and_the_common_mistakes(tmp_path, monkeypatch):
    (handed_in := tmp_path / "handed in").mkdir()
    for student, answers in {"ann": ["0.662", "1.468"], "bob": ["0.662"], "=cy": ["1.468"], "": []}.items():
        monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / f"home {student}"))
        slope, review = lk.ask("start.slope"), lk.review("start")
        for answer in answers:
            act(slope, "answer", answer)
        act(review, "sign", student)
        (handed_in / f"{student} start.ipynb").write_text(saved(slope, review), "utf-8")
    (handed_in / "cut.ipynb").write_text("{")
    Path("roster.txt").write_text("ann\nbob\ndee\n")
    assert main(["grade", "handed in", "--out", "marks", "--roster", "roster.txt"]) == 0
    sheet = csv.DictReader(Path("marks/participation.csv").read_text("utf-8-sig").splitlines())
    assert {row["student"]: (row["right_first_time"], row["right_in_the_end"], row["status"]) for row in sheet} == {
        "ann": ("0", "1", "took part"),
        "bob": ("0", "0", "took part"),
        "'=cy": ("1", "1", "unknown ID"),
        "dee": ("", "", "no submission"),
        "( start.ipynb)": ("0", "0", "no answers"),
        "(cut.ipynb)": ("", "", "corrupt file"),
    }
    page = Path("marks/lessons.html").read_text("utf-8")
    assert "2 ×</strong> <p>That is the row for <code>x2" in page and "33%" in page


def test_a_lesson_of_format_1_is_read(capsys):
    Path("ann.ipynb").write_bytes((STORED / "lesson-answers-1.json").read_bytes())
    assert main(["grade", "ann.ipynb", "--out", "marks"]) == 0
    assert "ab1234,Start here,2,3,0,1,took part" in Path("marks/participation.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("", "cemnt.burst", "Did you mean 'cement'"),
        ("", "cement.bursts", "Did you mean 'burst'"),
        ("", "cement", "Name the file and then the question"),
        ('kind = "number"\nsolution = "1"', "mine.q", "needs a setting named tolerance"),
        ('kind = "goal"\nsolution = "1"', "mine.q", "needs a setting named uses"),
        ('kind = "text"\npredict = true', "mine.q", "cannot be of the kind text"),
        ('kind = "text"\nhnit = ""', "mine.q", "Did you mean 'hint'"),
    ],
)
def test_refusals(text, name, cause):
    Path("mine.toml").write_text(f'title = "T"\n[[question]]\nname = "q"\nprompt = "?"\nanswer = "!"\n{text}')
    with pytest.raises(lk.LabkitError, match=cause):
        lk.ask(name)
