"""Flies many flights on all cores, and gathers the samples that they give."""

import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from steam_cleaner.core.fix import Fix
from steam_cleaner.training.flights import Seed, make_pair
from steam_cleaner.training.recording import Samples
from steam_cleaner.training.split import Flights

Recorder = Callable[..., Samples]
"""Takes a `pair` and an `rng`."""

_FLIGHTS_PER_TASK = 25
_LONGEST_PIECE = 900  # fixes of a log flown at once, about as many as in a simulated flight


class Supply:
    """The same seed gives the same samples, on any number of cores."""

    def __init__(self, pool: ProcessPoolExecutor) -> None:
        self._pool = pool

    def samples(
        self,
        recorder: Recorder,
        count: int,
        logs: Flights,
        log_share: float,
        seed: Seed,
        label: str,
    ) -> Samples:
        """Record `count` flights, of which `log_share` are pieces of `logs` with new faults."""
        rng = np.random.default_rng(seed)
        from_logs = round(count * log_share) if logs else 0
        flights = [
            ((*seed, index + 1), _piece(logs, rng) if index < from_logs else None)
            for index in range(count)
        ]
        tasks = [flights[at : at + _FLIGHTS_PER_TASK] for at in range(0, count, _FLIGHTS_PER_TASK)]
        parts = []
        with tqdm(desc=label, total=count, unit=" flights", leave=False, disable=None) as bar:
            for task, part in zip(
                tasks, self._pool.map(partial(_fly, recorder), tasks), strict=True
            ):
                parts.append(part)
                bar.update(len(task))
        return Samples.join(parts)


@contextmanager
def open_supply() -> Iterator[Supply]:
    pool = ProcessPoolExecutor(
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None,
        get_context("spawn"),  # TensorFlow does not survive a fork
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        yield Supply(pool)
    finally:
        pool.shutdown(cancel_futures=True)


def _piece(logs: Flights, rng: Generator) -> list[Fix]:
    lengths = np.array([len(log) for log in logs])
    log = logs[rng.choice(len(logs), p=lengths / lengths.sum())]
    start = rng.integers(max(len(log) - _LONGEST_PIECE, 0) + 1)
    return log[start : start + _LONGEST_PIECE]


def _fly(recorder: Recorder, flights: list[tuple[Seed, list[Fix] | None]]) -> Samples:
    return Samples.join(
        [
            recorder(pair=make_pair(seed, log), rng=np.random.default_rng((*seed, 1)))
            for seed, log in flights
        ]
    )
