import re
import sys

import pytest
from axe_playwright_python.sync_playwright import Axe
from lab import SETUP, free_port, in_a_home_of_its_own, last_row, opened_in_the_browser, press, serving
from playwright.sync_api import expect

import labkit as lk

STEPPER, INFLUENCE = (
    "lk.SelectionStepper('y ~ .', cement{})",
    "lk.InfluenceExplorer('Metabol ~ Gastric * Sex', people{})",
)
OVERFLOWING = """stage => [stage, ...stage.querySelectorAll('.labkit, .labkit-bar, .lk-scroller, .lk-note')]
    .filter(each => each.scrollHeight > each.clientHeight + 2 || each.scrollWidth > each.clientWidth + 2)
    .map(each => each.className)"""


def violations(page, within=None):
    found = Axe().run(page, context=within).response["violations"]
    return [(each["id"], each["nodes"][0]["html"][:150], each["nodes"][0]["failureSummary"]) for each in found]


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_full_screen_fits_and_a_clicker_steps(lab, size):
    with lab.notebook(
        SETUP, STEPPER.format(""), "lk.explore('Metabol ~ Gastric * Sex', people)", size=size
    ) as notebook:
        notebook.run_all()
        page, view = notebook.page, notebook.view()
        press(view, "Present")
        page.wait_for_function("document.fullscreenElement?.contains(document.activeElement)")
        for key in ("PageDown", "ArrowRight", "PageDown", "PageDown", "PageUp"):
            page.keyboard.press(key)
        expect(view).to_contain_text("Step 3 of 4")
        assert (view.bounding_box()["height"], view.evaluate(OVERFLOWING)) == (size[1], [])
        assert view.locator("td").first.evaluate("cell => parseFloat(getComputedStyle(cell).fontSize)") >= size[1] / 41
        press(view, "Present")
        page.wait_for_function("!document.fullscreenElement")
        bench = notebook.view(1)
        press(bench, "Present")
        for tab in ("Terms", "Selection", "Subsets", "Partial residuals", "Influence"):
            press(bench, tab)
            notebook.settle()
            assert (tab, bench.bounding_box()["height"], bench.evaluate(OVERFLOWING)) == (tab, size[1], [])
        notebook.click_point(bench, "data", 32)
        expect(last_row(bench, "with-and-without")).to_contain_text("0.025")
        assert not notebook.errors


BOOKMARKED = """study = lk.Analysis('Metabol ~ Gastric * Sex', people); study.bookmark('everyone')
study.drop(32); study.bookmark('without one'); study.drop(31); study.bookmark('without both'); study.jump('everyone')
lk.InfluenceExplorer(study)"""


def test_a_clicker_alone_goes_through_steps_pages_bookmarks_and_views(lab):
    with lab.notebook(SETUP, "lk.CollinearityExplorer('y ~ .', cement)", STEPPER.format(""), BOOKMARKED) as notebook:
        notebook.run_all()
        page, stage = notebook.page, notebook.page.locator(".labkit:fullscreen").last
        press(notebook.view(), "Present")
        page.wait_for_function("document.fullscreenElement?.contains(document.activeElement)")
        for times, then_shown in [
            (10, "r = 0.000"),
            (1, "Press again for the next one"),
            (1, "Step 0 of 4"),
            (5, "Each standardized slope"),
            (1 + 4 + 1 + 4, "Forward never visits it"),
            (2, "That is the end of this view"),
            (1, "Drop a case to compare"),
            (1, "Bookmark 2 of 3"),
            (1, "0.188"),
            (1, "Cook's D by case"),
        ]:
            for _ in range(times):
                page.keyboard.press("PageDown")
            expect(stage).to_contain_text(then_shown)
        for _ in range(2):
            page.keyboard.press("PageUp")
        expect(stage).to_contain_text("Bookmark 2 of 3")
        assert stage.locator(".labkit-bar").first.bounding_box()["height"] < 50  # one row, with Jump to in it
        page.keyboard.press("b")
        expect(stage).to_have_class(re.compile("labkit-blank"))
        page.keyboard.press("PageDown")
        expect(stage).not_to_have_class(re.compile("labkit-blank"))
        expect(stage).to_contain_text("Bookmark 2 of 3")
        assert not page.evaluate(
            "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'F5', cancelable: 1}))"
        )
        for times, then_shown in [(2, "Press again for the previous one"), (1, "With and without")]:
            for _ in range(times):
                page.keyboard.press("PageUp")
            expect(page.locator(".labkit-shown-last")).to_contain_text(then_shown)
        page.keyboard.press("Escape")
        page.wait_for_function("!document.fullscreenElement")
        expect(page.locator(".labkit", has_text="With and without")).to_be_in_viewport(ratio=0.9)
        assert not notebook.errors


