"""The whole `clean` command on each log format, less the cleaning, beside the library alone.

Both sides are whole processes. The library's only collects time and position, and writes nothing.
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


def cleaning_seconds(log):
    contents, times = read_log(log), []
    gc.disable()  # As in the command
    for _ in range(REPEATS):
        began = time.perf_counter()
        list(Cleaner().run(contents.inputs()))
        times.append(time.perf_counter() - began)
    gc.enable()
    return min(times)


def main(names):
    fixes = [fix._replace(eph=1.5, epv=2.5) for fix in faulty_flights(FIXES) if storable(fix)]
    print(f"{len(fixes):,} fixes. Target: the rest takes at most 1.2 times the library's reading.")
    for name in names:
        library, script = PEERS[name]
        with tempfile.TemporaryDirectory() as folder:
            log = log_makers.MAKERS[name](Path(folder, name), fixes)
            peer = run(sys.executable, "-c", f"path = {str(log)!r}\n{script}", repeats=REPEATS)
            whole_s, cleaning_s = clean(log, repeats=REPEATS).seconds, cleaning_seconds(log)
        print(
            f"{log.suffix:<6} whole {whole_s:.2f} s, cleaning {cleaning_s:.2f} s, "
            f"{library} {peer.seconds:.2f} s: {(whole_s - cleaning_s) / peer.seconds:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:] or PEERS)
