import csv
import fcntl
import os
import resource
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest

from steam_cleaner import Cleaner
from steam_cleaner.cli.main import main
from steam_cleaner.logs import ReadOptions, read_log
from steam_cleaner.smoothing import run_with_hindsight

SPIKE, DROPOUT = 60, 80
COMMAND = [sys.executable, "-m", "steam_cleaner.cli.main", "clean"]
COLUMNS = "time lat lon alt status action reason sigma sigma_alt raw_lat raw_lon raw_alt eph epv"


def write_log(name, count=100):
    rows = [
        f"{i / 5},{47 + i * 2e-5 + 5e-4 * (i == SPIKE)},{8 + i * 1e-5},400,0" for i in range(count)
    ]
    rows[DROPOUT] = f"{DROPOUT / 5},,,,"
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["time,lat,lon,alt,status", *rows, ""]))
    return path


def rows_of(name):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def log(tmp_path, monkeypatch):
    root = str(Path(__file__).parents[2])
    monkeypatch.setenv("PYTHONPATH", root, prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    return write_log("flight.csv")


@pytest.mark.parametrize(("options", "run"), [([], run_with_hindsight), (["--live"], Cleaner.run)])
def test_writes_beside_the_input_what_the_python_api_gives(log, capsys, options, run):
    assert main(["clean", "flight.csv", *options]) == 0
    rows = rows_of("flight_clean.csv")
    assert list(rows[0]) == COLUMNS.split()
    for row, result in zip(rows, run(Cleaner(), read_log(log).fixes), strict=True):
        assert (row["action"], float(row["sigma"])) == (result.action, result.sigma)
        assert (row["lat"] or "nan") == repr(result.fix.lat)
    assert float(rows[SPIKE]["lat"]) == pytest.approx(47 + SPIKE * 2e-5, abs=1e-5)
    assert "100 fixes, 1 repaired, 1 rejected" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "actions"),
    [
        (["--bridge-dropouts"], ["repaired", "repaired"]),
        (["--bridge-dropouts", "--max-blind-duration", "0"], ["rejected", "rejected"]),
        (["--monitor-only"], ["passed", "rejected"]),
    ],
)
def test_parameters_are_options(options, actions):
    assert main(["clean", "flight.csv", "-o", "out.csv", *options]) == 0
    assert [rows_of("out.csv")[at]["action"] for at in (SPIKE, DROPOUT)] == actions


def test_a_note_on_stamps_gives_the_count_and_the_first_time(log, capsys):
    lines = log.read_text().splitlines()
    for at in (31, 51):
        lines[at], lines[at + 1] = lines[at + 1], lines[at]
    log.write_text("\n".join(lines) + "\n")
    assert main(["clean", "flight.csv"]) == 0
    note = "2 fixes are stamped earlier than the one before. The first is fix 32, at time 6.000."
    assert note in capsys.readouterr().err


@pytest.mark.parametrize(("options", "kinds"), [([], 3), (["--no-aids"], 1)])
def test_aids_reach_the_cleaner_and_are_named(capsys, monkeypatch, options, kinds):
    rows = [f"{i},47,8,0.1,0,5" for i in range(5)]
    Path("aided.csv").write_text("\n".join(["time,lat,lon,vel_east,vel_north,baro_alt", *rows]))
    heard = []
    for name in "aid", "update":
        take = getattr(Cleaner, name)
        monkeypatch.setattr(
            Cleaner, name, lambda me, it, take=take: heard.append(it) or take(me, it)
        )
    assert main(["clean", "aided.csv", *options]) == 0
    assert (len(heard), len(set(map(type, heard)))) == (5 * kinds, kinds)
    line = "Aids used: velocity from vel_east, vel_north; barometer from baro_alt."
    assert (line in capsys.readouterr().err) == (not options)


def test_fixes_under_interference_are_counted_as_degraded(capsys):
    rows = [f"{i}000000,0,3,{47 + i * 1e-5},8,{3 if 10 <= i < 17 else 1}" for i in range(1, 30)]
    header = "timestamp,time_utc_usec,fix_type,lat,lon,jamming_state"
    Path("jammed.csv").write_text("\n".join([header, *rows, ""]))
    assert main(["clean", "jammed.csv"]) == 0
    degraded = sum(row["reason"] == "degraded" for row in rows_of("jammed_clean.csv"))
    assert degraded >= 7
    assert f"0 rejected, {degraded} degraded" in capsys.readouterr().out


