"""Rosters as the sites export them, the files that they import, and Gradescope's autograder."""

import json
import os
import shutil
import site
import subprocess
import zipfile

import pytest
from classroom import QUIZ, Course, table

import labkit as lk

# Each has Ann Lee, whose file has a mistyped ID; Bob Ray, who typed the ID beside it; and Cy Fox, who is absent.
SITES = {
    "Canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Essay 1 (71),Quiz (72),Current Score\n"
        ",,,,,Manual Posting,,\n    Points Possible,,,,,10,7,(read only)\n"
        '"Lee, Ann",501,0012,alee,S1,9,,90\n"Ray, Bob",502,0034,bray,S1,8,,80\n"Fox, Cy",503,,cfox,S2,7,,70\n'
        '"Student, Test",999,,8f3a,S1,,,\n',
        "leeann_LATE_501_9001_quiz.ipynb",
        "34",
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (72)\n"
        '"Lee, Ann",501,0012,alee,S1,4\n"Ray, Bob",502,0034,bray,S1,4\n"Fox, Cy",503,,cfox,S2,\n',
    ),
    "Canvas without SIS": (
        'Student,ID,Section\n    Points Possible,,\n"Lee, Ann",501,S1\n"Ray, Bob",502,S1\n"Fox, Cy",503,S1\n',
        "leeann_501_9001_quiz-1.ipynb",
        "502",
        'Student,ID,Section,quiz\nPoints Possible,,,7\n"Lee, Ann",501,S1,4\n"Ray, Bob",502,S1,4\n"Fox, Cy",503,S1,\n',
    ),
    "Moodle": (
        'First name,Last name,ID number,Institution,Department,Email address,"Course total (Real)"\n'
        "Ann,Lee,,,,alee@example.edu,5\nBob,Ray,,,,bray@example.edu,-\nCy,Fox,,,,cfox@example.edu,-\n",
        "Ann Lee_4411_assignsubmission_file_/quiz.ipynb",
        "BRay",
        "First name,Last name,ID number,Email address,quiz\n"
        "Ann,Lee,,alee@example.edu,4\nBob,Ray,,bray@example.edu,4\nCy,Fox,,cfox@example.edu,\n",
    ),
    "Brightspace": (
        "OrgDefinedId,Username,Last Name,First Name,Lab Points Grade <Numeric MaxPoints:9>,End-of-Line Indicator\n"
        "#0012,#alee,Lee,Ann,3,#\n#0034,#bray,Ray,Bob,4,#\n#0056,#cfox,Fox,Cy,5,#\n",
        "8812-4455 - Ann Lee - Mar 4, 2026 930 AM/quiz.ipynb",
        "0034",
        "OrgDefinedId,Username,quiz Points Grade,End-of-Line Indicator\n"
        "#0012,#alee,4,#\n#0034,#bray,4,#\n#0056,#cfox,,#\n",
    ),
    "Blackboard": (
        '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Lab [Total Pts: 9 Score] |77"\n'
        '"Lee"\t"Ann"\t"a_lee"\t""\t""\t"3"\n"Ray"\t"Bob"\t"bray"\t""\t""\t"4"\n"Fox"\t"Cy"\t"cfox"\t"56"\t""\t""\n',
        "Week_5_a_lee_attempt_2026-03-04-09-30-00_quiz.ipynb",
        "bray",
        "Last Name,First Name,Username,Student ID,quiz\nLee,Ann,a_lee,,4\nRay,Bob,bray,,4\nFox,Cy,cfox,56,\n",
    ),
    "Gradescope": (
        "First Name,Last Name,SID,Email,Role\nAnn,Lee,12.0,a@example.edu,Student\nBob,Ray,34.0,b@example.edu,Student\n"
        "Cy,Fox,56.0,c@example.edu,Student\nDi,Day,,d@example.edu,Instructor\n",
        None,
        "0034",
        "First Name,Last Name,SID,Email,quiz\n"
        "Ann,Lee,12,a@example.edu,4\nBob,Ray,34,b@example.edu,4\nCy,Fox,56,c@example.edu,\n",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", SITES)
def test_a_sites_export_goes_through_to_its_import(quiz, name, capsys):
    export, anns_file, bobs_id, upload = SITES[name]
    quiz.hand_in(anns_file or "submission_1/quiz.ipynb", quiz.work("oops" if anns_file else "A@example.edu", why='""'))
    quiz.hand_in("bob.ipynb", quiz.work(bobs_id, why='""'))
    for own in ("index.html", "submission_metadata.yml", "Week_5_a_lee_attempt_2026-03-04-09-30-00.txt"):
        quiz.hand_in(own, "the site's")
    rows = quiz.graded(*quiz.roster(export, "utf-16" if name == "Blackboard" else "utf-8-sig"))
    statuses = ["matched by file name" if anns_file else "ok", "no submission", "ok"]
    assert sorted(row["status"] for row in rows.values()) == sorted(statuses)
    assert (quiz.out / "upload.csv").read_text("utf-8") == upload
    assert "The roster has 3 students. Files matched: 1 by" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("export", "score", "said"),
    [
        ("Student,ID,Section,Quiz (72)\n  Points Possible,,,10.00\nAnn,501,S,\n", "5.71", "from 7 to its 10 points"),
        ("ID,Student,Section,Quiz (72)\n,Points Possible,,1.4E+1\n501,Ann,S,\n", "8", "to its 14 points"),
        ("Student,ID,Section,Quiz (72)\n  Points Possible,,,0\nAnn,501,S,\n", "4", "out of 7"),
        ("Username,Quiz [Total Pts: 14 Score] |77\n501,\n", "8", "from 7 to its 14 points"),
        ("OrgDefinedId,Quiz Points Grade <Numeric MaxPoints:3.5 Weight:9>\n#501,\n", "2", "to its 3.5 points"),
        ("ID number,Assignment: Quiz (Real)\n501,-\n", "4", "column “Assignment: Quiz (Real)” and are out of 7"),
        ("ID number,Week 5\n501,-\n", "4", "out of 7, in a new column, “quiz”. The roster has no column called that"),
    ],
)
def test_scores_go_in_the_sites_own_column_on_its_own_scale(quiz, export, score, said, capsys):
    quiz.hand_in("ann.ipynb", quiz.work("501", why='""'))
    assert quiz.graded(*quiz.roster(export))["501"]["score"] == "4"
    assert (quiz.out / "upload.csv").read_text("utf-8").splitlines()[-1].split(",")[-1] == score
    assert said in capsys.readouterr().out


CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section\nAnn,501,502,alee,S\nBob,502,777,bray,S\n"


def test_an_id_that_two_students_have_is_flagged_unless_the_file_name_settles_it(quiz):
    quiz.hand_in("a.ipynb", quiz.work("502", why='""'))
    quiz.graded(*quiz.roster(CANVAS))
    assert "ambiguous ID" in [row["status"] for row in table(quiz.out / "gradebook.csv")]
    assert [row["quiz"] for row in table(quiz.out / "upload.csv")] == ["7", "", ""]
    (quiz.inbox / "a.ipynb").rename(quiz.inbox / "bob_502_1_a.ipynb")
    quiz.hand_in("bob_502_2_a.pdf", "%PDF")
    assert quiz.graded(*quiz.roster(CANVAS))["777"]["status"] == "other file"
    assert [row["quiz"] for row in table(quiz.out / "upload.csv")] == ["7", "", "4"]


def test_a_notebook_with_a_classmates_id_is_held_until_the_marker_says(quiz):
    for name in ("ann_501_1_a.ipynb", "bob_502_2_a.ipynb"):
        quiz.hand_in(name, quiz.work("alee", why='""'))
    assert [row["status"] for row in quiz.graded(*quiz.roster(CANVAS)).values()] == ["ok", "ID conflict"]
    assert [row["quiz"] for row in table(quiz.out / "upload.csv")] == ["7", "4", ""]
    anns = (quiz.inbox / "ann_501_1_a.ipynb").read_text()
    quiz.hand_in("ann_501_1_a.ipynb", "{")
    assert quiz.grade(*quiz.roster(CANVAS)) == 1
    quiz.hand_in("ann_501_1_a.ipynb", anns)
    quiz.graded(*quiz.roster(CANVAS), "--join", "bob_502_2_a.ipynb=bray")
    assert [row["quiz"] for row in table(quiz.out / "upload.csv")] == ["7", "4", "4"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("SID\n1.23457E+11\n", "rounded an ID"), ("a,b\n1,2\n", "Head the one"), ("id\n", "no IDs"), ("", "is empty")],
)
def test_a_roster_that_cannot_be_used_says_why(quiz, capsys, text, cause):
    assert quiz.grade(*quiz.roster(text)) == 1
    assert cause in capsys.readouterr().err


def test_the_autograders_two_scripts(tmp_path, needs, monkeypatch):
    needs(shutil.which("bash") and os.name == "posix", "Bash")
    monkeypatch.chdir(tmp_path)
    lk.load_dataset("hald_cement").to_csv(tmp_path / "cement.csv", index=False)
    course = Course(tmp_path / "course", QUIZ.replace("hald_cement", "../cement.csv"), "--gradescope")
    root = tmp_path / "autograder"
    with zipfile.ZipFile(course.folder / "quiz-autograder.zip") as archive:
        archive.extractall(root / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    (tmp_path / "cement.csv").unlink()
    # So that this needs no network, labkit's dependencies are borrowed from here.
    subprocess.run(["bash", root / "source" / "setup.sh"], check=True, env=os.environ | {"PIP_NO_DEPS": "1"})
    [packages] = root.glob("source/environment/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "submission").mkdir()
    (root / "submission_metadata.json").write_text('{"users": [{"email": "ann@example.edu", "name": "Ann", "sid": 1}]}')

    def results(notebook, script="run_autograder"):
        (root / "submission" / "quiz.ipynb").write_text(json.dumps(notebook))
        subprocess.run(["bash", root / script], check=True)
        return json.loads((root / "results" / "results.json").read_text())

    got = results(course.work("ann", pick="'a'"))
    assert (got["score"], [test.get("score") for test in got["tests"]]) == (3, [2, 0, None, 1])
    assert {each["visibility"] for each in (got, *got["tests"])} == {"after_published"}
    assert got["output"] == "Your notebook was read, with answers to 4 of 4 questions."
    assert "For your data: down" in got["tests"][1]["output"]
    assert "is not the SID or email" in results(course.work("bob"), "source/run_autograder")["output"]
    assert "cannot be marked (corrupt file)" in results({})["output"]
