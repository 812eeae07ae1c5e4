import numpy as np
import plotly.graph_objects as go

from steam_cleaner.report.page import Cell, Page, bullets, figure, table

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"> & <!--"


def test_text_stays_text_and_figures_are_drawn(tmp_path, browser, wait_for):
    page = Page(HOSTILE)
    line = {"data": [{"y": np.array([1, np.nan, 3]), "x": [0.0, float("nan"), np.int64(2)]}]}
    page.add(HOSTILE, bullets([HOSTILE]), table([HOSTILE], [[HOSTILE]]), figure(line, HOSTILE))
    page.add(figure(go.Figure(go.Bar(y=np.arange(4), name=HOSTILE))))
    page.write(tmp_path / "page.html")
    browser.get((tmp_path / "page.html").as_uri())
    wait_for("document.querySelectorAll('.bars .point').length == 4")
    assert browser.title == HOSTILE
    assert browser.find_element("tag name", "main").text.count(HOSTILE) == 6
    assert len(browser.find_elements("css selector", ".scatterlayer .point")) == 2


def test_a_long_table_sorts_by_value_and_scrolls_to_its_end(tmp_path, browser, wait_for):
    page = Page("Table")
    page.add(table(["Size"], [[Cell(f"{size:,}", size)] for size in range(700, 1200)]))
    page.write(tmp_path / "page.html")
    browser.get((tmp_path / "page.html").as_uri())
    browser.find_element("tag name", "th").click()
    assert browser.find_element("tag name", "td").text == "1,199"
    wait_for("(scrollTo(0, 1e6), document.querySelector('tr:last-child td').textContent == '700')")
