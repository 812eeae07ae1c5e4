import json
import re
from dataclasses import replace
from html import unescape

import numpy as np
import pytest

from steam_cleaner import Cleaner, Fix
from steam_cleaner.core.features import FEATURE_NAMES
from steam_cleaner.core.model import load_model
from steam_cleaner.health.wording import metres
from steam_cleaner.report.explain import MOST_FIXES, write_explanation
from steam_cleaner.report.explain.detector import precision_recall
from steam_cleaner.report.explain.evidence import gather
from steam_cleaner.report.explain.inputs import NO_UNIT, describe_input
from steam_cleaner.report.explain.outcomes import Outcomes
from steam_cleaner.report.explain.summary import advise
from steam_cleaner.simulation.faults import KINDS, UNSEEN_KINDS
from steam_cleaner.simulation.flight import simulate

FLIGHTS = [
    simulate(np.random.default_rng(0), 100, "fixed_wing", rate, tidy=True) for rate in (2, 5)
]
AXES = ("xaxis", "yaxis")
MARKUP = "</script><img src=x onerror=alert(1)>"
EPOCHS = [{"training": 1 / epoch, "validation": 0.1 + 1 / epoch} for epoch in (1, 2, 3)]
LOSSES = {"training": -0.3, "validation": -0.2, "test": -0.125}
CARD = {
    "curves": {"predictor": EPOCHS, "detector": EPOCHS},
    "losses": {"predictor": LOSSES, "detector": LOSSES},
    "data": {"logs": [MARKUP]},
    "seed": 7,
}
TITLES = [
    "Class balance",
    "Rates and speeds covered",
    "Spectrum of the forecast's errors",
    "Principal components",
    "The detector's learning curve",
    "The predictor's final loss",
    "Precision against recall",
    "Confusion matrix",
    "Recall by kind and size",
    "The predictor: R²",
    "Repeating the last turn: R²",
    "Linear regression: R²",
    "Best in motion",
    "Median, of first repairs",
    "Worst repair 1",
    "Worst passed 1",
    "Predictor: a steady turn",
    "Detector: ",
]


def plots_of(path):
    """Each drawn figure's traces, by its title."""
    return {title: spec["data"] for title, spec in figures_of(path).items()}


def figures_of(path):
    figure = r'<figcaption><span><strong>([^<]*)</strong>[^<]*</span></figcaption><div.*?json">'
    found = re.findall(rf"{figure}(.*?)</script>", path.read_text())
    return {unescape(title): json.loads(spec) for title, spec in found}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path = tmp_path_factory.mktemp("explain") / "page.html"
    write_explanation(replace(load_model(), card=CARD, name=MARKUP), FLIGHTS, path)
    return path


def test_every_plot_is_there(page):
    drawn = plots_of(page)
    assert [title for title in TITLES if not any(name.startswith(title) for name in drawn)] == []
    assert drawn["The predictor's final loss on each set."][0]["x"] == list(LOSSES.values())
    assert drawn["Rates and speeds covered."][0]["y"] == ["2 Hz", "5 Hz"]


def test_the_forecasts_of_a_smooth_flight_follow_its_turns(page):
    scores = [re.search(r"R² (\S+),", title) for title in plots_of(page)]
    scores = [float(score[1]) for score in scores if score]
    assert len(scores) == 3
    assert min(scores) > 0.7


def test_the_worst_cases_are_the_worst_of_the_whole_run(page):
    evidence = gather(load_model(), FLIGHTS, MOST_FIXES)
    repaired_m, passed_m = [], []
    for run in evidence.runs:
        cleaner = Cleaner(bridge_dropouts=True)
        actions = np.array([cleaner.update(fix).action for fix in run.trial.fixes])
        error_m = np.abs(run.output.position - run.trial.truth).max(axis=1)
        repaired_m += error_m[actions == "repaired"].tolist()
        passed_m += error_m[actions == "passed"].tolist()
    assert f"Worst repair 1: {metres(max(repaired_m))} out." in plots_of(page)
    assert f"Worst passed 1: {metres(max(passed_m))} out." in plots_of(page)
    assert f"worst repair was left {metres(max(repaired_m))} from" in page.read_text()


