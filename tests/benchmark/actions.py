"""Every view's first display and each kind of action, alone and linked, in real JupyterLab."""

from statistics import median

from clicks import run_to_paint
from lab import SETUP, find_chromium
from painting import button, centre, click_to_paint, running_lab, to_paint
from timing import heading, row

import labkit as lk

SIZES = {
    "Lesson data": "formula, data, term = 'log(Brain) ~ log(Body) + log(Gestation) + log(Litter)', mammals, "
    "'log(Litter)'",
    "2,000 rows": "formula, data, term = tables.MIXED, tables.mixed(2000), 'age'",
    "20,000 rows": "formula, data, term = tables.MIXED, tables.mixed(20_000), 'age'",
}

TAB_PANELS = {"Terms": "intervals", "Selection": "why", "Subsets": "models", "Data": "pair-0-1", "Influence": "data"}


def plot(view):
    return view.locator(".lk-plot[tabindex]:visible").first


def drop(notebook, view, turn):
    """In a crowd, whichever point is nearest."""
    place = (
        plot(view)
        .locator(".lk-point")
        .last.evaluate(
            "path => "
            "{ const {x, y} = path.getPointAtLength(0).matrixTransform(path.getScreenCTM()); return [x + 2, y] }"
        )
    )
    return click_to_paint(notebook.page, view, place)


def brush(notebook, view, turn):
    box, mouse = plot(view).bounding_box(), notebook.page.mouse
    mouse.move(box["x"] + 5, box["y"] + 20)
    mouse.down()
    mouse.move(box["x"] + box["width"] * (0.6 + 0.035 * turn), box["y"] + 20)
    notebook.settle()
    return to_paint(notebook.page, view, lambda: (notebook.page.keyboard.press("Shift"), mouse.up()))


def pressing(*texts):
    def act(notebook, view, turn):
        notebook.settle()  # the controls follow the frame that was painted ahead
        return click_to_paint(notebook.page, view, button(view, texts[turn % len(texts)]))

    return act


def last_switch(notebook, view, turn):
    return click_to_paint(notebook.page, view, centre(view.locator(".labkit-switch:visible").last))


def use_model(notebook, view, turn):
    view.locator("[data-panel='subsets'] tbody button").nth(1 + turn % 2).focus()
    notebook.settle()
    return to_paint(notebook.page, view, lambda: notebook.page.keyboard.press("Enter"))


def slide(notebook, view, turn):
    box = view.locator(".noUi-base:visible").first.bounding_box()
    return click_to_paint(
        notebook.page,
        view,
        (box["x"] + box["width"] * (0.9, 0.15, 0.65, 0.35, 0.97)[turn], box["y"] + box["height"] / 2),
    )


def drag(notebook, view, turn, key="Shift+ArrowDown"):
    plot(view).focus()
    notebook.page.keyboard.press("End")
    notebook.settle()
    return to_paint(notebook.page, view, lambda: notebook.page.keyboard.press(key))


def switch_tab(notebook, view, turn):
    tab, panel = list(TAB_PANELS.items())[turn]
    shown = f"root.querySelector('[data-panel={panel}]')"
    return click_to_paint(notebook.page, view, button(view, tab), shown)


def then(text, action):
    def act(notebook, view, turn):
        if not turn:
            notebook.page.mouse.click(*button(view, text))
            notebook.page.wait_for_timeout(1500)
        return action(notebook, view, turn)

    return act


def during_the_picture(notebook, view, turn):
    spent = drop(notebook, view, turn)
    notebook.page.wait_for_timeout(400 + 25 * turn - min(spent, 200))
    return drop(notebook, view, turn)


VIEWS = {
    "InfluenceExplorer(formula, data)": {
        "drop": drop,
        "undo": pressing("Undo"),
        "drop while the picture is drawn": during_the_picture,
        "page": pressing("All panels", "Residuals", "Checks"),
    },
    "ScatterMatrix(formula, data)": {"drop": drop, "brush": brush},
    "SelectionStepper(formula, data)": {"step": pressing("Next", "Back")},
    "ModelBuilder(formula, data)": {"term switch": last_switch},
    "PartialResidualExplorer(formula, data, term=term)": {"stage": pressing("4. Read the plot", "Back"), "drop": drop},
    "SubsetExplorer(formula, data)": {"use a model": use_model},
    "StabilityExplorer(formula, data)": {"new samples": pressing("New samples")},
    "BoxCoxExplorer(formula.replace('log(Brain)', 'Brain'), data)": {"slider": slide},
    "RidgeExplorer(formula, data)": {"slider": slide},
    "RidgeExplorer(formula, data, page='Lasso')": {"lasso slider": slide},
    "ValidationExplorer(formula, data)": {"slider": slide, "new split": pressing("New split")},
    "Profiler(formula, data)": {"drag": lambda *given: drag(*given, key="Shift+ArrowRight")},
    "HuberExplorer(formula.split(' ~')[0] + ' ~ ' + term, data)": {"drag": drag},
    "explore(formula, data)": {
        "drop": then("Influence", drop),
        "tab switch": switch_tab,
        "term switch": then("Terms", last_switch),
        "step": then("Selection", pressing("Next", "Back")),
    },
}


def measure(lab, setup, views):
    times = {}
    for call, actions in views.items():
        with lab.notebook(
            f"{SETUP}\nimport tables\n{setup}\nlk.ModelBuilder('y ~ .', cement)", f"lk.{call}"
        ) as notebook:
            notebook.run_cell(0)
            notebook.view(0)
            name = call.split("(")[0]
            times[f"{name}: first display"] = run_to_paint(notebook, 1, ".lk-panel")
            notebook.page.wait_for_timeout(1500)
            view = notebook.view(1)
            for kind, action in actions.items():
                times[f"{name}: {kind}"] = median(action(notebook, view, turn) for turn in range(5))
    return times


def run():
    if not find_chromium():
        return print("Skipped: Chromium is not installed.")
    with running_lab() as lab:
        heading("Milliseconds to paint", *SIZES)
        for call, actions in VIEWS.items():
            columns = [measure(lab, setup, {call: actions}) for setup in SIZES.values()]
            for name in columns[0]:
                row(name, *(column[name] for column in columns))
        demos = {f"{name}()": {"slider": slide} for name in lk.__all__ if name.endswith("Demo")}
        for name, spent in measure(lab, "", demos).items():
            row(name, spent, "", "")
    return None
