"""The `steam-cleaner` command."""

import argparse
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from steam_cleaner import __version__
from steam_cleaner.cli.signals import Stopped, stopping_on_signals
from steam_cleaner.core.errors import InputError

COMMANDS = {
    "demo": "Fly a simulated flight with faults through the three ROS 2 nodes.",
    "check": "Rank recorded logs by the health of their GNSS, and say what went wrong.",
    "clean": "Repair the bad fixes in recorded logs.",
    "evaluate": "Measure the cleaner against baselines, on your logs or on simulated flights.",
    "train": "Train a model, on your logs or on simulated flights.",
    "explain": "Write a page that shows what a model has learned.",
}
EXIT_FAILED = 1
EXIT_SIGNALLED = 128
"""Shells report a signal as this plus its number."""
EXIT_INTERRUPTED = EXIT_SIGNALLED + signal.SIGINT


def build_parser(command: str | None = None) -> argparse.ArgumentParser:
    """Build the parser. Only `command` gets its options, so that no other module is imported."""
    parser = argparse.ArgumentParser(
        prog="steam-cleaner",
        description="Flags and repairs bad GNSS fixes.",
        epilog="Run 'steam-cleaner COMMAND --help' for a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary)
        if name == command:
            module = import_module(f"steam_cleaner.cli.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def describe(error: Exception) -> str:
    """Put an error on one line, with no error number."""
    if isinstance(error, MemoryError):
        return "ran out of memory"
    text = str(error)
    if isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(text.split())


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    args = build_parser(words[0]).parse_args(words)
    try:
        with stopping_on_signals():
            return int(args.run(args))
    except (InputError, OSError, MemoryError) as error:
        print(f"steam-cleaner: {describe(error)}", file=sys.stderr)
        return EXIT_FAILED
    except KeyboardInterrupt as stop:
        number = stop.number if isinstance(stop, Stopped) else signal.SIGINT
        word = "interrupted" if number == signal.SIGINT else "terminated"
        print(f"steam-cleaner: {word}", file=sys.stderr)
        return EXIT_SIGNALLED + number


if __name__ == "__main__":
    sys.exit(main())
