"""`steam-cleaner check`: ranks logs by the health of their GNSS."""

from __future__ import annotations

import argparse
import json
import shutil
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from textwrap import wrap
from typing import TYPE_CHECKING, Any

from steam_cleaner.cli import options, reports
from steam_cleaner.cli.destinations import Guard, Job, plan
from steam_cleaner.logs import find_logs

if TYPE_CHECKING:
    from steam_cleaner.cli.batch import Outcome
    from steam_cleaner.health import Health

DEFAULT_FOLDER = "steam_cleaner_report"
_SPACE = "  "


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logs", nargs="*", metavar="LOG", help="Any log that `clean` reads, or a folder of them."
    )
    parser.add_argument("--json", action="store_true", help="Print JSON, for scripts.")
    reports.add_options(
        parser, "Also write a page for each log, and an index of them, which a name is for."
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="DIR",
        help=f"The folder for the pages. It implies --report. Default: {DEFAULT_FOLDER}.",
    )
    parser.add_argument(
        "-f", "--overwrite", "--force", action="store_true", help="Replace pages that exist."
    )
    options.add_jobs_option(parser)
    options.add_parameter_options(parser)
    options.add_read_options(parser)


def run(args: argparse.Namespace) -> int:
    from steam_cleaner.cli.batch import Settings
    from steam_cleaner.cli.workers import clean_all

    workers = options.jobs_from(args)
    jobs, index = _plan(args)
    parameters, read_options = options.parameters_from(args), options.read_options_from(args)
    settings = Settings(parameters, read_options, map_tiles=args.map_tiles, index=index)
    settings.check(jobs)
    with closing(clean_all(jobs, settings, workers)) as unordered:
        outcomes = sorted(unordered, key=_rank)

    for outcome in outcomes:
        if outcome.error:
            print(f"steam-cleaner: {outcome.error}", file=sys.stderr)
        for note in () if args.json else outcome.notes:
            print(f"{outcome.job.log}: {note}", file=sys.stderr)
    checked = [(str(item.job.log), item.health) for item in outcomes if item.health]
    if args.json:
        print(json.dumps(list(map(_to_json, outcomes)), indent=2))
    elif checked:
        print(_table(checked, unread=len(outcomes) - len(checked)))
    if index and checked:
        reports.write_index(index, outcomes)
        print(f"Wrote {index}", file=sys.stderr if args.json else sys.stdout)
    return int(len(checked) < len(outcomes))


def _plan(args: argparse.Namespace) -> tuple[list[Job], Path | None]:
    """Return jobs that write no cleaned log, and the index's path if pages are asked for."""
    names, page = reports.logs_and_page(args, "check")
    logs, folder = find_logs(names), args.output
    if folder and folder.lower().endswith(reports.PAGE_SUFFIXES):
        page, folder = folder, None
    folder = folder or (Path(page).parent if page else DEFAULT_FOLDER)
    paths = [job.output.with_suffix(".html") for job in plan(logs, f"{folder}/", "csv")]
    jobs = [Job(log, path, format="") for log, path in zip(logs, paths, strict=True)]
    if page is None and args.output is None:
        return jobs, None
    if page:  # A report must not take the name that was given to the index.
        named = Path(page).resolve()
        paths = [
            path.with_name(f"{path.stem}_flight.html") if path.resolve() == named else path
            for path in paths
        ]
    jobs = [job._replace(report=path) for job, path in zip(jobs, paths, strict=True)]
    index = Path(page) if page else reports.free_index(jobs, args.overwrite)
    guard = Guard(logs, args.overwrite)
    for path in (*paths, index):
        guard.check(path)
    return jobs, index


def _rank(outcome: Outcome) -> tuple[Any, ...]:
    """The worst comes first, and a log that could not be read comes last."""
    return not outcome.health, outcome.health and outcome.health.rank, str(outcome.job.log)


def _to_json(outcome: Outcome) -> dict[str, Any]:
    job = outcome.job
    if outcome.health is None:
        return {"log": str(job.log), "health": None, "error": outcome.error}
    report = {"report": str(job.report)} if job.report else {}
    return {"log": str(job.log), **outcome.health.to_json(), "notes": outcome.notes, **report}


def _table(checked: list[tuple[str, Health]], unread: int) -> str:
    from steam_cleaner.health import wording
    from steam_cleaner.health.rating import GRADES

    rows = [["Health", "Log", "Untrusted", "Worst event", "Why"]] + [
        [
            health.grade,
            "".join(letter if letter.isprintable() else "?" for letter in name),
            wording.seconds(health.untrusted_s),
            wording.brief(health.worst) if health.worst else "none",
            health.why,
        ]
        for name, health in checked
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    lines: list[str] = []
    if sum(widths) + len(_SPACE) * len(widths) <= room:
        lines = [_SPACE.join(map(str.ljust, row, widths)).rstrip() for row in rows]
    else:  # The sentence goes under its row, and not wherever the terminal would break it.
        indent = " " * widths[0] + _SPACE
        for row in rows:
            lines.append(_SPACE.join(map(str.ljust, row[:-1], widths)).rstrip())
            if row is not rows[0]:
                lines += wrap(row[-1], room, initial_indent=indent, subsequent_indent=indent)
    counts = Counter(health.grade for _, health in checked)
    tally = [f"{counts[grade]} {grade}" for grade in GRADES] + [f"{unread} unread"] * bool(unread)
    meaning = "Untrusted is time without a trustworthy fix. Times count from each log's start."
    return "\n".join([*lines, "", f"{wording.listed(tally)}.", meaning])