def test_other_columns_are_carried_through_as_text():
    notes = ["=1+1", "@x", "-2+3", "-2.5", 'a "b", c', "two\nlines", "Zürich"]
    with Path("noted.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(at, 47, 8, note, at) for at, note in enumerate(notes)]
        csv.writer(file).writerows([("time", "lat", "lon", "=note", "reason"), *rows])
    assert main(["clean", "noted.csv", "--keep-columns"]) == 0
    with Path("noted_clean.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == [*COLUMNS.split(), "'=note", "input_reason"]
    assert [row["'=note"] for row in rows] == ["'=1+1", "'@x", "'-2+3", *notes[3:]]


def test_assumptions_are_said(capsys):
    Path("bare.csv").write_text("long,lat\n8,47\n8.1,47\n")
    assert main(["clean", "bare.csv"]) == 0
    assert "1 Hz" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "written", "topic"),
    [
        (["-o", "a.gpx"], "a.gpx", ""),
        (["-o", "a.mcap"], "a.mcap", "/fix/clean"),
        (["-o", "a", "--format", "bag"], "a", "/fix/clean"),
        (["--format", "bag"], "flight_clean", "/fix/clean"),
        (["-o", "new/deep"], "new/deep/flight.csv", ""),
        (["-o", "new/", "--format", "gpx"], "new/flight.gpx", ""),
    ],
)
def test_the_name_or_the_option_chooses_the_format(options, written, topic):
    assert main(["clean", "flight.csv", *options]) == 0
    assert main(["clean", "flight.csv", *options]) == 1
    assert main(["clean", "flight.csv", *options, "--overwrite"]) == 0
    fixes = read_log(written, ReadOptions(topic=topic)).fixes
    assert fixes[SPIKE].lat == pytest.approx(47 + SPIKE * 2e-5, abs=1e-5)


