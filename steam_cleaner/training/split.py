"""Divides users' logs into training, validation and test flights that share no fix."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from steam_cleaner.core.errors import InputError
from steam_cleaner.core.fix import Fix
from steam_cleaner.evaluation.screening import SHORTEST_STRETCH_FIXES

Flights = list[list[Fix]]

_HELD_OUT_SHARE = 0.2  # for validation, and as much again for the test


class Split(NamedTuple):
    training: Flights
    validation: Flights
    test: Flights
    sources: dict[str, list[str]]
    """Which logs, or parts of one, each set holds."""
    note: str = ""


def split_logs(logs: Mapping[str, Flights], seed: int) -> Split:
    """Split by whole logs, given each one's sound stretches. Too few logs are cut by time."""
    names = [str(name) for name in np.random.default_rng(seed).permutation(sorted(logs))]
    if len(names) >= 3:
        held = max(1, round(len(names) * _HELD_OUT_SHARE))
        sources = {
            "training": sorted(names[2 * held :]),
            "validation": sorted(names[held : 2 * held]),
            "test": sorted(names[:held]),
        }
        training, validation, test = (
            [stretch for name in part for stretch in logs[name]] for part in sources.values()
        )
        return Split(training, validation, test, sources)

    names.sort(key=lambda name: -sum(map(len, logs[name])))
    name = names[0]
    if len(names) == 2:
        training, validation = _cut(name, logs[name], (0, 0.75, 1))
        test, parts = logs[names[1]], (f"{name}, first 75%", f"{name}, last 25%", names[1])
        note = "With two logs, the longer is split by time into training and validation."
    else:
        training, validation, test = _cut(name, logs[name], (0, 0.6, 0.8, 1))
        parts = (f"{name}, first 60%", f"{name}, next 20%", f"{name}, last 20%")
        note = (
            "A single log is split by time. Its parts share a day and a receiver, so the test "
            "flatters the new model: give three logs or more if you can."
        )
    sources = {key: [part] for key, part in zip(Split._fields, parts, strict=False)}
    return Split(training, validation, test, sources, note)


def _cut(name: str, stretches: Flights, shares: Sequence[float]) -> list[Flights]:
    starts = np.cumsum([0, *map(len, stretches)]).tolist()
    edges = [round(share * starts[-1]) for share in shares]
    parts = []
    for low, high in pairwise(edges):
        pieces = (
            stretch[max(low - start, 0) : max(high - start, 0)]
            for stretch, start in zip(stretches, starts, strict=False)
        )
        parts.append([piece for piece in pieces if len(piece) >= SHORTEST_STRETCH_FIXES])
    if not all(parts):
        raise InputError(f"{name} has only {starts[-1]} sound fixes, too few to split by time")
    return parts
