import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import asinh, inf, nan, pi, radians, tan

import numpy as np
import pytest

from steam_cleaner import Cleaner, Fix, Result
from steam_cleaner.core.errors import InputError
from steam_cleaner.health.flight import AidTrace
from steam_cleaner.logs import Log
from steam_cleaner.report.flight import write_report

SPIKE_DEG, SPIKE_M = 0.0005, 55.6


def flight(count, spikes=()):
    """A wide circle at 10 Hz, with the results of a perfect cleaner. Later spikes are larger."""
    fixes, results = [], []
    for at in range(count):
        fix = Fix(1.7e9 + at / 10, 47 + np.sin(at / 500) / 200, 8 + np.cos(at / 500) / 200, 400.0)
        if at in spikes:
            fixes.append(fix._replace(lat=fix.lat + SPIKE_DEG))
            moved_m = SPIKE_M + at / 1e5
            results.append(Result(fix, "repaired", "jump", 0.5, moved=moved_m, proposed="repaired"))
        else:
            fixes.append(fix)
            results.append(Result(fix))
    return fixes, results


class Report:
    """A report in the browser."""

    def __init__(self, browser, wait_for):
        self.browser, self.wait_for = browser, wait_for

    def ask(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def drawn(self, plot, name, key="customdata"):
        return self.ask(f"element('{plot}').data.find(trace => trace.name == '{name}').{key}")

    def range(self, plot, axis):
        return self.ask(f"element('{plot}').layout.{axis}axis.range")

    def shows(self, start):
        self.wait_for(f"element('showing').textContent.startsWith('{start}')")

    def act(self):
        return pytest.importorskip("selenium.webdriver").ActionChains(self.browser, duration=0)

    def press(self, *keys):
        self.act().send_keys(*keys).perform()

    def drag(self, plot, x, y):
        mouse = self.act().move_to_element(self.find(f"#{plot} .nsewdrag")).click_and_hold()
        mouse.move_by_offset(x // 2, y // 2).move_by_offset(x // 2, y // 2).release().perform()


@pytest.fixture
def show(tmp_path, browser, wait_for):
    def show(fixes, results, anchor="", **options):
        write_report(tmp_path / "report.html", fixes, results, **options)
        browser.get((tmp_path / "report.html").as_uri() + anchor)
        wait_for("document.body.dataset.ready")
        return Report(browser, wait_for)

    return show


def test_it_opens_with_the_verdict_and_links_the_worst_event_to_the_plots(show):
    fixes, results = flight(2000, {300, 1500})
    page = show(fixes, results)
    opening, true = page.find(".verdict").text, results[1500].fix
    assert opening.startswith("degraded At 2:30 into the log, the position glitched by 56 m")
    assert "14 November 2023, 22:13:20 UTC" in opening
    assert f"56 m glitch at 2:30 (22:15:50.0 UTC), near {true.lat:.6f}, {true.lon:.6f}" in opening
    assert page.drawn("track", "start") == [0]

    page.find("#worst").click()
    page.shows("Event 2 of 2")
    assert page.range("altitude", "x") == pytest.approx([147, 153], abs=0.01)
    (raw_m,) = page.drawn("track", "repaired", "y")
    south_m, north_m = page.range("track", "y")
    assert south_m < raw_m - SPIKE_M < raw_m < north_m < south_m + 200


def test_a_two_hour_log_keeps_every_repair_and_each_row_leads_to_it(show):
    spikes = range(100, 72_000, 150)
    page = show(*flight(72_000, spikes))
    assert page.drawn("track", "repaired") == page.drawn("repairs", "repaired") == list(spikes)
    assert len(page.drawn("track", "clean")) < 20_000

    page.find("#events tbody tr:nth-child(2)").click()
    page.shows("Event 2 of 480")
    page.press("pp")
    page.shows("Event 480 of 480")
    assert page.find("tr[aria-current] td").text == "480"
    page.find("#whole").click()
    page.shows("Showing the whole log")


def test_next_and_previous_keep_their_place_and_follow_the_tables_order(show):
    page = show(*flight(2000, {300, 700, 1100, 1500}), anchor="#event-2")
    page.shows("Event 2 of 4")
    page.drag("altitude", 150, 0)
    page.wait_for("view.end - view.start < 3")
    page.find("#whole").click()
    page.find("#next").click()
    page.shows("Event 3 of 4")
    page.find("#events th:nth-child(4)").click()  # The largest, which is the latest, comes first.
    page.find("#next").click()
    page.shows("Event 2 of 4")
    page.find("#previous").click()
    page.shows("Event 3 of 4")


def test_the_track_and_the_time_plots_follow_each_other(show):
    fixes, results = flight(3000, {500})
    page = show(fixes, results)
    page.drag("altitude", 60, 0)
    page.shows("Showing 2:")
    assert page.range("repairs", "x") == page.range("altitude", "x")
    assert 200 < len(page.drawn("track", "clean")) < 500
    assert "None in this stretch" in page.find("#repairs").text

    page.act().move_to_element(page.find("#altitude .nsewdrag")).perform()
    number, lat, lon = re.match(r"Fix (\d+) .* · (.*), (.*)", page.find("#readout").text).groups()
    assert (float(lat), float(lon)) == pytest.approx(fixes[int(number) - 1][1:3], abs=2e-7)
    assert page.find("#track ~ .cursor").is_displayed()

    before_s = np.ptp(page.range("altitude", "x"))
    corner = page.act().move_to_element(page.find("#track ~ .cursor")).move_by_offset(-30, -30)
    corner.click_and_hold().move_by_offset(30, 30).move_by_offset(30, 30).release().perform()
    page.wait_for(f"view.end - view.start < {before_s / 2}")
    start_s, end_s = page.range("altitude", "x")
    assert start_s < int(number) / 10 < end_s
    area = page.find("#track .nsewdrag")
    east_m, north_m = (np.ptp(page.range("track", axis)) for axis in "xy")
    assert east_m / area.rect["width"] == pytest.approx(north_m / area.rect["height"], rel=0.02)

    page.act().move_to_element(area).perform()
    assert re.search(r"4[67]\.\d{7}, 7\.\d{7}", page.find("#track ~ .tip").text)
    assert page.find("#altitude ~ .cursor").is_displayed()
    page.act().double_click(area).perform()
    page.shows("Showing the whole log")


def test_a_click_on_a_marker_chooses_its_event(show):
    page = show(*flight(2000, {300, 1500}))
    page.act().move_to_element(
        page.find("#track .trace:nth-last-child(2) .point")
    ).click().perform()
    page.shows("Event 1 of 2")


def test_all_of_it_works_from_the_keyboard(show):
    keys = pytest.importorskip("selenium.webdriver").Keys
    page = show(*flight(2000, {300, 700, 1100}))
    page.press("nn")
    page.shows("Event 2 of 3")
    page.press(keys.ARROW_RIGHT)
    page.wait_for("/Fix 701 .* jump .* repaired to/.test(element('readout').textContent)")
    page.press("+", ".")
    page.wait_for("Math.abs(view.start - 70) + Math.abs(view.end - 73) < 0.01")
    page.press("-", ",", "w")
    page.shows("Showing the whole log")
    for _ in range(20):
        page.press(keys.TAB)
        if page.ask("document.activeElement.tagName") == "TR":
            break
    page.press(keys.ARROW_DOWN)
    page.shows("Event 3 of 3")


def test_lines_break_at_a_gap_and_a_lone_fix_is_drawn(show):
    fixes, results = flight(2000)
    kept = [*range(500), 1000, *range(1500, 2000)]
    page = show([fixes[at] for at in kept], [results[at] for at in kept])
    for plot in ("track", "altitude"):
        assert page.drawn(plot, "clean")[499:504] == [499, -1, 500, -1, 501]
        assert page.drawn(plot, "lone clean") == [500]
    assert page.find("#events").text.count("gap 50 s") == 2


def test_it_shows_what_the_receiver_and_the_aids_said_and_keeps_jumps_apart_from_repairs(show):
    fixes, results = flight(600, {100})
    results[400] = results[400]._replace(reason="reanchored", moved=226.0)
    fixes = [fix._replace(eph=9.0 if 390 < at < 410 else 1.0) for at, fix in enumerate(fixes)]
    trouble = np.array([fix.eph > 1 for fix in fixes])
    states = {"satellites": 14 - 9.0 * trouble, "fix_type": 6 - 3.0 * trouble}
    log = Log(fixes, jamming=1.0 + trouble, spoofing=np.zeros(600), **states)
    aids = {"barometer": AidTrace(0.2 + 3 * trouble, [(420, "distrusted", "it is stuck")])}
    page = show(fixes, results, log=log, aids=aids)

    assert page.find(".verdict p").text == (
        "bad At 0:40 into the log, the position jumped by 226 m and stayed there, while satellites "
        "fell from 14 to 5, the stated accuracy worsened to 9.0 m and the barometer disagreed."
    )
    assert page.drawn("repairs", "repaired", "y") == pytest.approx([SPIKE_M], abs=0.01)
    assert page.drawn("jumps", "believed jump", "y") == [226]
    panels = {"satellites": 5, "fix-type": 3, "jamming": 2, "accuracy": 9, "aid-barometer": 3.2}
    for panel, value in panels.items():
        assert page.ask(f"element('{panel}').data[0].y[400]") == pytest.approx(value)
        low, high = page.range(panel, "y")
        assert low < (np.log10(value) if panel == "accuracy" else value) < high
    text = page.find("main").text
    assert "It was distrusted at 0:42: it is stuck." in text
    assert "Spoofing flag: the log has none." in text


def test_monitor_only_has_a_banner_and_draws_the_repairs_that_were_not_made(show):
    fixes, _ = flight(600)
    fixes[300] = fixes[300]._replace(lat=fixes[300].lat + 10 * SPIKE_DEG)
    page = show(fixes, list(map(Cleaner(monitor_only=True).update, fixes)))
    assert page.find(".banner").text.startswith("Monitor only")
    raw_m, clean_m = (page.drawn("track", name, "y")[300] for name in ("raw", "clean"))
    assert raw_m - clean_m == pytest.approx(10 * SPIKE_M, abs=3)


def test_markers_that_overlap_come_back_on_zooming(show):
    page = show(*flight(20_000, range(5000, 15_000)))
    assert len(page.drawn("track", "repaired")) <= 3000
    page.ask("void Plotly.relayout('altitude', {'xaxis.range': [600.05, 699.95]})")
    page.shows("Showing 10:00")
    assert page.drawn("track", "repaired") == list(range(6000, 7001))


@pytest.fixture
def tile_server():
    """Yields the address of its tiles, and the list of those that have been asked for."""
    asked = []

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(tuple(map(int, re.findall(r"\d+", self.path))))
            self.send_response(200)
            self.send_header("Content-Type", "image/svg+xml")
            self.end_headers()
            self.wfile.write(b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/{{z}}/{{x}}/{{y}}.svg", asked
        server.shutdown()


def test_the_map_is_fetched_only_on_request_and_lies_under_the_track(show, tile_server):
    address, asked = tile_server
    fixes, results = flight(600, {300})
    page = show(fixes, results, map_tiles=address)
    page.press("n")
    page.shows("Event 1")
    assert asked == page.ask("performance.getEntriesByType('resource')") == []

    page.press("m")
    page.wait_for(
        "performance.getEntriesByType('resource').length >= trackPlot.layout.images.length"
    )
    page.wait_for("trackPlot.layout.images.length")
    east, north = (page.drawn("track", "repaired", axis)[0] for axis in "xy")
    (under,) = [
        image
        for image in page.ask("trackPlot.layout.images")
        if 0 < east - image["x"] < image["sizex"] and 0 < image["y"] - north < image["sizey"]
    ]
    zoom, x, y = tile = tuple(map(int, re.findall(r"/(\d+)", under["source"])[1:]))
    _, lat, lon = fixes[300][:3]
    across = x + (east - under["x"]) / under["sizex"], y + (under["y"] - north) / under["sizey"]
    mercator = np.array([lon / 180 + 1, 1 - asinh(tan(radians(lat))) / pi]) * 2 ** (zoom - 1)
    assert across == pytest.approx(mercator, abs=0.01)
    assert tile in asked


@pytest.mark.parametrize("address", ["tiles", "https://host/tile.png", 'https://a";b/{z}/{x}/{y}'])
def test_a_bad_address_for_the_map_is_refused(address, tmp_path):
    with pytest.raises(InputError, match="must be like"):
        write_report(tmp_path / "report.html", *flight(5), map_tiles=address)


def test_on_a_phone_it_fits_and_a_swipe_on_a_plot_scrolls(phone, show, overflowing):
    page = show(*flight(2000, {300, 1500}), title="a_log_with_a_very_long_name" * 3)
    assert overflowing() == []
    assert page.ask("document.querySelector('.modebar')") is None
    page.ask("trackPlot.scrollIntoView({block: 'center'})")
    top = page.ask("scrollY")

    def touch(kind, *heights):
        points = [{"x": 200, "y": y} for y in heights]
        phone.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", 400)
    touch("touchEnd")
    page.wait_for("element('readout').textContent.startsWith('Fix')")
    touch("touchStart", 450)
    for y in range(420, 270, -30):
        touch("touchMove", y)
    touch("touchEnd")
    page.wait_for(f"scrollY > {top + 80}")
    page.shows("Showing the whole log")


def test_it_follows_the_dark_theme_and_keeps_its_view(show, browser):
    def set_theme(name):
        features = [{"name": "prefers-color-scheme", "value": name}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    set_theme("light")
    page = show(*flight(600, {300}), anchor="#event-1")
    paper = "trackPlot.querySelector('.main-svg').style.background"
    assert page.ask(paper) == "rgb(255, 255, 255)"
    set_theme("dark")
    page.wait_for(f"{paper} == getComputedStyle(trackPlot.parentElement).backgroundColor")
    page.wait_for("trackPlot.querySelector('.point')")
    assert page.ask(paper) != "rgb(255, 255, 255)"
    assert page.range("altitude", "x") == pytest.approx([27, 33], abs=0.01)
    set_theme("")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("fixes", "says"),
    [
        ([Fix(0.0, 47.0, 8.0)], "No trouble was found"),
        ([Fix(0.0, nan, nan, nan, -1)] * 3, "The receiver gave no position to draw"),
        (
            [Fix(nan, 0.0, 0.0), Fix(1e300, inf, 8.0, -inf), Fix(5.0, 47.0, 8.0)],
            "The first fix came after",
        ),
    ],
)
def test_odd_logs_still_give_a_page(show, fixes, says):
    truth = np.array([[47.0, 8.0, nan]] * len(fixes))
    page = show(fixes, list(map(Cleaner().update, fixes)), notes=["<b>note</b>"], truth=truth)
    page.press("n+.\ue014w")
    text = page.find("main").text
    assert says in text
    assert "<b>note</b>" in text
    assert "NaN" not in text
