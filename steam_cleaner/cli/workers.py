"""Cleans many logs, on all cores."""

import gc
import os
import signal
from collections.abc import Generator, Sequence
from contextlib import closing, suppress

from steam_cleaner.cli.batch import Outcome, Settings, clean_one
from steam_cleaner.cli.destinations import Job
from steam_cleaner.cli.signals import STOPPING, Stopped, hold_signals, stopping_on_signals
from steam_cleaner.logs.atomic import discard_drafts


def clean_all(
    jobs: Sequence[Job], settings: Settings, workers: int | None
) -> Generator[Outcome, None, None]:
    """Yield each job's outcome as it ends, under a progress bar."""
    if len(jobs) <= 1:
        yield from (clean_one(job, settings) for job in jobs)
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its thread would be unsafe to fork.
    outcomes = _in_parallel(jobs, settings, min(workers or _cores(), len(jobs)))
    with tqdm(total=len(jobs), unit="log", disable=None, leave=False) as bar, closing(outcomes):
        for outcome in outcomes:
            bar.clear()
            yield outcome
            bar.update()
            bar.refresh()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_parallel(
    jobs: Sequence[Job], settings: Settings, workers: int
) -> Generator[Outcome, None, None]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import active_children

    others, unfinished = set(active_children()), list(jobs)
    pool = ProcessPoolExecutor(workers, initializer=_leave_signals_to_the_parent)
    try:
        hold_signals(True)  # A new worker has the parent's handlers, until it sets its own.
        try:
            futures = [pool.submit(_clean_in_worker, job, settings) for job in jobs]
        finally:
            hold_signals(False)
        for future in as_completed(futures):
            if not isinstance(future.exception(), BrokenExecutor):
                unfinished.remove(future.result().job)
                yield future.result()
    finally:
        for worker in set(active_children()) - others if unfinished else ():
            worker.terminate()
        pool.shutdown()
        for job in unfinished:
            for path in filter(None, (job.output, job.report)):
                discard_drafts(path)
    # A worker that dies takes the pool with it. Alone, only the log that killed it fails.
    for job in unfinished:
        if len(jobs) > 1:
            yield from _in_parallel([job], settings, 1)
        else:
            yield Outcome(
                job, error=f"{job.log}: its process was killed, perhaps for lack of memory"
            )


def _leave_signals_to_the_parent() -> None:
    """Ctrl-C reaches every process. The parent then stops its workers, with SIGTERM."""
    for number in STOPPING:
        signal.signal(number, signal.SIG_DFL if number == signal.SIGTERM else signal.SIG_IGN)
    hold_signals(False)


def _clean_in_worker(job: Job, settings: Settings) -> Outcome:
    with suppress(Stopped), stopping_on_signals():
        return clean_one(job, settings)
    gc.collect()  # A reader that was left half way may still hold a temporary file.
    os._exit(1)  # Returning would start the next job.
