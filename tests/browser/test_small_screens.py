"""Every page of every view, at a phone's width and by touch, with a three-level factor and long names."""

from helpers import VIEW_CLASSES
from lab import SETUP, press
from playwright.sync_api import expect

LONG_NAMES = f"""{SETUP}
import numpy as np, pandas as pd
rng = np.random.default_rng(1)
town = pd.DataFrame(rng.normal(20, 3, (60, 3)), columns=["household_income", "years_of_schooling", "life_satisfaction"])
town["neighbourhood"] = np.resize(["Inner city", "Outer suburbs", "Countryside"], 60)
town["life_satisfaction"] += town.household_income + town.years_of_schooling + 4 * (town.neighbourhood == "Countryside")
formula = "life_satisfaction ~ household_income * neighbourhood + years_of_schooling"
"""
NARROW = ".jp-OutputArea-output > :is(.labkit, .labkit-chooser) { width: 360px !important }"
# Text that is cut short, that crowds its neighbour in a table or a chart, or that lies outside; and small buttons.
FAULTS = """view => {
  const edge = view.getBoundingClientRect().right + 1, faults = [];
  const ink = (element) => {
    const range = new Range(); range.selectNodeContents(element); return range.getBoundingClientRect() };
  for (const each of view.querySelectorAll("td, th, .lk-title, .lk-text, button, select, input")) {
    const box = each.getBoundingClientRect(), scroller = each.closest(".lk-scroller:has(table:not(.lk-folded))");
    if (!box.width) continue;
    if (box.right > edge && !scroller) faults.push(`outside: ${each.textContent}`);
    if (each.matches("td, th, .lk-title") && !each.querySelector("button, i") && ink(each).width > box.width + 1)
      faults.push(`too wide: ${each.textContent}`);
    if (each.matches("button, select, input") && box.height < 30) faults.push(`small: ${each.textContent}`);
  }
  const crowded = (parent, parts, gap) => {
    const shown = [...parent.querySelectorAll(parts)].filter((each) => each.textContent && ink(each).width);
    for (const [place, one] of shown.entries())
      for (const other of shown.slice(0, place)) {
        const [a, b] = [ink(one), ink(other)], apart = Math.max(a.left - b.right, b.left - a.right);
        if (apart < gap && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4)
          faults.push(`crowded: ${other.textContent} and ${one.textContent}`);
      }
  };
  for (const each of view.querySelectorAll(".lk-scroller:has(.lk-folded)"))
    if (each.scrollWidth > each.clientWidth + 1) faults.push(`scrolls sideways: ${each.parentElement.dataset.panel}`);
  for (const table of view.querySelectorAll("table:has(tbody tr)")) {
    const byColumn = (row) => [...(row?.cells ?? [])].flatMap((cell) => Array(cell.colSpan).fill(cell));
    const [heads, cells] = [table.tHead.lastElementChild, table.tBodies[0].rows[0]].map(byColumn);
    for (const [column, head] of heads.slice(0, cells.length).entries()) {
      const [a, b] = [head, cells[column]].map((each) => each.getBoundingClientRect());
      if (head.colSpan + cells[column].colSpan === 2 && Math.abs(a.right - b.right) > 2)
        faults.push(`over another column: ${head.textContent}`);
    }
  }
  for (const row of view.querySelectorAll("tr")) crowded(row, ":is(td, th) > span", 6);
  for (const plot of view.querySelectorAll(".lk-plot")) {
    crowded(plot, "text", 1);
    const box = plot.getBoundingClientRect();
    for (const each of plot.querySelectorAll("text"))
      if (each.textContent && (ink(each).left < box.left - 3 || ink(each).right > box.right + 3))
        faults.push(`outside its chart: ${each.textContent}`);
  }
  return faults }"""


IN_USE = [
    "study = lk.Analysis('Metabol ~ Gastric * Sex', people); study.drop([31, 32]); lk.InfluenceExplorer(study)",
    "study = lk.Analysis(formula, town); study.drop(3); lk.ModelBuilder(study)",
    "lk.SelectionStepper('y ~ .', cement, method='backward')",
    "lk.ModelBuilder('y ~ .', cement)",
    "lk.SelectionStepper('y ~ . + x1:x2 + x3:x4', cement)",
]


def call_of(name):
    if name.endswith("Demo"):
        return f"lk.{name}()"
    return f"lk.{name}({'formula' if name != 'HuberExplorer' else repr('life_satisfaction ~ household_income')}, town)"


def test_every_page_fits_a_phone(lab):
    calls = [*map(call_of, VIEW_CLASSES), *IN_USE]
    with lab.notebook(LONG_NAMES, *calls, size=(1280, 1400)) as notebook:
        notebook.page.add_style_tag(content=NARROW)
        notebook.run_all()
        faults = {}
        for index, name in enumerate(calls):
            view = notebook.view(index)
            faults[name] = view.evaluate(FAULTS)
            for tab in view.locator(".labkit-pages button").all():
                tab.click()
                expect(tab).to_have_attribute("aria-pressed", "true")
                notebook.page.wait_for_timeout(250)
                faults[name, tab.text_content()] = view.evaluate(FAULTS)
        assert not "\n".join(f"{where}: {found}" for where, found in faults.items() if found)


def test_a_finger_drops_a_case_and_steps_a_search(lab):
    with lab.notebook(LONG_NAMES, "lk.SelectionStepper(formula, town)", size=(1280, 1400), has_touch=True) as notebook:
        notebook.page.add_style_tag(content=NARROW)
        notebook.run_all()
        view = notebook.view()
        view.get_by_role("button", name="Next").tap()
        expect(view).to_contain_text("Step 1 of")
        notebook.settle()
        notebook.page.touchscreen.tap(*notebook.point(view, "data", 7))
        expect(view).to_contain_text("without case 7")


def test_pointing_at_a_candidate_plots_it_and_changes_nothing(lab):
    with lab.notebook(SETUP, "lk.SelectionStepper('y ~ .', cement)") as notebook:
        notebook.run_all()
        view = notebook.view()
        view.get_by_role("button", name="x3", exact=True).hover()
        expect(view).to_contain_text("What x3 adds")
        view.locator(".lk-status").hover()
        expect(view).to_contain_text("What x4 adds")
        expect(view.get_by_role("button", name="Undo")).to_be_disabled()
        press(view, "x3")
        view.locator(".lk-status").hover()
        expect(view.get_by_role("button", name="Undo")).to_be_enabled()
        expect(view).to_contain_text("What x3 adds")
