"""`steam-cleaner clean`: repairs the bad fixes in recorded logs."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from steam_cleaner.cli import options, reports
from steam_cleaner.cli.destinations import SUFFIX_OF, Guard, Job, plan
from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import find_logs
from steam_cleaner.logs.formats import stem_of

if TYPE_CHECKING:
    from steam_cleaner.cli.batch import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logs",
        nargs="*",
        metavar="LOG",
        help="A ROS bag, the log of an autopilot or a receiver, GPX or CSV, or a folder of them.",
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="PATH",
        help="A folder, or a file whose suffix sets the format. Default: LOG_clean.csv.",
    )
    parser.add_argument(
        "--format",
        choices=list(SUFFIX_OF),
        help="The format to write. bag is a ROS 2 bag's folder.",
    )
    parser.add_argument(
        "--live",
        action="store_true",
        help="Give what the nodes would publish, with no look-ahead. Default: use hindsight.",
    )
    parser.add_argument(
        "--keep-columns",
        action="store_true",
        help="Carry a CSV file's other columns through to the CSV output.",
    )
    reports.add_options(
        parser,
        "Also write a page on each log, and an index of several. Default: beside the output.",
    )
    parser.add_argument(
        "-f", "--overwrite", "--force", action="store_true", help="Replace output that exists."
    )
    options.add_jobs_option(parser)
    options.add_parameter_options(parser)
    options.add_read_options(parser)


def run(args: argparse.Namespace) -> int:
    from steam_cleaner.cli.batch import Outcome, Settings
    from steam_cleaner.cli.workers import clean_all

    workers = options.jobs_from(args)
    settings = Settings(options.parameters_from(args), options.read_options_from(args))
    jobs = _plan(args)
    if args.keep_columns and jobs[0].format != "csv":
        raise InputError(f"--keep-columns needs CSV output, not {jobs[0].format}")
    index = reports.free_index(jobs, args.overwrite) if jobs[0].report and len(jobs) > 1 else None
    settings = replace(settings, map_tiles=args.map_tiles, index=index, hindsight=not args.live)
    settings.check(jobs)

    guard = Guard([job.log for job in jobs], args.overwrite)
    refused = []
    for job in jobs:
        try:
            for path in filter(None, (job.output, job.report)):
                guard.check(path)
        except InputError as error:
            refused.append(Outcome(job, error=str(error)))
    skipped = {outcome.job for outcome in refused}
    allowed = [job for job in jobs if job not in skipped]

    totals: Counter[str] = Counter()
    failed, done = [], []
    # Closing it stops the workers, if a signal comes while a line is printed.
    with closing(clean_all(allowed, settings, workers)) as outcomes:
        for outcome in chain(refused, outcomes):
            totals += outcome.counts
            done.append(outcome)
            if outcome.error:
                failed.append(str(outcome.job.log))
                print(f"steam-cleaner: {outcome.error}", file=sys.stderr)
            else:
                _announce(outcome, args.monitor_only)
    if len(jobs) > 1:
        tally = _tally(totals, args.monitor_only)
        print(f"Cleaned {len(jobs) - len(failed)} of {len(jobs)} logs: {tally}.")
        if failed:
            print(f"Failed: {', '.join(sorted(failed))}")
    if index and len(failed) < len(jobs):
        reports.write_index(index, done)
        print(f"Wrote {index}, which ranks the flights.")
    return 1 if failed else 0


def _announce(outcome: "Outcome", monitor_only: bool) -> None:
    job = outcome.job
    for note in outcome.notes:
        print(f"{job.log}: {note}", file=sys.stderr)
    written = " and ".join(str(path) for path in (job.output, job.report) if path)
    piped = not (job.output.is_file() or job.output.is_dir())  # As with --output /dev/stdout
    line = f"{job.log}: {_tally(outcome.counts, monitor_only)}. Wrote {written}"
    print(line, file=sys.stderr if piped else sys.stdout)


def _plan(args: argparse.Namespace) -> list[Job]:
    names, report = reports.logs_and_page(args, "clean")
    jobs = plan(list(_inputs(names, args.output)), args.output, args.format)
    if report is None:
        return jobs
    if report and len(jobs) > 1:
        raise InputError(f"{len(jobs)} logs cannot share {report}. Give --report with no name")
    return [job._replace(report=Path(report) if report else _report_beside(job)) for job in jobs]


def _inputs(names: list[str], output: str | None) -> Iterator[Path]:
    """The logs that were named, leaving out an output folder that lies in a folder of logs."""
    named = {Path(name).resolve() for name in names}
    folder = Path(output).resolve() if output else None
    nested = folder is not None and not any(path.is_relative_to(folder) for path in named)
    return (log for log in find_logs(names) if not (nested and folder in log.resolve().parents))


def _report_beside(job: Job) -> Path:
    stem = job.output.name if job.format == "bag" else stem_of(job.output)
    return job.output.with_name(f"{stem}.html")


def _tally(counts: Counter[str], monitor_only: bool) -> str:
    text = "{fixes} fixes, {repaired} repaired, {rejected} rejected".format_map(counts)
    if counts["degraded"]:
        text += f", {counts['degraded']} degraded"
    if counts["reanchored"]:
        text += f", {counts['reanchored']} re-anchored"
    return f"{text} (monitor only: none was changed)" if monitor_only else text
