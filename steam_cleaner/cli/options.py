"""Options that several commands share: the cleaner's parameters, and how logs are read."""

import argparse
from collections.abc import Collection
from dataclasses import fields
from typing import Any

from steam_cleaner.core.errors import InputError
from steam_cleaner.core.parameters import Parameters, specs
from steam_cleaner.logs.log import AID_TOPICS, COLUMN_ROLES, DATE_ORDERS, UNITS, ReadOptions


def add_parameter_options(
    parser: argparse.ArgumentParser, only: Collection[str] | None = None
) -> None:
    """Add an option for each of the cleaner's parameters, or for those named in `only`."""
    group = parser.add_argument_group("cleaning")
    for spec in specs(Parameters):
        if only is not None and spec.name not in only:
            continue
        option = "--" + spec.name.replace("_", "-")
        if isinstance(spec.default, bool):
            group.add_argument(option, action="store_true", help=spec.description)
        elif isinstance(spec.default, str):
            group.add_argument(option, metavar="DIR", help=spec.description)
        else:
            text = f"{spec.description} Default: {spec.default:g} {spec.unit}."
            group.add_argument(option, type=float, metavar=spec.unit.upper(), help=text)


def parameters_from(args: argparse.Namespace) -> Parameters:
    return Parameters(**_given(args, Parameters))


def add_jobs_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-j", "--jobs", type=int, metavar="N", help="Logs to take at once. Default: one per core."
    )


def jobs_from(args: argparse.Namespace) -> int | None:
    jobs: int | None = args.jobs
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be 1 or more, not {jobs}")
    return jobs


def add_read_options(parser: argparse.ArgumentParser) -> None:
    """Add the options behind `ReadOptions`."""
    group = parser.add_argument_group("reading logs")
    group.add_argument("--topic", help="The topic to read, in a bag or ULog that has several.")
    group.add_argument(
        "--receiver",
        type=int,
        metavar="N",
        help="The receiver to read, counted from 0, in a log that has several.",
    )
    group.add_argument(
        "--system", type=int, metavar="ID", help="The vehicle to read, in a tlog that has several."
    )
    group.add_argument(
        "--rate",
        type=float,
        metavar="HZ",
        help="Fixes per second, in a log with no usable times. Default: 1.",
    )
    group.add_argument(
        "--no-aids",
        dest="aids",
        action="store_false",
        help="Ignore the log's velocity, barometer and odometry.",
    )
    for aid, meaning in AID_TOPICS.items():
        text = f"In a bag, the topic of {meaning}, or none."
        group.add_argument(f"--{aid}-topic", metavar="NAME", help=text)
    group = parser.add_argument_group("reading CSV")
    for role, meaning in COLUMN_ROLES.items():
        text = f"The column that holds {meaning}."
        group.add_argument(f"--{role}-column", metavar="NAME", help=text)
    for quantity, units in UNITS.items():
        text = f"The unit of {quantity}, where the header does not give it."
        group.add_argument(f"--{quantity}-unit", choices=list(units), help=text)
    group.add_argument(
        "--date-order", choices=DATE_ORDERS, help="How to read a date such as 01/02/2024."
    )


def read_options_from(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(**_given(args, ReadOptions))


def _given(args: argparse.Namespace, settings: Any) -> dict[str, Any]:
    """The fields of a dataclass that were set on the command line."""
    values = {item.name: getattr(args, item.name, None) for item in fields(settings)}
    return {name: value for name, value in values.items() if value is not None}
