"""Whole `evaluate` and `explain` commands, on a usual log and on one ten times as long."""

import tempfile
from pathlib import Path

from commands import STEAM_CLEANER, faulty_flights, log_makers, run

SIZES = (3_000, 30_000)
"""The first is ten minutes at 5 Hz."""


def main():
    with tempfile.TemporaryDirectory() as folder:
        logs = [log_makers.csv(Path(folder, f"{size}.csv"), faulty_flights(size)) for size in SIZES]
        explain = ("explain", "--overwrite", "--output", folder)
        for words in (("evaluate",), explain):
            cost = run(*STEAM_CLEANER, *words)
            print(
                f"{words[0]}, on simulated flights: {cost.seconds:.1f} s, {cost.peak_mib:.0f} MiB"
            )
        commands = {
            "evaluate": ("evaluate",),
            "evaluate --all --runs 2": ("evaluate", "--all", "--runs", "2"),
            "explain": explain,
        }
        for name, words in commands.items():
            usual, long = (run(*STEAM_CLEANER, *words, log) for log in logs)
            print(
                f"{name}, on {SIZES[0]:,} and {SIZES[1]:,} fixes: {usual.seconds:.1f} and "
                f"{long.seconds:.1f} s, {long.peak_mib:.0f} MiB, "
                f"{long.seconds / usual.seconds:.1f} times as long (10 is linear)"
            )


if __name__ == "__main__":
    main()
