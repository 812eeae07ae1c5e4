import json
import re
from dataclasses import replace
from html import unescape

import numpy as np
import pytest

from steam_cleaner.core.fix import Fix
from steam_cleaner.core.model import load_model
from steam_cleaner.report.explain import write_explanation
from steam_cleaner.report.explain.detector import precision_recall
from steam_cleaner.simulation.flight import simulate

FLIGHTS = [
    simulate(np.random.default_rng(0), 100, "fixed_wing", rate, tidy=True) for rate in (2, 5)
]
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
    "Spectrum of the residuals",
    "Principal components",
    "The detector's learning curve",
    "The predictor's final loss",
    "Precision against recall",
    "Confusion matrix",
    "Recall by fault size",
    "The predictor: R²",
    "Repeating the last angleDiff: R²",
    "Linear regression: R²",
    "The best of",
    "Typical repairs",
    "The worst repairs",
    "Predictor: a steady turn",
    "Detector: ",
]


def plots_of(path):
    """Each drawn figure's traces, by its title."""
    found = re.findall(
        r'json">(\{"data".*?)</script><figcaption><span><strong>(.*?)</strong>', path.read_text()
    )
    return {unescape(title): json.loads(spec)["data"] for spec, title in found}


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


def test_a_browser_draws_it_offline_and_keeps_the_cards_text_as_text(page, browser, wait_for):
    browser.get(page.as_uri())
    wait_for(
        "[...document.querySelectorAll('.plot')].every(plot => plot.querySelector('.trace, .hm'))"
    )
    assert browser.execute_script("return document.body.innerText").count(MARKUP) == 2
    assert browser.execute_script("return document.images.length") == 0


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
