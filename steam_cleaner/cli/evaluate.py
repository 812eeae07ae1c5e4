"""`steam-cleaner evaluate`: measures the cleaner against the baselines."""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

from steam_cleaner import __version__
from steam_cleaner.cli import options
from steam_cleaner.cli.flights import add_logs_argument, check_range, read_flights
from steam_cleaner.core.errors import InputError

if TYPE_CHECKING:
    from steam_cleaner.evaluation.flights import Flight

SIMULATED_FLIGHTS = 24
MOST_FIXES = 12_000
"""So that the default takes under a minute."""
USUAL_RUNS = (2, 10)
"""A short log gets more draws of faults, so that it meets every kind."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_logs_argument(parser)
    parser.add_argument("--json", action="store_true", help="Print JSON in place of the table.")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="Draws other flights and faults."
    )
    parser.add_argument(
        "--runs",
        type=int,
        metavar="N",
        help="How often each flight is given each group of faults. Default: 2 to 10, by length.",
    )
    parser.add_argument(
        "--flights",
        type=int,
        metavar="N",
        help=f"Flights to simulate, if no log is named. Default: {SIMULATED_FLIGHTS}.",
    )
    parser.add_argument(
        "--all",
        action="store_true",
        help=f"Use all of each log. Default: an even sample of about {MOST_FIXES:,} fixes in all.",
    )
    parser.add_argument(
        "--ignore-truth", action="store_true", help="Add faults even to a log with true_* columns."
    )
    options.add_parameter_options(parser, ("model", "max_repair_duration", "max_blind_duration"))
    options.add_read_options(parser)


def run(args: argparse.Namespace) -> int:
    from steam_cleaner.core.cleaner import Cleaner
    from steam_cleaner.evaluation.comparison import compare
    from steam_cleaner.evaluation.methods import aided_methods, all_methods
    from steam_cleaner.evaluation.table import format_table

    check_range(args, "seed", 0, 2**32 - 1)
    check_range(args, "runs", 1, 100)
    check_range(args, "flights", 1, 2000)
    # Every baseline coasts through dropouts, so the cleaner does too.
    cleaner = Cleaner(replace(options.parameters_from(args), bridge_dropouts=True))
    flights, complete = _flights(args)
    fewest, most = USUAL_RUNS
    runs = args.runs or max(fewest, min(MOST_FIXES // sum(f.used for f in flights), most))

    def progress(done: int) -> None:
        if sys.stderr.isatty():
            text = f"Flight {done + 1} of {len(flights)}" if done < len(flights) else ""
            print(f"\r{text:30}\r", end="", file=sys.stderr, flush=True)

    comparison = compare(flights, all_methods(cleaner), args.seed, runs, progress)
    aided = None
    if with_aids := [flight for flight in flights if flight.heard]:
        aided = compare(with_aids, aided_methods(cleaner), args.seed, progress=progress, aided=True)
    progress(len(flights))
    if args.json:
        about = {"version": __version__, "model": cleaner.model.name, "seed": args.seed}
        figures = {**comparison.to_json(), "aided": aided.to_json() if aided else None}
        print(json.dumps({**about, "runs": runs, **figures}, indent=1))
    else:
        print(f"Model {cleaner.model.name}, seed {args.seed}.")
        print(f"{_summary(flights, args, runs)}\n\n{format_table(comparison, aided)}")
    return 0 if complete else 1


def _flights(args: argparse.Namespace) -> tuple[list[Flight], bool]:
    from steam_cleaner.evaluation.flights import limit, simulated_flights

    if not args.logs:
        return simulated_flights(args.flights or SIMULATED_FLIGHTS, args.seed), True
    if args.flights:
        raise InputError("--flights counts simulated flights, so it cannot go with a log")
    flights, complete = read_flights(args, use_truth=not args.ignore_truth)
    if not args.all:
        limit(flights, MOST_FIXES)
    return flights, complete


def _summary(flights: list[Flight], args: argparse.Namespace, runs: int) -> str:
    from steam_cleaner.evaluation.flights import TO_SAVE_TIME, describe_set_aside

    source = ("log" if args.logs else "simulated flight") + "s" * (len(flights) > 1)
    text = f"{sum(flight.used for flight in flights):,} fixes from {len(flights)} {source}."
    if any(flight.truth is None for flight in flights):
        text += f" Runs with each group of faults: {runs}."
    if set_aside := sum((Counter(flight.set_aside) for flight in flights), Counter[str]()):
        text += f"\nFixes set aside: {describe_set_aside(set_aside)}."
        text += " Give --all to use more." * (TO_SAVE_TIME in set_aside)
    return text