@pytest.mark.parametrize(
    ("words", "page"),
    [
        (["flight.csv", "--report"], "flight_clean.html"),
        (["--report", "flight.csv"], "flight_clean.html"),
        (["flight.csv", "--report", "page.html"], "page.html"),
    ],
)
def test_report(words, page):
    assert main(["clean", *words]) == 0
    assert "<h1>flight.csv</h1>" in Path(page).read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("flight.csv -fo flight.csv", "is an input"),
        ("flight.csv -fo .", "is an input"),
        ("flight.csv -fo link.csv", "is an input"),
        ("flight.csv -fo hard.csv", "is an input"),
        ("bag -fo bag --format bag", "is an input"),
        ("bag -fo bag/bag.db3", "is an input"),
        ("bag/bag.db3 -fo bag --format bag", "is an input"),
        ("flight.csv -o old.csv", "exists already"),
        ("flight.csv --report old.html", "exists already"),
        ("flight.csv -fo keep --format bag", "holds other files"),
        ("flight.csv bag -o one.csv", "need a folder"),
        ("flight.csv bag --report one.html", "cannot share"),
        ("flight.csv -o a.shp", "not a known format"),
        ("flight.csv -o a.kml --keep-columns", "needs CSV output"),
        ("flight.csv -o a.bag", "ROS 1 bags are not written"),
        ("flight.csv -o a.gpx --format csv", "does not fit"),
        ("flight.csv -o old.csv/a.csv", "cannot write"),
        ("flight.csv --max-repair-duration -1", "max_repair_duration must be"),
        ("flight.csv --model nowhere", "nowhere"),
        ("flight.csv -j 0", "--jobs"),
        ("gone.csv", "gone.csv: No such file"),
        ("", "at least one log"),
    ],
)
def test_a_refusal_is_one_line_and_changes_nothing(log, capsys, words, cause):
    main(["clean", "flight.csv", "-o", "bag", "--format", "bag"])
    Path("link.csv").symlink_to(log)
    Path("hard.csv").hardlink_to(log)
    for name in ("old.csv", "old.html", "keep/flight/notes.txt"):
        write_log(name)
    before = files()
    capsys.readouterr()
    assert main(["clean", *words.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert files() == before


def test_many_logs_with_namesakes_and_a_bad_one():
    for name in ("logs/a/x.csv", "logs/b/x.csv", "logs/y.csv", "logs/y.log"):
        write_log(name)
    Path("logs/bad.ulg").touch()
    for options in ([], ["-f"]):  # The second run must not take the first one's output for logs.
        words = [*COMMAND, "logs", "-o", "logs/out", *options]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        assert (done.returncode, done.stderr) == (1, "steam-cleaner: logs/bad.ulg: is empty\n")
        assert "Cleaned 4 of 5 logs: 400 fixes, 4 repaired" in done.stdout
        written = sorted(path.name for path in Path("logs/out").iterdir())
        assert written == ["a_x.csv", "b_x.csv", "y_csv.csv", "y_log.csv"]


@pytest.mark.parametrize(
    "options", ["-o a.csv", "-o a.gpx", "-o a.kml", "-o a.mcap", "--format bag"]
)
def test_no_room_to_write_is_one_line_and_leaves_nothing(options):
    done = subprocess.run(
        [*COMMAND, "flight.csv", *options.split()],
        capture_output=True,
        text=True,
        check=False,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert "cannot write" in line
    assert [path.name for path in Path().iterdir()] == ["flight.csv"]


@pytest.mark.parametrize(
    ("logs", "send", "number", "word"),
    [
        ("logs", os.killpg, signal.SIGINT, "interrupted"),
        ("logs", os.kill, signal.SIGTERM, "terminated"),
        ("logs", os.killpg, signal.SIGTERM, "terminated"),
        ("logs/a.csv", os.kill, signal.SIGTERM, "terminated"),
    ],
)
def test_a_signal_leaves_no_worker_and_no_temporary_file(logs, send, number, word):
    for name in "abcd":
        write_log(f"logs/{name}.csv", 20_000)
    words = [*COMMAND, logs, "-o", "out/", "-j", "2", "--format", "gpx"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, start_new_session=True) as run:
        while run.poll() is None and not list(Path("out").glob(".writing-*")):
            time.sleep(0.002)
        send(run.pid, number)
        assert run.communicate(timeout=60)[1] == f"steam-cleaner: {word}\n"
    assert run.returncode == 128 + number
    assert all(path.read_text().endswith("</gpx>") for path in Path("out").iterdir())
    with pytest.raises(ProcessLookupError):
        os.killpg(run.pid, 0)


def test_running_out_of_memory_says_so():
    write_log("long.csv", 400_000)
    script = (
        "import resource, sys; from steam_cleaner.cli.main import main;"
        "main(['clean', 'flight.csv']);"
        "held = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize();"
        "resource.setrlimit(resource.RLIMIT_AS, (held + 40_000_000,) * 2);"
        "sys.exit(main(['clean', 'long.csv']))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert line.startswith("steam-cleaner: long.csv: ran out of memory")


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("flight.csv", None),
        ("flight.csv -o a.geojson", None),
        ("flight.csv --report", ".[report]"),
        ("a.ulg", ".[logs]"),
    ],
)
def test_with_no_extras_plain_csv_works_and_the_rest_says_what_to_install(words, advice):
    Path("a.ulg").write_bytes(b"ULog\x01\x12\x35\x01")
    absent = ["gpxpy", "pandas", "plotly", "pymavlink", "pynmea2", "pyulog", "rclpy", "rosbags"]
    absent += ["mcap", "pyubx2"]
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({absent}));"
        "from steam_cleaner.cli.main import main; sys.exit(main())"
    )
    words = [sys.executable, "-c", script, "clean", *words.split()]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == bool(advice)
    assert done.stderr.endswith(f'pip install "{advice}"\n') if advice else not done.stderr


def test_a_terminal_gets_a_progress_bar():
    write_log("other.csv")
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    subprocess.run([*COMMAND, "flight.csv", "other.csv"], stderr=theirs, check=True)
    os.write(theirs, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"1/2" in shown


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="workers are no longer forked")
def test_a_log_that_kills_its_worker_fails_alone():
    for name in ("fatal.csv", "other.csv"):
        write_log(name)
    script = (
        "import os, sys; from steam_cleaner.cli import batch, main; read = batch.read_log;"
        "batch.read_log = lambda log, how: os._exit(9) if 'fatal' in log.name else read(log, how);"
        "sys.exit(main.main(['clean', '.']))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )
    assert done.returncode == 1
    assert done.stderr.startswith("steam-cleaner: fatal.csv: its process was killed")
    assert "Cleaned 2 of 3 logs" in done.stdout
