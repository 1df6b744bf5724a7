"""Undo, Reset, saving, the code and the report all agree with the screen, in every view, whatever is clicked."""

import html
import random
from itertools import chain

import pytest
from helpers import VIEW_CLASSES, close, control, pages, panel, random_table, send, status

import labkit as lk
from labkit import formats
from labkit.scene.controls import Button, Menu, Number, Slider, Switch, Text
from labkit.scene.encoding import encode
from labkit.scene.marks import Points
from labkit.scene.panels import Cell, Chart
from labkit.views.screen import update

VIEWS = [*VIEW_CLASSES, "explore"]
TABLE = random_table(1, 14).eval("y = y + 9")


def opened(name):
    if name.endswith("Demo"):
        return getattr(lk, name)()
    return getattr(lk, name)("y ~ log(w)" if name == "HuberExplorer" else "y ~ a * h + b + w", TABLE)


def seen(view):
    scene = view.current_scene()
    return encode(scene), scene.hint, scene.controls


def possible_actions(scene, rng):
    """One list for each control and each panel, so that a chart's many points do not crowd out a button."""
    for each in chain(*scene.controls):
        if each.shown and each.enabled:
            match each:
                case Button() | Switch():
                    yield [each.action()]
                case Menu():
                    yield [each.action(value) for value in each.choices.values()]
                case Slider():
                    yield [each.action(each.moved(rng.randint(-9, 9)))]
                case Number():
                    yield [each.action(value) for value in (0.01, 0.3, 5, -1)]
                case Text():
                    yield [each.action(f"<b>{rng.random():.2f}")]
    for each in chain(*(row.panels for row in scene.rows)):
        if isinstance(each, Chart):
            marks = [mark for mark in each.marks if isinstance(mark, Points) and mark.items is not None]
            items = [int(item) for mark in marks for item in mark.items]
            low, high = sorted(rng.uniform(each.x.low, each.x.high) for _ in range(2))
            if each.click:
                yield [(each.click, item) for item in items]
            if each.brush:
                yield [(each.brush, {"from": low, "to": high, "along": each.along})]
            if each.drag:
                place = {"x": low, "y": rng.uniform(each.y.low, each.y.high), "along": each.along}
                yield [(each.drag, {"item": item} | place) for item in items]
        else:
            cells = chain(getattr(each, "cells", ()), *getattr(each, "head", ()), *getattr(each, "rows", ()))
            yield [cell.action for cell in cells if isinstance(cell, Cell) and cell.action]
    yield [("clicker", 1), ("clicker", -1)]


def check_what_is_taken_away(view, name, folder, with_report):
    if name.endswith("Demo"):
        assert seen(eval(view.code().splitlines()[-1])) == seen(view)
        return
    assert seen(getattr(lk, name)(lk.Analysis.load(view.analysis.save(folder / "saved.json")))) == seen(view)
    exec(view.code(), names := {"data": TABLE})
    close(names["fit"].estimates, view.fit.estimates, 1e-7)
    if with_report:
        coefficients = html.unescape(view.report(folder / "report.html").read_text("utf-8")).partition("</table>")[0]
        assert view.fit.formula in coefficients
        assert all(formats.number(each) in coefficients for each in view.fit.estimates)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", VIEWS)
def test_random_actions(name, seed, tmp_path):
    rng, view = random.Random(seed), opened(name)
    first = seen(view)
    for turn in range(8 if name.endswith("Demo") else 40):
        before, entries = seen(view), len(view.timeline.history.past)
        send(view, *rng.choice(rng.choice(list(filter(None, possible_actions(view.current_scene(), rng))))))
        after = seen(view)
        if status(view).startswith("Nothing changed"):
            assert (after, len(view.timeline.history.past)) == (before, entries)
        elif after != before:
            control(view, "Undo").click()
            assert seen(view) == before
            control(view, "Redo").click()
            assert seen(view) == after
        if turn % 4 == 3:
            check_what_is_taken_away(view, name, tmp_path, with_report=turn == 39)
    last = seen(view)
    control(view, "Reset").click()
    assert seen(view) == first
    if last != first:
        control(view, "Undo").click()
        assert seen(view) == last


def test_undo_and_reset_stop_at_the_screen_that_the_cell_opened_with(people):
    search = lk.Analysis("Metabol ~ Gastric * Sex * Alcohol", people)
    search.drop([31, 32])
    view = lk.SelectionStepper(search, method="backward")
    first = seen(view)
    for button in ("Next", "Undo", "Undo", "Next", "Next", "Reset"):
        control(view, button).click()
    assert (seen(view), search.dropped, control(view, "Method").value) == (first, (31, 32), "backward")


def test_undo_in_one_view_is_undo_in_the_linked_ones(people):
    study = lk.Analysis("Metabol ~ Gastric * Sex", people)
    one, other = lk.InfluenceExplorer(study), lk.ScatterMatrix(study)
    for row in (29, 30, 31):
        send(one, "toggle", row)
    for undo, left in ((control(one, "Undo").click, (30, 31)), (control(other, "Undo").click, (30,)), (study.undo, ())):
        undo()
        assert one.dropped == other.dropped == study.dropped == left


def test_the_builder_names_the_model_that_it_compares_with(mammals):
    view = lk.ModelBuilder("log(Brain) ~ log(Gestation) + log(Body) + log(Litter)", mammals, terms="log(Gestation)")
    control(view, "log(Body)").value = control(view, "log(Litter)").value = True
    control(view, "Undo").click()
    assert panel(view, "news").text.startswith(
        "Compared with the model with log(Gestation), this model adds log(Body)."
    )


