from math import inf, nan

import numpy as np
import pytest

from steam_cleaner import Cleaner, Fix, Result
from steam_cleaner.report.flight import write_report

SPIKE_DEG, SPIKE_M = 0.0005, 55.6


def flight(count, spikes):
    """A wide circle at 10 Hz, with the results of a perfect cleaner."""
    fixes, results = [], []
    for at in range(count):
        fix = Fix(1.7e9 + at / 10, 47 + np.sin(at / 500) / 200, 8 + np.cos(at / 500) / 200, 400.0)
        if at in spikes:
            fixes.append(fix._replace(lat=fix.lat + SPIKE_DEG))
            results.append(Result(fix, "repaired", "jump", 0.5, moved=SPIKE_M, proposed="repaired"))
        else:
            fixes.append(fix)
            results.append(Result(fix))
    return fixes, results


@pytest.fixture
def show(tmp_path, browser, wait_for):
    def show(fixes, results, **options):
        write_report(tmp_path / "report.html", fixes, results, **options)
        browser.get((tmp_path / "report.html").as_uri())
        wait_for("document.body.dataset.ready")

    return show


def drawn(browser, plot, name, key="customdata"):
    return browser.execute_script(f"return {plot}.data.find(t => t.name == '{name}').{key}")


def axis_range(browser, plot, axis):
    return browser.execute_script(f"return {plot}.layout.{axis}axis.range")


def test_a_two_hour_log_keeps_every_flagged_fix_and_each_row_leads_to_it(show, browser, wait_for):
    spikes = range(100, 72_000, 150)
    show(*flight(72_000, spikes))
    assert drawn(browser, "trackPlot", "flagged") == list(spikes)
    assert drawn(browser, "timePlot", "repaired") == list(spikes)
    assert len(drawn(browser, "trackPlot", "clean")) < 20_000

    row = browser.find_elements("css selector", "#episodes tbody tr")[2]
    assert row.text == "3 40.0 2023-11-14 22:14:00.000 UTC 0.0 jump 1 repaired 55.6 0.50"
    row.click()
    wait_for("showing.textContent == 'Episode 3 of 480'")
    assert axis_range(browser, "timePlot", "x") == pytest.approx([37, 43], abs=0.01)
    (raw_m,), (repair_m,) = (
        drawn(browser, "trackPlot", name, "y") for name in ("flagged", "repair")
    )
    assert raw_m - repair_m == pytest.approx(SPIKE_M, abs=0.1)
    south_m, north_m = axis_range(browser, "trackPlot", "y")
    assert south_m < repair_m < raw_m < north_m < south_m + 200

    for _ in range(3):
        browser.find_element("id", "previous").click()
    wait_for("showing.textContent == 'Episode 480 of 480'")
    assert browser.find_element("css selector", "tr[aria-current] td").text == "480"
    browser.find_element("id", "whole").click()
    wait_for("showing.textContent == 'Fixes 1 to 72000'")


def test_the_track_is_to_scale_and_both_plots_zoom(show, browser, wait_for):
    from selenium.webdriver import ActionChains

    def drag(plot):
        area = browser.find_element("css selector", f"#{plot} .nsewdrag")
        mouse = ActionChains(browser).move_to_element(area).click_and_hold()
        mouse.move_by_offset(40, 15).move_by_offset(40, 15).release().perform()
        return area.rect

    def click_tool(plot, title):
        browser.find_element("css selector", f"#{plot} [data-title='{title}']").click()

    show(*flight(2000, {500}))
    whole_m = np.ptp(axis_range(browser, "trackPlot", "x"))
    area = drag("track")
    east_span = "(trackPlot.layout.xaxis.range[1] - trackPlot.layout.xaxis.range[0])"
    wait_for(f"{east_span} < {whole_m / 2}")
    east_m, north_m = (np.ptp(axis_range(browser, "trackPlot", axis)) for axis in "xy")
    assert east_m / area["width"] == pytest.approx(north_m / area["height"], rel=0.02)

    drag("timeline")
    wait_for("!showing.textContent.startsWith('Fixes 1 to')")
    assert 100 < len(drawn(browser, "trackPlot", "clean")) < 500

    click_tool("timeline", "Zoom out")
    wait_for("trackPlot.data.find(t => t.name == 'clean').x.length > 500")
    click_tool("timeline", "Reset axes")
    wait_for("showing.textContent == 'Fixes 1 to 2000'")
    drag("track")
    wait_for(f"{east_span} < {whole_m / 2}")
    click_tool("track", "Reset axes")
    wait_for(f"Math.abs({east_span} / {whole_m} - 1) < 0.05")


def test_markers_that_overlap_come_back_on_zooming(show, browser, wait_for):
    show(*flight(20_000, range(5000, 15_000)))
    assert len(drawn(browser, "trackPlot", "flagged")) <= 3000
    browser.execute_script("Plotly.relayout(timePlot, {'xaxis.range': [600.05, 699.95]})")
    wait_for("showing.textContent == 'Fixes 6001 to 7001'")
    assert drawn(browser, "trackPlot", "flagged") == list(range(6000, 7001))


@pytest.mark.parametrize(
    ("fixes", "says"),
    [
        ([Fix(0.0, 47.0, 8.0)], "No fix was flagged"),
        ([Fix(0.0, nan, nan, nan, -1)] * 3, "3 rejected"),
        ([Fix(nan, 0.0, 0.0), Fix(1e300, inf, 8.0, -inf), Fix(5.0, 47.0, 8.0)], "2 rejected"),
    ],
)
def test_odd_logs_still_give_a_page(show, browser, fixes, says):
    truth = np.array([[47.0, 8.0, nan]] * len(fixes))
    show(fixes, list(map(Cleaner().update, fixes)), notes=["<b>note</b>"], truth=truth)
    text = browser.find_element("tag name", "main").text
    assert says in text
    assert "<b>note</b>" in text
