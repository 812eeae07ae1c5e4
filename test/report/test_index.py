import os

from steam_cleaner import Fix, Result
from steam_cleaner.report.flight import write_report
from steam_cleaner.report.index import Entry, write_index

AWKWARD = "<img src=x> 100% #1?"


def entry(folder, name, spike_m):
    fixes = [Fix(at / 5, 47 + at / 1e5, 8.0) for at in range(100)]
    results = list(map(Result, fixes))
    if spike_m:
        results[50] = Result(fixes[50], "repaired", "jump", moved=spike_m, proposed="repaired")
    path = folder / f"{name}.html"
    return Entry(name, path, write_report(path, fixes, results, name, index="../index.html"))


def test_it_ranks_the_flights_and_leads_to_each_worst_event(tmp_path, phone, wait_for, overflowing):
    sizes_m = {"calm": 0, "small": 40, AWKWARD: 5000, os.fsdecode(b"caf\xe9"): 500}
    entries = [entry(tmp_path / "pages", *item) for item in sizes_m.items()]
    index = tmp_path / "index.html"
    write_index(index, entries, ["<b>empty.ulg</b>: is empty"])
    assert index.stat().st_size < 50_000

    phone.get(index.as_uri())
    rows = phone.find_elements("css selector", "#flights tbody tr")
    assert [[cell.text for cell in row.find_elements("tag name", "td")[:2]] for row in rows] == [
        ["bad", AWKWARD],
        ["bad", "caf?"],
        ["degraded", "small"],
        ["good", "calm"],
    ]
    assert "<b>empty.ulg</b>: is empty" in phone.find_element("tag name", "main").text
    assert overflowing() == []

    phone.find_element("link text", "5.0 km glitch at 0:10").click()
    wait_for("document.getElementById('showing')?.textContent.startsWith('Event 1 of 1')")
    assert phone.title == AWKWARD
    phone.find_element("link text", "All flights").click()
    wait_for("document.title == 'GNSS health of 4 flights'")