def test_an_argument_outranks_a_saved_setting(people, tmp_path):
    view = lk.InfluenceExplorer("Metabol ~ Gastric * Sex", people, page="Residuals")
    view = lk.InfluenceExplorer(lk.Analysis.load(view.analysis.save(tmp_path / "a.json")), predict=True)
    send(view, "toggle", 30)
    assert pages(view).value == "Residuals"
    assert panel(view, "question").text.startswith("The coefficient of Gastric is 2.344")


def test_a_bookmark_holds_the_views_settings(cement):
    view = lk.BoxCoxExplorer("y ~ x1 + x2", cement, power=0.5)
    view.analysis.bookmark("root")
    for jump in (lambda: view.analysis.jump("root"), lambda: setattr(control(view, "Jump to"), "value", "root")):
        send(view, "power", -1)
        jump()
        assert control(view, "Power of the response").value == 0.5


def test_one_slide_or_drag_is_one_change(cement, monkeypatch):
    monkeypatch.setattr("labkit.notebook.view.SLIDE_SECONDS", 60)
    view = lk.BoxCoxExplorer("y ~ x1 + x2", cement)
    for power in (0.9, 0.8, 0.7):
        control(view, "Power of the response").value = power
    control(view, "Undo").click()
    assert control(view, "Power of the response").value == 1


@pytest.mark.parametrize("power", [0, 0.5, -1])
def test_box_cox_code_fits_the_power_on_screen(r, cement, power):
    view = lk.BoxCoxExplorer("y ~ x1 + x2", cement, power=power)
    response = {0: "log(y)", 0.5: "sqrt(y)", -1: "I(-1 / y)"}[power]
    want, got = r(f"emit(coef(lm({response} ~ x1 + x2, data)))\n{view.code('r')}emit(coef(fit))", cement)
    close([got, view.fit.estimates], [want, want])


def test_huber_code_has_the_dragged_point(r, cement):
    view = lk.HuberExplorer("y ~ log(x2)", cement)
    view.analysis.drop(2)
    send(view, "move", {"item": 4, "x": 4.5, "y": 60})
    moved = "data$x <- log(data$x2); data[5, c('x', 'y')] <- c(4.5, 60); emit(coef(lm(y ~ x, data[-2, ])))"
    got, want = r(f"shown <- capture.output({{\n{view.code('r')}\n}}); emit(coef(fit)); {moved}", cement, ["MASS"])
    exec(view.code("statsmodels"), names := {"data": cement})
    close([got, names["fit"].params, view.fit.estimates], [want] * 3)


def test_changing_to_stepwise_mends_a_greyed_out_threshold(cement):
    view = lk.SelectionStepper("y ~ .", cement, method="forward", enter=0.25)
    control(view, "Method").value = "stepwise"
    assert (control(view, "p to remove").value, status(view)[:28]) == (0.25, "Both thresholds are now 0.25")
    control(view, "Last").click()
    assert "Next" not in status(view)


def test_typed_text_is_not_lost(people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    view = lk.InfluenceExplorer("Metabol ~ Gastric * Sex", people, page="Reasons")
    view.analysis.drop([31, 32], "far out")
    control(view, "in your words").value = "very far out"
    control(view, "Reason for").value = 31
    control(view, "in your words").value = "my own words"
    assert view.analysis.reasons == {31: "very far out", 32: "my own words"}
    control(view, "More").value = True
    control(view, "Bookmark this as").value = "both"
    control(view, "Save analysis").click()
    assert lk.Analysis.load("analysis.json").bookmarks == ("both",)
    control(view, "Bookmark this as").value = "both"
    assert ("already" in status(view), control(view, "Bookmark this as").value) == (True, "both")
    control(view, "Delete").click()
    assert view.analysis.bookmarks == ()
    control(view, "Undelete").click()
    assert view.analysis.bookmarks == ("both",)
    control(view, "Delete").click()
    control(view, "Add").click()
    assert (view.analysis.bookmarks, control(view, "Bookmark this as").value) == (("both",), "")


@pytest.mark.parametrize("name", [name for name in VIEWS if name != "HuberExplorer"])
def test_a_clicker_does_something_in_every_view_that_has_somewhere_to_go(name):
    view = opened(name)
    for _, page in pages(view).options:
        pages(view).value = page
        before = seen(view)
        send(view, "step", 1)
        if seen(view) == before:
            send(view, "step", -1)
        assert seen(view) != before, page


@pytest.mark.parametrize("name", VIEW_CLASSES)
def test_a_clicker_moves_every_view_at_once_and_soon_reaches_its_end(name, cement):
    formula = "y ~ x1" if name == "HuberExplorer" else "y ~ ."
    screen = getattr(lk, name)(*(() if name.endswith("Demo") else (formula, cement))).timeline.now
    pages, presses = {screen.page}, 0
    while (after := update(screen, ("clicker", 1))) != screen:
        screen, presses = after, presses + 1
        pages.add(screen.page)
        assert presses <= 40
    assert pages == set(screen.pages())
    assert presses or (len(pages) == 1 and name in ("HuberExplorer", "ScatterMatrix"))


def test_page_up_retraces_the_stepper(cement):
    visited = [lk.SelectionStepper("y ~ .", cement).timeline.now]
    while (after := update(visited[-1], ("clicker", 1))) != visited[-1]:
        visited.append(after)
    assert [update(each, ("clicker", -1)) for each in visited[1:]] == visited[:-1]
