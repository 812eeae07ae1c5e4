"""How soon the command line answers."""

import sys
import tempfile
from pathlib import Path

from commands import STEAM_CLEANER, clean, faulty_flights, log_makers, run

SMALL_LOG_FIXES = 1000
REPEATS = 7


def main():
    bare_s = run(sys.executable, "-c", "pass", repeats=REPEATS).seconds
    print(f"Python alone: {bare_s:.3f} s")
    with tempfile.TemporaryDirectory() as folder:
        log = log_makers.csv(Path(folder, "flight.csv"), faulty_flights(SMALL_LOG_FIXES))
        rows = [
            ("--help", run(*STEAM_CLEANER, "--help", repeats=REPEATS), 0.2),
            ("clean --help", run(*STEAM_CLEANER, "clean", "--help", repeats=REPEATS), 0.2),
            (f"clean, {SMALL_LOG_FIXES} fixes", clean(log, repeats=REPEATS), 0.7),
        ]
    for name, cost, target_s in rows:
        print(f"{name}: {cost.seconds:.3f} s, {cost.seconds / target_s:.2f} of {target_s} s")


if __name__ == "__main__":
    main()