def test_every_kind_of_fault_is_on_the_recall_plot(page):
    (cells,) = plots_of(page)["Recall by kind and size of fault."]
    assert len(cells["y"]) == len(cells["z"]) == len(KINDS + UNSEEN_KINDS)
    assert "run-off" in cells["y"]


def test_no_label_is_a_code_name(page):
    labels = list(figures_of(page))
    for spec in figures_of(page).values():
        labels += [spec["layout"][name].get("title", {}).get("text", "") for name in AXES]
        labels += [y for trace in spec["data"] if isinstance(trace["y"], list) for y in trace["y"]]
    assert [label for label in labels if re.search("_|[a-z][A-Z][a-z]", label)] == []
    assert [name for name in FEATURE_NAMES if describe_input(name).unit is NO_UNIT] == []


def outcomes(count, raw_error_m, error_m, changed):
    yes, no, numbers = np.ones(count, bool), np.zeros(count, bool), np.ones(count)
    changed = np.arange(count) < changed * count
    errors_m = raw_error_m * numbers, np.where(changed, error_m, raw_error_m)
    return Outcomes(numbers, no, yes, no, no, yes, *errors_m, changed, changed, changed, numbers)


@pytest.mark.parametrize(
    ("faulty", "sound", "word"),
    [
        (outcomes(50, 40, 1, 0.9), outcomes(5000, 0, 1, 0.001), "Fly it"),
        (outcomes(50, 40, 1, 0.5), outcomes(5000, 0, 1, 0.001), "Do not fly it"),
        (outcomes(50, 40, 90, 0.9), outcomes(5000, 0, 1, 0.001), "Do not fly it"),
        (outcomes(50, 40, 1, 0.9), outcomes(5000, 0, 1, 0.02), "Do not fly it"),
        (outcomes(50, 40, 1, 0.9), outcomes(5000, 0, 30, 0.004), "Do not fly it"),
        (outcomes(5, 40, 1, 1), outcomes(5000, 0, 1, 0), "Cannot tell"),
    ],
)
def test_a_model_that_misses_jumps_or_does_harm_is_not_to_be_flown(faulty, sound, word):
    assert advise(faulty, sound).word == word


def test_a_browser_draws_it_offline_and_keeps_the_cards_text_as_text(
    page, phone, wait_for, overflowing
):
    browser = phone
    browser.get(page.as_uri())
    wait_for(
        "[...document.querySelectorAll('.plot')].every(plot => plot.querySelector('.trace, .hm'))"
    )
    assert browser.execute_script("return document.body.innerText").count(MARKUP) == 2
    assert browser.execute_script("return document.images.length") == 0
    rates = browser.find_elements("css selector", "#rates td:first-child")
    assert [cell.text for cell in rates] == ["2 Hz", "5 Hz"]
    assert overflowing() == []


@pytest.mark.parametrize(
    "card",
    [
        {},
        {"curves": {"detector": []}, "losses": {"predictor": {"test": None}}},
        {"curves": [1], "losses": "none", "figures": [[1.5, {"a": None}]]},
        {"curves": {"predictor": [3, {"training": "x"}, {"validation": 10**400}]}},
    ],
)
def test_a_card_may_lack_anything(card, tmp_path):
    write_explanation(replace(load_model(), card=card), [FLIGHTS[0][:40]], tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text().count("card holds none") == 4


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [15, 100])
def test_a_parked_vehicle_gets_a_page_that_says_what_it_lacks(count, tmp_path):
    parked = [Fix(float(second), 47.0, 8.0) for second in range(count)]
    write_explanation(load_model(), [parked], tmp_path / "page.html")
    assert "Too few fixes are faster than" in (tmp_path / "page.html").read_text()


def test_fixes_with_one_score_are_flagged_together():
    score, bad = np.array([0, 0.9, 0.4, 0.4, 0]), np.array([True, True, True, False, False])
    precision, recall = precision_recall(score, bad)
    assert precision == pytest.approx([1, 2 / 3, 3 / 5])
    assert recall == pytest.approx([1 / 3, 2 / 3, 1])
