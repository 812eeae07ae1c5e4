"""The flights to evaluate on: simulated ones, or as much of the user's logs as time allows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from math import ceil

import numpy as np
from numpy.random import Generator

from steam_cleaner.core.aids.samples import Barometer, Velocity
from steam_cleaner.core.errors import InputError
from steam_cleaner.core.fix import Fix
from steam_cleaner.evaluation.columns import Columns, is_place
from steam_cleaner.evaluation.disputes import disputed, heard_in
from steam_cleaner.evaluation.screening import (
    SHORTEST_STRETCH_FIXES,
    SHORTEST_STRETCH_S,
    sound_stretches,
)
from steam_cleaner.evaluation.trials import Batch, aided_trials, damaged_trials, recorded_trial
from steam_cleaner.logs.log import Log
from steam_cleaner.simulation.aids import ALL_AIDS, Heard, simulate_aids
from steam_cleaner.simulation.flight import random_rate, simulate

TO_SAVE_TIME = "to save time"

_NOT_TRAINING = 0xE7A1  # in each seed, so that no flight here is one that a model trained on
_SIMULATED_FIXES = 500
_SIMULATED_S = (60.0, 300.0)
_SIMULATED_AIDS = ((Velocity, Barometer), (Velocity,), ALL_AIDS)
_LONGEST_PIECE = 1500
_SMALLEST_SHARE = 200  # fixes of each log, however many logs there are


@dataclass
class Flight:
    name: str
    fixes: Sequence[Fix]
    stretches: list[slice]
    """The parts of `fixes` to use."""
    truth: Columns | None = None
    """A recorded reference. Without one, the stretches are sound and serve as their own."""
    set_aside: dict[str, int] = field(default_factory=dict)
    heard: Heard = ()
    """The aids' samples before each of `fixes`, if it has any."""

    @staticmethod
    def of(name: str, stretches: Sequence[Sequence[Fix]]) -> "Flight":
        edges = accumulate(map(len, stretches), initial=0)
        fixes = [fix for stretch in stretches for fix in stretch]
        return Flight(name, fixes, [slice(*ends) for ends in pairwise(edges)])

    @property
    def used(self) -> int:
        return sum(rows.stop - rows.start for rows in self.stretches)

    def parts(self) -> list[list[Fix]]:
        return [list(self.fixes[rows]) for rows in self.stretches]

    def batches(self, rng: Generator, runs: int) -> list[Batch]:
        """Return trials with no aids."""
        if (truth := self.truth) is None:
            return [damaged_trials(part, rng, runs) for part in self.parts()]
        return [
            [recorded_trial(self.fixes[rows], Columns._make(column[rows] for column in truth))]
            for rows in self.stretches
        ]

    def aided_batches(self, rng: Generator) -> list[Batch]:
        heard = [self.heard[rows] for rows in self.stretches]
        if self.truth is None:
            return [aided_trials(*pair, rng) for pair in zip(self.parts(), heard, strict=True)]
        pairs = zip(self.batches(rng, 0), heard, strict=True)
        return [[trial._replace(heard=samples)] for [trial], samples in pairs]


def simulated_flights(count: int, seed: int = 0) -> list[Flight]:
    """Draw sound flights from the simulator's whole range of vehicles, rates and receivers."""
    flights = []
    for index in range(count):
        rng = np.random.default_rng((_NOT_TRAINING, seed, index))
        rate = random_rate(rng)
        fixes = simulate(rng, float(np.clip(_SIMULATED_FIXES / rate, *_SIMULATED_S)), rate=rate)
        flight = Flight.of(f"simulated {index + 1}", [fixes])
        flight.heard = simulate_aids(fixes, rng, _SIMULATED_AIDS[index % len(_SIMULATED_AIDS)])
        flights.append(flight)
    return flights


def logged_flight(log: Log, use_truth: bool = True) -> Flight:
    """Take a log with its reference if it has one, and otherwise its sound stretches."""
    if use_truth and log.truth is not None:
        lat, lon, alt = log.truth.T
        raw = Columns.of(log.fixes)
        truth = Columns(raw.time, lat, lon, alt, is_place(lat, lon))
        rows = np.flatnonzero(truth.valid & raw.valid).tolist()
        if len(rows) >= SHORTEST_STRETCH_FIXES:
            flight = Flight(str(log.path), log.fixes, [slice(rows[0], rows[-1] + 1)], truth)
            flight.heard = heard_in(log)
            if outside := len(log.fixes) - flight.used:
                flight.set_aside["before or after the reference"] = outside
            return flight

    stretches, set_aside = sound_stretches(log.fixes, disputed=disputed(log))
    if not stretches:
        raise InputError(
            f"{log.path}: holds no sound stretch of {SHORTEST_STRETCH_S:g} s and "
            f"{SHORTEST_STRETCH_FIXES} fixes ({describe_set_aside(set_aside)})"
        )
    flight = replace(Flight.of(str(log.path), stretches), set_aside=set_aside)
    if heard := dict(zip(map(id, log.fixes), heard_in(log), strict=False)):
        flight.heard = [heard[id(fix)] for fix in flight.fixes]
    return flight


def describe_set_aside(set_aside: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in set_aside.items())


def limit(flights: Sequence[Flight], most_fixes: int) -> None:
    """Cut the longest flights down to evenly spread pieces, to about `most_fixes` in all."""
    left = most_fixes
    for done, flight in enumerate(sorted(flights, key=lambda flight: flight.used)):
        share, before = max(left // (len(flights) - done), _SMALLEST_SHARE), flight.used
        if before > share:
            flight.stretches = _sample(flight, share)
        if flight.used < before:
            flight.set_aside[TO_SAVE_TIME] = before - flight.used
        left -= flight.used


def _sample(flight: Flight, share: int) -> list[slice]:
    size = share // ceil(share / _LONGEST_PIECE)
    pieces = []
    for rows in flight.stretches:
        starts = range(rows.start, max(rows.stop - size, rows.start) + 1, size)
        pieces += [slice(start, min(start + size, rows.stop)) for start in starts]
    if flight.truth is not None:
        judged = flight.truth.valid & Columns.of(flight.fixes).valid
        pieces = [rows for rows in pieces if judged[rows].any()] or flight.stretches
    total = sum(rows.stop - rows.start for rows in pieces)
    count = min(max(round(len(pieces) * share / total), 1), len(pieces))
    return [pieces[int((index + 0.5) * len(pieces) / count)] for index in range(count)]
