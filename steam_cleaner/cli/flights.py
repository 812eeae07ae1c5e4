"""Reads the flights that `evaluate` and `explain` work on."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from steam_cleaner.cli import options
from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import find_logs, read_log

if TYPE_CHECKING:
    from steam_cleaner.evaluation.flights import Flight


def add_logs_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logs",
        nargs="*",
        metavar="LOG",
        help="Any log that `clean` reads, or a folder of them. Default: simulated flights.",
    )


def check_range(args: argparse.Namespace, name: str, low: int, high: int) -> None:
    value = getattr(args, name)
    if value is not None and not low <= value <= high:
        raise InputError(f"--{name} must be from {low} to {high}, not {value}")


def read_flights(args: argparse.Namespace, use_truth: bool) -> tuple[list[Flight], bool]:
    """Return the usable logs, and whether all were. Each of the rest is named with its cause."""
    from steam_cleaner.evaluation.flights import logged_flight

    paths, read_options = find_logs(args.logs), options.read_options_from(args)
    flights = []
    for path in paths:
        try:
            log = read_log(path, read_options)
            for note in log.notes:
                print(f"{path}: {note}", file=sys.stderr)
            flights.append(logged_flight(log, use_truth))
        except InputError as error:
            if len(paths) == 1:
                raise
            print(f"steam-cleaner: {error}", file=sys.stderr)
            continue
        if use_truth and log.truth is not None and flights[-1].truth is None:
            print(f"{path}: Its true_* columns hold too few positions to use.", file=sys.stderr)
    if not flights:
        raise InputError(f"none of the {len(paths)} logs can be used")
    return flights, len(flights) == len(paths)
