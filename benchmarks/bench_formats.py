"""Reading each log format, and the `clean` command less its cleaning, beside the library alone.

All are whole processes, in processor time. The library's only collects time and position.
"""

import gc
import sys
import tempfile
import time
from math import isfinite
from pathlib import Path

from commands import clean, faulty_flights, log_makers, run

from steam_cleaner import Cleaner
from steam_cleaner.logs import read_log

FIXES = 18_000
"""An hour at 5 Hz."""
log_makers.OTHERS_PER_FIX = 40
"""An autopilot's log also holds a sensor at 200 Hz. Real ones hold many."""
REPEATS = 3

READ = """
import gc
gc.disable()
from steam_cleaner.logs import read_log
read_log(path)
"""
BAG = """
from pathlib import Path
from rosbags.highlevel import AnyReader
with AnyReader([Path(path)]) as bag:
    wanted = [item for item in bag.connections if item.topic == "/fix"]
    messages = (bag.deserialize(data, item.msgtype) for item, _, data in bag.messages(wanted))
    rows = [(m.header.stamp.sec, m.latitude, m.longitude, m.altitude) for m in messages]
"""
MAVLINK = """
from pymavlink import mavutil
log, rows = mavutil.mavlink_connection(path), []
while message := log.recv_match(type=["GPS", "GPA", "GPS_RAW_INT"]):
    rows.append(message.to_dict())
"""
PEERS = {
    "flight.csv": ("pandas", "import pandas; pandas.read_csv(path)"),
    "flight.gpx": ("gpxpy", "import gpxpy; gpxpy.parse(open(path))"),
    "flight.nmea": (
        "pynmea2",
        "import pynmea2\n"
        "rows = [(m.timestamp, m.latitude, m.longitude, m.altitude)"
        " for m in map(pynmea2.parse, open(path)) if m.sentence_type == 'GGA']",
    ),
    "flight.ubx": (
        "pyubx2",
        "import pyubx2\n"
        "reader = pyubx2.UBXReader(open(path, 'rb'), msgfilter=0x0107)\n"
        "rows = [(m.iTOW, m.lat, m.lon, m.hMSL) for _, m in reader if hasattr(m, 'hMSL')]",
    ),
    "flight.pos": (
        "pandas",
        r"import pandas; pandas.read_csv(path, sep=r'\s+', comment='%', header=None)",
    ),
    "flight.ulg": ("pyulog", "import pyulog; pyulog.ULog(path, ['vehicle_gps_position'])"),
    "flight.bin": ("pymavlink", MAVLINK),
    "flight.log": ("pymavlink", MAVLINK),
    "flight.tlog": ("pymavlink", MAVLINK),
    "flight.bag": ("rosbags", BAG),
    "flight.db3": ("rosbags", BAG),
    "flight.mcap": ("rosbags", BAG),
}


def storable(fix):
    """Whether every format can hold this fix."""
    return isfinite(fix.alt) and abs(fix.lat) <= 90 and abs(fix.lon) <= 180


def script_seconds(script, log):
    return run(sys.executable, "-c", f"path = {str(log)!r}\n{script}", repeats=REPEATS).cpu_seconds


def cleaning_seconds(log):
    contents, times = read_log(log), []
    gc.disable()  # As in the command
    for _ in range(REPEATS):
        began = time.process_time()
        list(Cleaner().run(contents.inputs()))
        times.append(time.process_time() - began)
    gc.enable()
    return min(times)


def main(names):
    fixes = [fix._replace(eph=1.5, epv=2.5) for fix in faulty_flights(FIXES) if storable(fix)]
    print(f"{len(fixes):,} fixes. Target: at most 1.2 times the library's reading.")
    for name in names:
        library, script = PEERS[name]
        with tempfile.TemporaryDirectory() as folder:
            log = log_makers.MAKERS[name](Path(folder, name), fixes)
            peer_s, read_s = (script_seconds(text, log) for text in (script, READ))
            rest_s = clean(log, repeats=REPEATS).cpu_seconds - cleaning_seconds(log)
        print(
            f"{log.suffix:<6} {library} {peer_s:.2f} s; reading {read_s:.2f} s: "
            f"{read_s / peer_s:.2f}; all but the cleaning {rest_s:.2f} s: {rest_s / peer_s:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:] or PEERS)