def tab_to(page, selector):
    for _ in range(25):
        page.keyboard.press("Tab")
        if page.locator(selector).and_(page.locator(":focus")).count():
            return
    pytest.fail(f"Tab never reached {selector}")


def test_the_keyboard_alone_drops_restricts_and_steps_without_touching_the_notebook(lab):
    with lab.notebook(SETUP, INFLUENCE.format(""), STEPPER.format("")) as notebook:
        notebook.run_all()
        page, view = notebook.page, notebook.view()
        page.emulate_media(reduced_motion="reduce")
        view.get_by_role("button").first.focus()
        tab_to(page, "[data-panel='data'] .lk-plot")
        for key in ("End", "Enter", "ArrowLeft", "Space", "b", "a", "d", "d", "m", "x"):
            page.keyboard.press(key)
        expect(last_row(view, "with-and-without")).to_contain_text("0.188")
        expect(page.locator(":focus")).to_have_accessible_name("32, dropped")
        assert view.evaluate("view => view.getAnimations({subtree: true}).length") == 0
        for key in ("ArrowLeft", "ArrowLeft", "]"):
            page.keyboard.press(key)
        expect(view).to_contain_text("Keeping Gastric from 0.8 to 2.8")
        view = notebook.view(1)
        view.get_by_role("button").first.focus()
        tab_to(page, "button:text-is('Last')")
        page.keyboard.press("Enter")
        expect(view).to_contain_text("Step 4 of 4")
        notebook.settle()
        for key in ("b", "ArrowLeft"):
            page.keyboard.press(key)
        expect(view).to_contain_text("Step 3 of 4")
        expect(page.locator(".jp-CodeCell")).to_have_count(3)
        assert not notebook.errors


def test_predict_then_reveal(lab):
    with lab.notebook(SETUP, STEPPER.format(", predict=True"), INFLUENCE.format(", predict=True")) as notebook:
        notebook.run_all()
        view = notebook.view()
        expect(view).not_to_contain_text("22.80")
        press(view, "x4 enters")
        expect(view).to_contain_text("that is what happened. x4 enters next")
        notebook.page.keyboard.press("PageDown")
        expect(view).to_contain_text("What happens next?")
        view = notebook.view(1)
        notebook.click_point(view, "data", 31)
        press(view, "It goes down")
        expect(view).to_contain_text("What happened: It goes up. From 2.344 to 2.855")


def test_axe_finds_nothing_in_either_theme(lab):
    cells = [STEPPER.format(""), INFLUENCE.format(", page='All panels'"), "lk.explore()", "lk.OmittedVariableDemo()"]
    cells += [
        f"lk.{name}('y ~ .', cement)"
        for name in (
            "ModelBuilder",
            "SubsetExplorer",
            "StabilityExplorer",
            "RidgeExplorer",
            "ValidationExplorer",
            "Profiler",
        )
    ]
    with lab.notebook(SETUP, *cells) as notebook:
        notebook.run_all()
        press(notebook.view(5), "More")
        for theme in ("Dark", "Light"):
            notebook.theme(theme)
            for index in range(len(cells)):
                notebook.view(index)
                assert violations(notebook.page, f".jp-Cell:nth-child({index + 2}) .labkit") == []


