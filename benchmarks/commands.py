"""What the command line's benchmarks share: flights to clean, and the timing of a whole process."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from steam_cleaner.simulation.faults import add_faults
from steam_cleaner.simulation.flight import simulate

sys.path.insert(0, str(Path(__file__).parents[1] / "test" / "logs"))
import log_makers

STEAM_CLEANER = (sys.executable, "-m", "steam_cleaner.cli.main")
RATE_HZ = 5
SORTIE_S = 600
SEED = 2718


class Cost(NamedTuple):
    seconds: float
    peak_mib: float
    """At least the calling process's own peak, which Linux hands on to a child."""
    cpu_seconds: float


def faulty_flights(count):
    """`count` fixes from one simulated sortie after another, each with faults."""
    rng = np.random.default_rng(SEED)
    fixes, start_s = [], log_makers.START_UTC_S
    while len(fixes) < count:
        sortie = add_faults(simulate(rng, SORTIE_S, rate=RATE_HZ, tidy=True), rng).fixes
        fixes += [fix._replace(time=round(start_s + fix.time, 3)) for fix in sortie]
        start_s += SORTIE_S + 60
    return fixes[:count]


def run(*words, repeats=1):
    """The least of each cost, over several runs of a command."""
    costs = []
    for _ in range(repeats):
        began = time.perf_counter()
        process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, words)
        seconds, cpu_seconds = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
        costs.append(Cost(seconds, usage.ru_maxrss / 1024, cpu_seconds))
    return Cost(*map(min, zip(*costs, strict=True)))


def clean(log, *options, repeats=1):
    output = log.with_name("cleaned")
    return run(*STEAM_CLEANER, "clean", log, "-fo", f"{output}/", *options, repeats=repeats)
