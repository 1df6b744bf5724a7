"""The web edition, by touch at a phone's width and from a folder. It must show what the live views show."""

import re
from contextlib import contextmanager

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from classroom import STORED
from helpers import LESSONS, obey, shown_by
from playwright.sync_api import expect

import labkit as lk
from labkit.asking.widgets import Card
from labkit.cli import main
from labkit.scene.panels import Cell, Note, Strip, Table


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web edition")
    assert main(["site", *map(str, LESSONS), "--out", str(folder)]) == 0
    return folder


@contextmanager
def on_a_phone(browser, file, **options):
    page = browser.new_page(viewport={"width": 390, "height": 760}, has_touch=True, is_mobile=True, **options)
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
    page.goto(file.as_uri())
    yield page
    assert (faults, page.evaluate("document.documentElement.scrollWidth")) == ([], 390)
    page.close()


def words_of(scene):
    """Every title, sentence and cell, in the order of the page."""
    for panel in (panel for row in scene.rows for panel in row.panels):
        yield panel.title
        if isinstance(panel, Note):
            yield panel.text
        rows = (
            [*panel.head, *panel.rows]
            if isinstance(panel, Table)
            else [panel.cells]
            if isinstance(panel, Strip)
            else []
        )
        yield from (cell.text if isinstance(cell, Cell) else cell for row in rows for cell in row)


def expect_the_same(shown, view):
    texts = shown.locator(".lk-title, .lk-text, td, th, .lk-chips > *")
    expect(texts).to_have_text(list(words_of(view.current_scene())))


def swipe(page, start, end):
    session = page.context.new_cdp_session(page)
    for kind, share in (("touchStart", 0), *(("touchMove", step / 6) for step in range(1, 7))):
        x, y = (a + share * (b - a) for a, b in zip(start, end, strict=True))
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    page.wait_for_timeout(200)  # a finger that is still moving makes a fling, which swallows the next tap
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def touch(page, shown, instruction, scene):
    label, _, value = instruction.rpartition(" = ")
    if found := re.fullmatch(r"(case|drag) (.+?)(?: to (\S+), (\S+))?|range (\S+) to (\S+)", instruction):
        chart = next(each for each in scene.charts.values() if each.click or each.drag)
        plot = shown.locator(f"[data-panel='{chart.key}']")
        plot.evaluate("plot => plot.scrollIntoView({block: 'center'})")
        page.wait_for_timeout(350)  # for the last glide
        box = plot.locator(".lk-spine").bounding_box()

        def place(x, y):
            across, up = chart.x.to_unit(float(x)).clip(0, 1), chart.y.to_unit(float(y))
            return float(box["x"] + across * box["width"]), float(box["y"] + (1 - up) * box["height"])

        if found[5]:
            return swipe(page, place(found[5], chart.y.high), place(found[6], chart.y.high))
        dot = plot.locator(f"[data-case='{found[2]}']").bounding_box()
        centre = dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2
        return swipe(page, centre, place(found[3], found[4])) if found[3] else page.touchscreen.tap(*centre)
    if not label:
        named = shown.get_by_role("button", name=instruction, exact=True)
        return named.or_(shown.locator("button").get_by_text(instruction, exact=True)).first.tap()
    control = shown.get_by_label(label, exact=True)
    if control.get_attribute("type") != "range":
        return control.select_option(label=value)
    while (now := float(before := control.get_attribute("aria-valuetext"))) != float(value):
        control.press("ArrowRight" if now < float(value) else "ArrowLeft")
        expect(control).not_to_have_attribute("aria-valuetext", before)
    return None


