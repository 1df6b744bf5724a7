"""Frames that are sent before their click."""

import random

import statsmodels.formula.api as smf
from lab import SETUP, press
from playwright.sync_api import expect
from relay import over_a_slow_link

TWO_LINES = "Metabol ~ Gastric * Sex"
RECORD = """view => { window.shown = [];
  const note = () => shown.push([
    [...view.querySelectorAll("[data-panel=data] .lk-dropped")].map(each => +each.dataset.case).sort((a, b) => a - b),
    view.querySelector("[data-panel=with-and-without] tbody tr:last-child").cells[5].textContent]);
  new MutationObserver(note).observe(view.querySelector("thead"), {subtree: true, childList: true}) }"""
# Whether the page has changed by the time that the click's own event is over, which no answer from the kernel could do.
AT_ONCE = """view => window.addEventListener("click", () => window.atOnce = view.textContent, {once: true})"""


def test_a_click_is_painted_before_the_kernel_hears_of_it(lab):
    cells = f"lk.InfluenceExplorer('{TWO_LINES}', people)", "lk.SelectionStepper('y ~ .', cement)"
    with lab.notebook(SETUP, *cells) as notebook:
        notebook.run_all()
        page, view = notebook.page, notebook.view()
        page.mouse.move(*notebook.point(view, "data", 32))
        expect(view.locator("[data-panel=data] .lk-ghosts path")).to_have_count(2)
        view.evaluate(AT_ONCE)
        page.mouse.down(), page.mouse.up()
        assert "Without case 32" in page.evaluate("atOnce")
        view = notebook.view(1)
        for step in (1, 2):
            view.get_by_role("button", name="Next").hover()
            page.wait_for_timeout(1500)
            view.evaluate(AT_ONCE)
            press(view, "Next")
            assert f"Step {step} of 4" in page.evaluate("atOnce")
        assert not notebook.errors


def test_random_clicks_over_a_slow_link_lose_nothing_and_show_only_true_states(lab, people):
    rng, states = random.Random(0), [frozenset()]
    cell = f"lk.InfluenceExplorer('{TWO_LINES}', people)"
    with over_a_slow_link(lab) as slow, slow.notebook(SETUP, cell) as notebook:
        notebook.run_all()
        page, view = notebook.page, notebook.view()
        view.evaluate(RECORD)
        places = {case: notebook.point(view, "data", case) for case in (17, 23, 31, 32)}
        for _ in range(30):
            case = rng.choice(list(places))
            page.mouse.move(*places[case])
            page.wait_for_timeout(rng.choice([0, 20, 90, 130, 350]))
            page.mouse.down(), page.mouse.up()
            states.append(states[-1] ^ {case})
        page.wait_for_timeout(1500)
        expect(view.locator("[data-panel=data] .lk-dropped")).to_have_count(len(states[-1]))
        shown, still_to_come = page.evaluate("shown"), states
        for dropped, slope in shown:
            still_to_come = still_to_come[
                still_to_come.index(frozenset(dropped)) :
            ]  # in order, and never one not reached
            if dropped:
                want = smf.ols(TWO_LINES, people.drop(dropped)).fit().params.iloc[-1]
                assert abs(abs(float(slope.replace("−", "-"))) - abs(want)) < 1e-3
        assert (set(shown[-1][0]), len(shown) > 10) == (states[-1], True)
        assert not notebook.errors