def test_the_path_page_and_the_report_work_offline_on_a_phone(browser, cement, tmp_path):
    study = lk.Analysis("y ~ .", cement.rename(columns={"x3": "</script><b>$x$"}))
    phone = browser.new_context(offline=True, viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)
    page, requests = phone.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(study.export_path(tmp_path / "path.html").as_uri())
    for sentence in ("x4 enters", "x1 enters", "x2 enters", "x4 leaves"):
        expect(page.locator("main")).to_contain_text(sentence)
        page.get_by_role("button", name="Next").tap()
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    page.get_by_role("button", name="Back").tap()
    expect(page.locator("main")).to_contain_text(re.compile(r"Step 3 of 4.*</script><b>\$x\$.*18\.94"))
    expect(page.locator(".lk-gauge-dot").first).to_be_visible()
    page.wait_for_timeout(400)
    assert (page.evaluate("document.documentElement.scrollWidth"), violations(page)) == (375, [])
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(study.report(tmp_path / "report.html").as_uri())
    assert violations(page) == []
    assert all(url.startswith(("file:", "data:")) for url in requests)
    phone.close()


def test_the_app_serves_a_file_behind_a_token(browser, people, tmp_path):
    people.to_csv(tmp_path / "my people.csv", sep=";", decimal=",")
    port, log = free_port(), tmp_path / "log"
    command = [sys.executable, "-m", "labkit", "app", "my people.csv", "--port", str(port)]
    with serving(command, f"http://127.0.0.1:{port}/", log, cwd=tmp_path, env=in_a_home_of_its_own(tmp_path)):
        page, elsewhere = browser.new_page(), []
        page.route(
            lambda url: "127.0.0.1" not in url and url.startswith("http"),
            lambda route: (elsewhere.append(route.request.url), route.abort()),
        )
        assert "labkit-chooser" not in page.request.get(f"http://127.0.0.1:{port}/").text()
        page.goto(opened_in_the_browser(tmp_path))
        page.get_by_label("Formula").fill("Metabol ~ Gastric * Sex", timeout=60_000)
        page.keyboard.press("Enter")
        expect(page.get_by_role("group", name="Metabol against Gastric")).to_be_visible()
        press(page, "Terms")
        expect(last_row(page, "intervals")).to_contain_text("0.012")
        press(page, "More")
        for button, name in (("Report", "Metabol-report.html"), ("Save analysis", "Metabol-analysis.json")):
            with page.expect_download() as download:
                press(page, button)
            assert download.value.suggested_filename == name
        download.value.save_as(tmp_path / "analysis.json")
        page.get_by_label("Data", exact=True).select_option("hald_cement")
        expect(last_row(page, "intervals")).to_contain_text("282.51")
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Upload").click()
        chooser.value.set_files(tmp_path / "analysis.json")
        expect(last_row(page, "intervals")).to_contain_text("0.012")
        press(page, "Gastric:Sex")
        expect(page.locator("[data-panel='news']")).to_contain_text("leaves out Gastric:Sex")
        page.reload()
        expect(page.locator("[data-panel='news']")).to_contain_text("leaves out Gastric:Sex", timeout=60_000)
        expect(page.get_by_label("Data", exact=True)).to_have_value("analysis.json")
        assert log.read_text().count("Kernel started") - log.read_text().count("Kernel shutdown") == 1
        (tmp_path / "huge.csv").write_bytes(bytes(50_000_001))
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Upload").click()
        chooser.value.set_files(tmp_path / "huge.csv")
        expect(page.locator(".labkit-warn")).to_contain_text("over the limit of 50 MB")
        assert (page.locator(".cm-editor, .jp-InputArea:visible").count(), elsewhere) == (0, [])
        page.close()
