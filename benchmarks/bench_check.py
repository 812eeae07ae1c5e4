"""`check` on a folder of 100 ULogs, beside pyulog only reading them. Both are whole processes.

Name ULogs to have the folder filled with copies of those, and not with simulated ones.
"""

import shutil
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import numpy as np
from commands import RATE_HZ, SORTIE_S, STEAM_CLEANER, log_makers, run

from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.simulation.flight import simulate

LOGS = 100
FLIGHTS = 5
log_makers.OTHERS_PER_FIX = 120
"""Beside its fixes, PX4 logs some hundreds of other messages a second."""
PEER = "import pathlib, pyulog\nfor log in pathlib.Path({!r}).iterdir(): pyulog.ULog(str(log))"


def simulated(folder):
    for seed in range(FLIGHTS):
        rng = np.random.default_rng(seed)
        fixes = [
            fix._replace(time=log_makers.START_UTC_S + fix.time, eph=1.5, epv=2.5)
            for fix in simulate(rng, SORTIE_S / 2, "multirotor", RATE_HZ, tidy=True)
        ]
        yield log_makers.ulog(Path(folder, f"{seed}.ulg"), fixes, aided=True, **velocity_of(fixes))


def velocity_of(fixes):
    """The fields of the receiver's velocity, each as a function of the fix."""
    time, lat, lon, alt = np.array([fix[:4] for fix in fixes]).T
    level = np.gradient(to_metres(lat, lon, lat[0], lon[0]), time)
    columns = {
        "vel_e_m_s": level.real,
        "vel_n_m_s": level.imag,
        "vel_d_m_s": -np.gradient(alt, time),
    }
    return {name: dict(zip(fixes, values, strict=True)).get for name, values in columns.items()}


def main(names):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "logs")
        folder.mkdir()
        for number, log in zip(range(LOGS), cycle(names or simulated(scratch))):
            shutil.copyfile(log, folder / f"{number}.ulg")
        megabytes = sum(log.stat().st_size for log in folder.iterdir()) / 1e6
        peer_s = run(sys.executable, "-c", PEER.format(str(folder))).seconds
        print(f"{LOGS} ULogs, {megabytes:.0f} MB. pyulog: {peer_s:.1f} s. Target: 1.5 times that.")
        for name, options in {"one core": ["--jobs", "1"], "all cores": []}.items():
            seconds = run(*STEAM_CLEANER, "check", folder, *options).seconds
            print(f"check, on {name}: {seconds:.1f} s, {seconds / peer_s:.2f} times", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
