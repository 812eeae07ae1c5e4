"""What `check` and `clean` share about pages: their options, and the index that ranks them."""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence
from importlib import import_module
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from steam_cleaner.cli.destinations import Job
from steam_cleaner.core.errors import InputError
from steam_cleaner.extras import needs

if TYPE_CHECKING:
    from steam_cleaner.cli.batch import Outcome

PAGE_SUFFIXES = (".html", ".htm")


def add_options(parser: argparse.ArgumentParser, report_help: str) -> None:
    parser.add_argument("--report", nargs="?", const="", metavar="FILE.html", help=report_help)
    parser.add_argument(
        "--map-tiles",
        default="",
        metavar="URL",
        help="Where a report's online map gets its tiles, as https://host/{z}/{x}/{y}.png.",
    )


def logs_and_page(args: argparse.Namespace, command: str) -> tuple[list[str], str | None]:
    """The logs that were named, and the name after `--report`: empty for none, None for no page."""
    names, page = list(args.logs), args.report
    if page and not page.lower().endswith(PAGE_SUFFIXES):  # As in `--report flight.ulg`
        if names and not Path(page).exists():
            raise InputError(f"--report {page}: name a page that ends in .html, or give --output")
        names, page = [page, *names], ""
    if not names:
        raise InputError(f"name at least one log to {command}. See steam-cleaner {command} --help")
    return names, page


def pages(name: str) -> ModuleType:
    """Import a module of `steam_cleaner.report`, which needs Plotly."""
    with needs("report", "--report"):
        return import_module(f"steam_cleaner.report.{name}")


def free_index(jobs: Sequence[Job], overwrite: bool) -> Path:
    """Choose `index.html` or, where that would replace anything unasked, `index_2.html` and so on.

    It goes in the folder that holds the reports, or in the first one's if they are far apart.
    """
    reports = [job.report for job in jobs if job.report]
    folders = [report.parent for report in reports]
    common = Path(os.path.commonpath([folder.resolve() for folder in folders]))
    above = (above for folder in folders for above in (folder, folder.parent))
    folder = next((folder for folder in above if folder.resolve() == common), folders[0])
    taken = {str(report.resolve()).casefold() for report in reports}
    paths = (folder / f"index{f'_{number}' * (number > 1)}.html" for number in count(1))
    return next(
        path
        for path in paths
        if str(path.resolve()).casefold() not in taken
        and (not path.exists() or (overwrite and pages("index").is_index(path)))
    )


def write_index(path: Path, outcomes: Sequence[Outcome]) -> None:
    index = pages("index")
    entries = [
        index.Entry(str(outcome.job.log), outcome.job.report, outcome.health)
        for outcome in outcomes
        if outcome.health
    ]
    index.write_index(path, entries, sorted(filter(None, (item.error for item in outcomes))))
