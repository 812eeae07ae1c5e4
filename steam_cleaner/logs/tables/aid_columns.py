"""Reads the aids of a CSV file."""

import numpy as np

from steam_cleaner.core.aids.samples import Barometer, Odometry, Velocity
from steam_cleaner.logs import aids
from steam_cleaner.logs.log import SPEED_UNITS, UNITS, Floats, Log
from steam_cleaner.logs.tables.table import Table

COURSE_UNITS = {"deg": 1.0, "cdeg": 100.0, "rad": np.pi / 180}
MAX_COURSE_DEG = 360
"""MAVLink gives more than this for a course that is unknown."""
LENGTHS = {Barometer: ["baro_alt"], Odometry: ["odom_x", "odom_y", "odom_z"]}
"""The aids whose columns are all lengths."""


def read_aids(table: Table, log: Log, time: Floats) -> list[aids.AidSeries]:
    found = _velocity(table, log, time)
    for kind, roles in LENGTHS.items():
        if source := _source(table, *roles):
            columns = (table.optional(role, UNITS["alt"]) for role in roles)
            found += aids.series(kind, source, time, *columns)
    return found


def _velocity(table: Table, log: Log, time: Floats) -> list[aids.AidSeries]:
    def speeds(role: str) -> Floats:
        return table.optional(role, SPEED_UNITS)

    if table.has("vel_east", "vel_north"):
        roles, east, north = ["vel_east", "vel_north"], speeds("vel_east"), speeds("vel_north")
    elif table.has("speed", "course"):
        roles, course = ["speed", "course"], table.optional("course", COURSE_UNITS)
        course[np.abs(course) > MAX_COURSE_DEG] = np.nan
        if table.dialect.course_in_doubt and not (course > MAX_COURSE_DEG / 10).any():
            name = table.names["course"]
            table.notes.append(
                f"Took no velocity: {name} never passes 36, and may be a tenth of the course."
            )
            return []
        east, north = aids.east_and_north(speeds("speed"), course)
    else:
        return []
    source, accuracy = _source(table, *roles, "vel_up", "vel_down"), speeds("speed_accuracy")
    if not table.dialect.columns.keys() & roles:  # The plain columns are taken as they are.
        return aids.series(Velocity, source, time, east, north, speeds("vel_up"), accuracy)
    east[table.optional("vel_valid") == 0] = np.nan
    return aids.velocity_of(log, source, east, north, speeds("vel_down"), accuracy)


def _source(table: Table, *roles: str) -> str:
    return ", ".join(table.names[role] for role in roles if table.has(role))
