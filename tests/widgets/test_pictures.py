"""What the pictures of selection and collinearity draw, beside statsmodels."""

from itertools import combinations

import numpy as np
import pytest
from helpers import close, control, panel, random_table, reference, rows, send, status
from matplotlib.backends.backend_agg import FigureCanvasAgg

import labkit as lk
from labkit.notebook.ahead import foresee


def test_x4s_interval_bursts_across_zero_when_x2_enters(cement):
    view = lk.SelectionStepper("y ~ .", cement)
    send(view, "go_to", 3)
    gauge = panel(view, "coefficients").rows[3][3].gauge
    (low, high, _), (was_low, was_high, _) = gauge.spans
    ends = [*reference(["x1", "x2", "x4"], cement).conf_int().loc["x4"]]
    ends += [*reference(["x1", "x4"], cement).conf_int().loc["x4"]]
    close((np.array([low, high, was_low, was_high]) - 0.5) / (low - 0.5), np.divide(ends, ends[0]))
    assert was_high < gauge.rules[0] < high


def test_the_stepper_plots_what_a_candidate_adds_and_its_points_are_cases(cement):
    view = lk.SelectionStepper("y ~ .", cement)
    send(view, "go_to", 1)
    for term in ("x1", "x3"):  # the one that moves next, and one that is asked for
        points = panel(view, "data").marks[2]
        close([points.x, points.y], [reference(["x4"], cement.assign(y=cement[name])).resid for name in (term, "y")])
        send(view, "why", "x3")
    send(view, panel(view, "data").click, 2)
    assert view.dropped == (3,)


def test_the_whole_path_draws_standardized_slopes_and_vifs(cement):
    view = lk.SelectionStepper("y ~ .", cement, page="Whole path")
    standard = (cement - cement.mean()) / cement.std()
    want = [reference(terms, standard).params.x4 for terms in (["x4"], ["x4", "x1"], ["x4", "x1", "x2"])]
    close(panel(view, "slopes").marks[-2].y, [np.nan, *want, np.nan])
    close(10 ** panel(view, "vifs").marks[-2].y[3], 1 / (1 - reference(["x1", "x2"], cement.eval("y = x4")).rsquared))


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("seed", range(3))
def test_the_ellipse_is_where_the_joint_f_test_has_p_of_5_percent(seed, weights):
    table = random_table(seed).eval("b = 1000 * b + 5")
    view = lk.CollinearityExplorer("y ~ a + b + c + g", table, terms=["b", "a"], weights=weights)
    want = reference([*"abcg"], table, weights)
    box, _, _, outline, *_ = panel(view, "ellipse").marks
    close([box.left, box.right, box.bottom, box.top], want.conf_int().loc[["b", "a"]].to_numpy().reshape(4, 1))
    picks = np.array([want.params.index == name for name in "ba"], float)
    close(
        [want.f_test((picks, edge)).pvalue for edge in zip(outline.x[::20], outline.y[::20], strict=True)], [0.05] * 7
    )
    points = panel(view, "scatter").marks[0]
    close([points.x, points.y], [reference([*"cg"], table.assign(y=table[name]), weights).resid for name in "ba"], 1e-6)


def test_the_what_if_vif_is_that_of_the_points_on_screen(cement):
    view = lk.CollinearityExplorer("y ~ x2 + x4", cement)
    control(view, "What if: share of their overlap").value = 0.5
    points = panel(view, "scatter").marks[0]
    r = np.corrcoef(points.x, points.y)[0, 1]
    close(r, cement.x2.corr(cement.x4) / 2)
    assert rows(view, "pair")["x2"][-1] == f"{1 / (1 - r**2):.2f}"


def test_halds_opening_puzzle(cement):
    view = lk.CollinearityExplorer("y ~ .", cement)
    assert panel(view, "verdict").text.startswith("Each interval holds 0. Yet “both are 0” lies outside the ellipse")
    assert {name: cells[-1] for name, cells in rows(view, "pair").items()} == {"x2": "254.42", "x4": "282.51"}


def test_the_map_shows_that_forward_selection_misses_the_best_pair(cement):
    view = lk.SelectionStepper("y ~ .", cement, page="Map")
    control(view, "Last").click()
    assert panel(view, "verdict").text.endswith(
        "The model with the best Cp (2.68) is x1 + x2. Forward never visits it."
    )
    moves, forward, *_ = panel(view, "map").marks
    assert (len(moves.x) // 3, list(forward.x)) == (4 * 2**3, [0, 1, 2, 3])  # the edges of a cube of four dimensions
    send(view, "use", view.current_scene().names.index("x2 + x3"))
    assert view.analysis.terms == view.fit.terms == ("x2", "x3")


def test_the_cp_plot_opens_on_the_models_that_matter(cement):
    assert panel(lk.SubsetExplorer("y ~ .", cement), "models").y.high < 30


@pytest.mark.parametrize(
    "kind", [lk.InfluenceExplorer, lk.ScatterMatrix, lk.PartialResidualExplorer, lk.SelectionStepper]
)
def test_a_case_is_found_by_part_of_its_name(mammals, kind):
    view = kind("log(Brain) ~ log(Body)", mammals)
    control(view, "Find").value = "elephant"
    assert status(view).startswith("Nothing changed. Several cases") and "African elephant" in status(view)
    control(view, "Find").value = "hippo"
    assert "Hippopotamus" in view.board.frame["scene"].partition('"status"')[0]
    control(view, "Drop Hippopotamus").click()
    assert view.dropped == ("Hippopotamus",)


def test_one_panel_of_the_matrix_can_be_enlarged(cement):
    view = lk.ScatterMatrix("y ~ .", cement)
    control(view, "Enlarge").value = "x4 against x2"
    [chart] = view.current_scene().charts.values()
    close([chart.marks[0].x, chart.marks[0].y], [cement.x2, cement.x4])


def test_a_dropped_case_moves_each_interval_away_from_its_ghost(people):
    view = lk.InfluenceExplorer("Metabol ~ Gastric", people)
    send(view, "toggle", 31)
    (*now, _), (*was, _) = panel(view, "with-and-without").rows[1][-1].gauge.spans
    table = people.rename(columns={"Metabol": "y"})
    ends = [end for each in (table.drop(32), table) for end in reference(["Gastric"], each).conf_int().loc["Gastric"]]
    close((np.array([*now, *was]) - 0.5) / (now[0] - 0.5), np.divide(ends, ends[0]))


@pytest.mark.parametrize("kind", [lk.InfluenceExplorer, lk.ModelBuilder])
def test_a_picture_has_every_coefficient_whole_and_no_text_over_another(kind):
    view = kind("y ~ (a + b + c) * neighbourhood", random_table(0).eval("neighbourhood = g"))
    send(view, "toggle", 3)
    figure = view.figure()
    assert set(view.fit.names) <= {text.get_text() for text in figure.texts}
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [text.get_window_extent(renderer) for text in figure.texts]
    assert not [one for one, other in combinations(boxes, 2) if one.overlaps(other)]


def test_a_slow_page_is_not_drawn_ahead_of_its_click():
    screen = lk.StabilityExplorer("y ~ a + b + c + d", random_table(0, 400)).timeline.now
    assert foresee(screen, ("page", "Leave one out"), "token") is None
