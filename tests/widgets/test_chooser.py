"""lk.explore() with a choice of data."""

import html

import pytest
from helpers import control, words

import labkit as lk
from labkit.data.grid import MOST_BYTES


def upload(chooser, name, content, size=None):
    for start in range(0, max(len(content), 1), 100):
        piece = {"name": name, "size": size or len(content), "start": start}
        chooser.upload._handle_custom_msg(piece, [memoryview(content[start : start + 100])])


def fit(chooser, *formulas):
    for formula in formulas:
        control(chooser, "Formula").value = formula


def test_the_upload_uses_the_same_reader_and_a_new_formula_keeps_the_dropped_cases(people):
    chooser = lk.explore()
    upload(chooser, "bad.csv", b"x,y\n1,2\n3,<b>\n5,6\n")
    assert "Row 3, column &#x27;y&#x27;, has &#x27;&lt;b&gt;" in words(chooser)
    assert chooser.analysis.terms == ("x1", "x2", "x3", "x4")
    upload(chooser, "people.csv", people.to_csv(sep=";", decimal=",").encode("utf-16"))
    chooser.analysis.drop([31, 32], "far out")
    fit(chooser, "Metabol ~ Gastrik")
    assert ("Did you mean" in words(chooser), control(chooser, "Formula").value) == (True, "Metabol ~ Gastrik")
    fit(chooser, "Metabol ~ Gastric * Sex")
    control(chooser, "Data").value, control(chooser, "Data").value = "anscombe", "people.csv"
    assert chooser.analysis.reasons == {31: "far out", 32: "far out"}
    assert round(chooser.analysis.fit.coefficients().p_value.iloc[-1], 3) == 0.188


def test_going_back_to_a_formula_finds_its_work(cement):
    chooser = lk.explore(cement.assign(z=cement.x3.mask(cement.index == 4)))
    fit(chooser, "y ~ x1")
    chooser.analysis.drop(4, "spilled")
    chooser.analysis.bookmark("here")
    fit(chooser, "y ~ x1 + z", "y ~ x2")
    assert chooser.analysis.reasons == {4: "spilled"}
    fit(chooser, "y~x1")
    assert chooser.analysis.bookmarks == ("here",)


@pytest.mark.parametrize(
    ("content", "choices", "last_column"),
    [
        ('x,y\n1,"1,200"\n2,"2,500"\n4,"3,100"\n', ["It is a comma"], [1.2, 2.5, 3.1]),
        ("x,y\n1,2\n3,lost\n5,6\n9,gone\n7,7\n8,3\n", ["Leave out row 3", "Leave out row 5"], [2, 6, 7, 3]),
        ("1,2\n3,5\n8,6\n", ["Call the columns x1, x2, …"], [2, 5, 6]),
        ("k,x,y\na,1,2\nb,3,5\nc,8,6\nTotal,12,13\n", ["Leave out row 5"], [2, 5, 6]),
    ],
)
def test_a_file_that_needs_an_option_offers_it_as_buttons(content, choices, last_column):
    chooser = lk.explore()
    upload(chooser, "mine.csv", content.encode())
    for choice in choices:
        assert "=" not in html.unescape(words(chooser)).partition(">")[2]
        control(chooser, choice).click()
    assert (control(chooser, "Data").value, chooser.data.iloc[:, -1].tolist()) == ("mine.csv", last_column)


def test_a_file_over_the_limit_is_refused_by_its_size():
    upload(chooser := lk.explore(), "huge.csv", b"", MOST_BYTES + 1)
    assert "over the limit of 50 MB" in words(chooser)
