"""Cleans or checks one log, from reading it to writing its output."""

import gc
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

from steam_cleaner.cli.destinations import Job
from steam_cleaner.cli.reports import pages
from steam_cleaner.core.aids.samples import Aid
from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.errors import InputError
from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.extras import needs
from steam_cleaner.health import Flight, Health, assess, kinds, watch_aids
from steam_cleaner.health.events import Event, find_events
from steam_cleaner.health.flight import AidTrace
from steam_cleaner.logs import Log, ReadOptions, read_log
from steam_cleaner.logs.atomic import writing
from steam_cleaner.logs.clocks import spell
from steam_cleaner.smoothing import run_with_hindsight

NOTICES = {
    "stamps_unusable": "have unusable stamps, so record times or the stated rate were used",
    "clock_jump": "have stamps that leap ahead or back, and do not fit the motion",
    "late": "are stamped earlier than the one before",
    "mixed_sources": "have another frame id, and were taken as from another receiver",
}
WRITERS = {
    "csv": "tables.writer",
    **{name: f"maps.{name}_writer" for name in ("gpx", "geojson", "kml")},
}
"""The other formats are bags."""
WITH_EPISODES = ("geojson", "kml")
OUT_OF_MEMORY = "ran out of memory. Split the log, or clean fewer at once with --jobs"


@dataclass(frozen=True)
class Settings:
    parameters: Parameters
    read_options: ReadOptions
    map_tiles: str = field(default="", kw_only=True)
    index: Path | None = field(default=None, kw_only=True)
    """The page that the reports link back to."""
    hindsight: bool = field(default=False, kw_only=True)

    def check(self, jobs: Sequence[Job]) -> None:
        """Refuse a bad model or a missing extra once, and before any work is done."""
        Cleaner(self.parameters)
        for job in jobs[:1]:
            if job.format:
                _writer(job.format)
            if job.report:
                pages("flight.tiles").MapTiles.of(self.map_tiles)


@dataclass
class Outcome:
    job: Job
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    error: str = ""
    health: Health | None = None


def _writer(output_format: str) -> ModuleType:
    module = WRITERS.get(output_format, "bags.writer")
    with needs("logs", f"--format {output_format}"):
        return import_module(f"steam_cleaner.logs.{module}")


def clean_one(job: Job, settings: Settings) -> Outcome:
    """Clean one log. Whatever goes wrong is returned, so that other logs are still cleaned."""
    gc.disable()  # It would walk a million fixes again and again, and they hold no cycles.
    try:
        return _clean(job, settings)
    except InputError as error:
        return Outcome(job, error=" ".join(str(error).split()))
    except MemoryError:
        pass  # Its traceback holds on to the log, so nothing more is asked for in here.
    except Exception as error:
        return Outcome(job, error=f"{job.log}: could not be cleaned: {error!r}")
    finally:
        gc.enable()
    return Outcome(job, error=f"{job.log}: {OUT_OF_MEMORY}")


def _clean(job: Job, settings: Settings) -> Outcome:
    log = read_log(job.log, settings.read_options)
    aids: dict[str, AidTrace] | None = {} if job.report or not job.format else None
    results, notes = _run(Cleaner(settings.parameters), log, aids, settings.hindsight)
    outcome = Outcome(job, notes=notes)
    if not job.format:
        outcome.health = _diagnose(outcome, settings, log, results, aids)
        return outcome
    extras = [_episodes(log, results)] if job.format in WITH_EPISODES else []
    with writing(job.output) as draft:
        notes += _writer(job.format).write(draft, log, results, *extras)
        if job.report:
            outcome.health = _diagnose(outcome, settings, log, results, aids)
    noted = [result for result in results if result.reason]
    outcome.counts.update(result.proposed for result in noted)
    outcome.counts.update(
        fixes=len(results),
        degraded=sum(result.reason == "degraded" for result in noted),
        reanchored=sum(result.proposed == "passed" and result.moved > 0 for result in noted),
    )
    return outcome


def _episodes(log: Log, results: list[Result]) -> list[Event]:
    """The events that the cleaner gave a reason for."""
    events = find_events(Flight(log, results))
    return [event for event in events if event.kind != kinds.GAP and results[event.first].reason]


def _diagnose(
    outcome: Outcome,
    settings: Settings,
    log: Log,
    results: list[Result],
    aids: dict[str, AidTrace] | None,
) -> Health:
    """Judge the log's health, and write its report if there is to be one."""
    job, parameters, unmonitored = outcome.job, settings.parameters, results
    if parameters.monitor_only:
        acting = Cleaner(replace(parameters, monitor_only=False))
        unmonitored, _ = _run(acting, log, None, settings.hindsight)
    if not job.report:
        return assess(Flight(log, unmonitored, aids))
    health: Health = pages("flight").write_report(
        *(job.report, log.fixes, results, job.log.resolve().name, outcome.notes, log.truth),
        log=log,
        aids=aids,
        unmonitored=unmonitored,
        hindsight=settings.hindsight,
        map_tiles=settings.map_tiles,
        index=pages("index").link_to(settings.index, job.report) if settings.index else "",
    )
    return health


def _run(
    cleaner: Cleaner, log: Log, aids: dict[str, AidTrace] | None, hindsight: bool
) -> tuple[list[Result], list[str]]:
    """Return the results, and notes on the log, its stamps and its aids."""
    first_at: dict[str, int] = {}
    inputs = log.inputs() if aids is None else watch_aids(cleaner, log, aids)
    inputs = _watch_notices(cleaner, inputs, first_at)
    results = run_with_hindsight(cleaner, inputs) if hindsight else list(cleaner.run(inputs))
    notes = log.notes + _aid_notes(cleaner, log)
    for name in [name for name in NOTICES if name in first_at]:
        at = first_at[name]
        notes.append(
            f"{cleaner.notices[name]:,} fixes {NOTICES[name]}. "
            f"The first is fix {at + 1:,}, at {spell(log.fixes[at].time)}."
        )
    return results, notes


def _watch_notices(
    cleaner: Cleaner, inputs: Iterable[Fix | Aid], first_at: dict[str, int]
) -> Iterator[Fix | Aid]:
    """Yield the inputs for `cleaner`, and note in `first_at` which fix first raises each notice."""
    row = noticed = 0
    for item in inputs:
        yield item
        if type(item) is Fix:
            if noticed != (noticed := sum(cleaner.notices.values())):
                for name in +cleaner.notices:
                    first_at.setdefault(name, row)
            row += 1


def _aid_notes(cleaner: Cleaner, log: Log) -> list[str]:
    if not log.aids:
        return []
    used = "; ".join(f"{aid.name} from {aid.source}" for aid in log.aids)
    return [f"Aids used: {used}."] + [
        f"By the end, the {report.name} was {report.state}: {report.cause}."
        for report in cleaner.aid_reports()
        if report.state == "distrusted" and report.cause
    ]