def answer(card, asked):
    key = asked.key and asked.key.answer
    if asked.settings.needs_code:
        card.get_by_role("button", name="Show me the answer").tap()
    elif asked.question.choices:
        card.locator(".lk-choice").nth(asked.question.choices.index(key)).tap()
    else:
        if not asked.is_goal:
            card.get_by_role("textbox").fill(", ".join(key) if isinstance(key, list) else str(key))
        card.locator(".lk-primary").tap()
    is_checked = not (asked.settings.predict or asked.settings.needs_code or asked.settings.kind == "text")
    expect(card).to_contain_text("✓ Right" if is_checked else re.compile("Your guess|worked answer|Compare yours"))


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_each_lessons_clicks_show_what_the_live_view_shows(browser, site, path):
    names, views, cards = {}, [], 0
    with on_a_phone(browser, site / f"{path.stem}.html") as page:
        for value in shown_by(nbformat.read(path, 4), names):
            if isinstance(value, lk.View):
                views.append(value)
                expect_the_same(page.locator("[data-view]").nth(len(views) - 1), value)
            elif isinstance(value, Card):
                card, cards = page.locator(".lk-card").nth(cards), cards + 1
                for instruction in value.asked.settings.clicks if value.shows == "question" else ():
                    view = names.get(value.asked.settings.uses, views[-1])
                    shown = page.locator("[data-view]").nth(views.index(view))
                    touch(page, shown, instruction, view.current_scene())
                    obey(view, instruction)
                    expect_the_same(shown, view)
                if value.shows == "question":
                    answer(card, value.asked)
                elif value.shows == "outcome":
                    card.get_by_role("button").tap()
                    expect(card).to_contain_text("You guessed")
        assert not page.locator("pre:empty, pre:has-text('lk.ask(')").count()
        assert "$" not in page.locator("main > p, details").evaluate_all(
            "all => all.map(each => each.textContent).join()"
        )


def test_what_was_not_recorded_changes_nothing_and_answers_outlive_a_reload(browser, site):
    with on_a_phone(browser, site / "01b_unusual_cases.html", color_scheme="dark") as page:
        shown, live = (
            page.locator("[data-view]").first,
            lk.InfluenceExplorer("Brain ~ Body", lk.load_dataset("mammal_brain")),
        )
        touch(page, shown, "range 1200 to 2000", live.current_scene())
        expect(shown.get_by_role("alert")).to_contain_text("not recorded")
        assert (site / shown.get_by_role("link").get_attribute("href")).is_file()
        expect_the_same(shown, live)
        card = page.locator(".lk-card", has_text="Imagine a species")
        card.get_by_role("textbox").fill("0.75")
        card.get_by_role("button", name="Check").tap()
        essay = page.get_by_role("textbox").and_(page.locator("textarea")).last
        essay.press_sequentially("Half a thought, typed with no pause", delay=60)
        place = essay.bounding_box()["y"]
        page.reload()
        expect(card).to_contain_text("Square the residual first")
        expect(essay).to_have_value(re.compile("^Half a thought"))
        expect(essay).to_be_in_viewport()
        assert abs(essay.bounding_box()["y"] - place) < 60
        assert not Axe().run(page).response["violations"]


def test_an_exported_view_is_one_file_with_undo_that_outlives_a_reload(browser, people, tmp_path):
    view = lk.InfluenceExplorer("Metabol ~ Gastric * Sex", people)
    with on_a_phone(browser, view.export(tmp_path / "one.html")) as page:
        shown = page.locator("[data-view]")
        for instruction in ("case 32", "case 31", "case 32", "Undo", "Reset", "Undo"):
            touch(page, shown, instruction, view.current_scene())
            view.timeline.travel("undo") if instruction == "Undo" else obey(view, instruction)
            expect_the_same(shown, view)
        page.reload()
        expect(shown).to_contain_text("0.188")
        shown.get_by_role("button", name="Undo").tap()
        expect(shown).to_contain_text("0.025")
    assert [each.name for each in tmp_path.iterdir()] == ["one.html"]


def test_answers_stored_in_format_1_are_shown(browser, site):
    with on_a_phone(browser, site / "00_start_here.html") as page:
        store = "answers => localStorage.setItem(`labkit-answers-1 ${location.pathname.slice(0, -18)} start`, answers)"
        page.evaluate(store, (STORED / "web-answers-1.json").read_text("utf-8"))
        page.reload()
        expect(page.locator(".lk-card", has=page.locator(".lk-choice")).first).to_contain_text("Your guess")
