import json
import subprocess
import sys
from pathlib import Path

import pytest

from steam_cleaner.cli.main import main

START_S = 1_700_000_000


def write_log(name, spike_m=0, lost=()):
    """A minute of straight flight at 5 Hz, with a spike at 0:20."""
    lons = [8 + spike_m / 75_950 * (at == 100) for at in range(300)]
    rows = [
        f"{START_S + at / 5},{47 + at * 2e-5},{lon},400,{-(at in lost)}"
        for at, lon in enumerate(lons)
    ]
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("\n".join(["time,lat,lon,alt,status", *rows]))


def files():
    return sorted(str(path) for path in Path().rglob("*") if path.is_file())


@pytest.fixture(autouse=True)
def logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_log("logs/calm.csv", lost=range(50))
    write_log("logs/small.csv", spike_m=40)
    write_log("logs/wild.csv", spike_m=5000)


def test_the_table_has_the_worst_first_and_nothing_is_written(capsys):
    before = files()
    assert main(["check", "logs"]) == 0
    _, *rows, _, total, _ = capsys.readouterr().out.splitlines()
    assert [row.split()[:2] for row in rows] == [
        ["bad", "logs/wild.csv"],
        ["degraded", "logs/small.csv"],
        ["good", "logs/calm.csv"],
    ]
    assert "5.0 km glitch at 0:20" in rows[0]
    assert total == "1 bad, 1 degraded and 1 good."
    assert files() == before


def test_the_table_fits_a_narrow_terminal(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert main(["check", "logs"]) == 0
    printed = capsys.readouterr().out
    assert max(map(len, printed.splitlines())) <= 80
    assert "glitched by 5.0 km" in printed


def test_the_json_has_an_object_for_each_log_even_one_that_is_unreadable(capsys):
    Path("logs/empty.csv").touch()
    assert main(["check", "logs", "--json"]) == 1
    printed = capsys.readouterr()
    wild, _, calm, empty = json.loads(printed.out)
    assert (wild["log"], wild["health"]) == ("logs/wild.csv", "bad")
    event = wild["worst_event"]
    assert (event["kind"], event["utc"]) == ("glitch", "2023-11-14T22:13:40.000+00:00")
    assert event["size_m"] == pytest.approx(5000, rel=0.01)
    assert (event["lat"], event["lon"]) == pytest.approx((47.002, 8), abs=1e-4)
    assert (calm["health"], calm["untrusted_s"], calm["first_fix_s"]) == ("good", 0, 10)
    assert empty["health"] is None
    assert empty["error"] in printed.err


@pytest.mark.parametrize(
    ("words", "index"),
    [
        ("check logs --report", "steam_cleaner_report/index.html"),
        ("check --report logs", "steam_cleaner_report/index.html"),
        ("check logs -o pages", "pages/index.html"),
        ("check logs --report pages/wild.html", "pages/wild.html"),
        ("clean logs --report", "logs/index.html"),
        ("clean logs --report -o out", "out/index.html"),
    ],
)
def test_the_index_links_to_each_report_and_back(words, index):
    write_log("logs/index.csv", spike_m=500)
    if words == "clean logs --report":
        Path("logs/index.csv").unlink()
    elif index.endswith("index.html"):
        index = index.replace("index", "index_2")  # That log's own report has the name.
    assert main(words.split()) == 0
    index = Path(index)
    page = index.read_text("utf-8")
    assert page.index("logs/wild.csv") < page.index("logs/small.csv") < page.index("logs/calm.csv")
    reports = set(index.parent.glob("*.html")) - {index}
    assert len(reports) == page.count("<tr>") - 1 >= 3
    for report in reports:
        assert f'href="{report.name}"' in page
        text = report.read_text("utf-8")
        assert f'href="{index.name}"' in text
        assert ("with hindsight of the whole log" in text) == words.startswith("clean")


def test_pages_are_replaced_only_on_request_and_an_index_of_the_users_never(capsys):
    Path("pages").mkdir()
    Path("pages/index.html").write_text("mine")
    words = ["check", "logs/small.csv", "-o", "pages"]
    assert main(words) == 0
    assert main(words) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert main([*words, "--overwrite"]) == 0
    assert Path("pages/index.html").read_text() == "mine"
    assert files()[3:] == ["pages/index.html", "pages/index_2.html", "pages/small.html"]


def test_a_map_of_a_log_has_its_events_as_episodes():
    write_log("flight.csv", spike_m=500, lost=range(200, 220))
    assert main(["clean", "flight.csv", "-o", "flight.geojson"]) == 0
    features = json.loads(Path("flight.geojson").read_text())["features"]
    assert [item["properties"]["reason"] for item in features[2:]] == ["jump", "no_fix"]


def test_monitoring_gives_the_same_verdict(capsys):
    printed = []
    for options in ([], ["--monitor-only"]):
        assert main(["check", "logs/wild.csv", "--json", *options]) == 0
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "name at least one log"),
        ("missing.ulg", "missing.ulg"),
        ("logs --report pages", "give --output"),
        ("logs -j 0", "--jobs"),
        ("logs --report --map-tiles nowhere", "must be like"),
    ],
)
def test_a_mistake_is_named(words, cause, capsys):
    before = files()
    assert main(["check", *words.split()]) == 1
    assert cause in capsys.readouterr().err
    assert files() == before


def test_it_needs_no_plotly():
    script = (
        "import sys; sys.modules.update(plotly=None);"
        "from steam_cleaner.cli.main import main; sys.exit(main(['check', 'logs']))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
