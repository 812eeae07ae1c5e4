"""Cleans logs: one from reading to writing, and many on all cores."""

import gc
import os
import signal
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType

from steam_cleaner.cli.destinations import Job
from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.errors import InputError
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.extras import needs
from steam_cleaner.logs import ReadOptions, read_log
from steam_cleaner.logs.atomic import writing
from steam_cleaner.report.episodes import outcome_of

NOTICES = {
    "stamps_unusable": "Some stamps are unusable, so record times or the stated rate were used.",
    "clock_jump": "Some stamps leap ahead or back, and do not fit the motion.",
    "late": "Some fixes are stamped earlier than the one before.",
    "mixed_sources": "The fixes have several frame ids, and were taken as different receivers.",
}


@dataclass(frozen=True)
class Settings:
    parameters: Parameters
    read_options: ReadOptions

    def check(self, jobs: Sequence[Job]) -> None:
        """Refuse a bad model or a missing extra once, and before any work is done."""
        Cleaner(self.parameters)
        for job in jobs[:1]:
            _writer(job.format)
            if job.report:
                _reporter()


@dataclass
class Outcome:
    job: Job
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    error: str = ""


def _writer(output_format: str) -> ModuleType:
    module = {"csv": "tables.writer", "gpx": "maps.gpx_writer"}.get(output_format, "bags.writer")
    with needs("logs", f"--format {output_format}"):
        return import_module(f"steam_cleaner.logs.{module}")


def _reporter() -> ModuleType:
    with needs("report", "--report"):
        return import_module("steam_cleaner.report.flight")


def clean_one(job: Job, settings: Settings) -> Outcome:
    """Clean one log. Whatever goes wrong is returned, so that other logs are still cleaned."""
    gc.disable()  # It would walk a million fixes again and again, and they hold no cycles.
    try:
        return _clean(job, settings)
    except InputError as error:
        return Outcome(job, error=" ".join(str(error).split()))
    except Exception as error:
        return Outcome(job, error=f"{job.log}: could not be cleaned: {error!r}")
    finally:
        gc.enable()


def _clean(job: Job, settings: Settings) -> Outcome:
    log = read_log(job.log, settings.read_options)
    cleaner = Cleaner(settings.parameters)
    results = list(map(cleaner.update, log.fixes))
    notes = log.notes + [text for name, text in NOTICES.items() if cleaner.notices[name]]
    with writing(job.output) as draft:
        notes += _writer(job.format).write(draft, log, results)
        if job.report:
            title = job.log.resolve().name
            _reporter().write_report(job.report, log.fixes, results, title, notes, log.truth)
    counts: Counter[str] = Counter(filter(None, map(outcome_of, results)))
    counts["fixes"] = len(results)
    return Outcome(job, counts, notes)


def clean_all(
    jobs: Sequence[Job], settings: Settings, workers: int | None, earlier: Iterable[Outcome] = ()
) -> Iterator[Outcome]:
    """Yield the `earlier` outcomes, and then each job's as it ends, under a progress bar."""
    yield from earlier
    if len(jobs) <= 1:
        yield from (clean_one(job, settings) for job in jobs)
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its thread would be unsafe to fork.
    with tqdm(total=len(jobs), unit="log", disable=None, leave=False) as bar:
        for outcome in _in_parallel(jobs, settings, min(workers or _cores(), len(jobs))):
            bar.clear()
            yield outcome
            bar.update()
            bar.refresh()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_parallel(jobs: Sequence[Job], settings: Settings, workers: int) -> Iterator[Outcome]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    pool = ProcessPoolExecutor(
        workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    unfinished = []
    try:
        futures = {pool.submit(_clean_in_worker, job, settings): job for job in jobs}
        for future in as_completed(futures):
            try:
                yield future.result()
            except BrokenExecutor:
                unfinished.append(futures[future])
    finally:
        pool.shutdown(cancel_futures=True)
    # A worker that dies takes the pool with it. Alone, only the log that killed it fails.
    for job in unfinished:
        if len(jobs) > 1:
            yield from _in_parallel([job], settings, 1)
        else:
            yield Outcome(
                job, error=f"{job.log}: its process was killed, perhaps for lack of memory"
            )


_interrupted = False


def _clean_in_worker(job: Job, settings: Settings) -> Outcome:
    """Let Ctrl-C end a job, and those queued behind it, but never an idle worker."""
    global _interrupted
    try:
        if not _interrupted:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            return clean_one(job, settings)
    except KeyboardInterrupt:
        _interrupted = True
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return Outcome(job, error=f"{job.log}: interrupted")
