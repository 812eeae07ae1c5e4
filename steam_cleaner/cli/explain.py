"""`steam-cleaner explain`: writes a page that shows what a model has learned."""

import argparse
from pathlib import Path

from steam_cleaner.cli import options
from steam_cleaner.cli.destinations import Guard
from steam_cleaner.cli.flights import add_logs_argument, read_flights
from steam_cleaner.core.errors import InputError
from steam_cleaner.extras import needs
from steam_cleaner.logs import find_logs

DEFAULT_NAME = "explanation.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_logs_argument(parser)
    parser.add_argument(
        "-o",
        "--output",
        default=DEFAULT_NAME,
        metavar="FILE.html",
        help=f"The page to write, or a folder for it. Default: {DEFAULT_NAME}.",
    )
    parser.add_argument(
        "-f", "--overwrite", "--force", action="store_true", help="Replace a page that exists."
    )
    options.add_parameter_options(parser, ("model",))
    options.add_read_options(parser)


def run(args: argparse.Namespace) -> int:
    from steam_cleaner.core.model import load_model

    with needs("report", "explain"):
        from steam_cleaner.report.explain import write_explanation

    path = Path(args.output)
    if path.is_dir() or args.output.endswith("/"):
        path /= DEFAULT_NAME
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: the page's name must end in .html")
    Guard(find_logs(args.logs), args.overwrite).check(path)
    model = load_model(options.parameters_from(args).model)
    flights, complete = read_flights(args, use_truth=False) if args.logs else ([], True)
    write_explanation(model, [part for flight in flights for part in flight.parts()], path)
    print(f"Wrote {path}")
    return 0 if complete else 1
