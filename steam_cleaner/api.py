"""One call that cleans a whole log, or a pandas DataFrame, and returns a flat table."""

from __future__ import annotations

import re
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.errors import InputError
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.logs import Log, ReadOptions, read_log
from steam_cleaner.logs.tables.names import Layout, find_layout, is_header
from steam_cleaner.logs.tables.table import IN_OUTPUT
from steam_cleaner.logs.tables.writer import HEADER

if TYPE_CHECKING:
    from pandas import DataFrame, Series

_ROW = "steam_cleaner_row"  # a column that follows each row through the reader, which may drop some
_LINE = re.compile(r"\bline (\d+)")


class Table(dict[str, NDArray[Any]]):
    """An array for each column of the CSV output, with one entry per fix."""

    notes: list[str]
    """What the reader chose, assumed or found damaged."""


@overload
def clean(source: str | PathLike[str] | Log, *, live: bool = False, **options: Any) -> Table: ...
@overload
def clean(source: DataFrame, *, live: bool = False, **options: Any) -> DataFrame: ...
def clean(source: Any, *, live: bool = False, **options: Any) -> Any:
    """Clean a log with hindsight, or with `live` as the nodes would.

    `source` is a log's path, a `Log`, or a DataFrame with columns named as in a CSV log. Keywords
    are the fields of `Parameters` and of `ReadOptions`. A DataFrame gives a new DataFrame, with
    the same index and the other columns kept. Raises `InputError` if the input cannot be used.
    """
    reading, setting = ({item.name for item in fields(kind)} for kind in (ReadOptions, Parameters))
    if unknown := sorted(options.keys() - reading - setting):
        raise TypeError(f"clean() has no option {unknown[0]!r}")
    cleaner = Cleaner(**{name: options[name] for name in options.keys() & setting})
    read_options = ReadOptions(**{name: options[name] for name in options.keys() & reading})
    if isinstance(source, Log):
        return _clean_log(source if read_options.aids else replace(source, aids=[]), cleaner, live)
    if isinstance(source, str | PathLike):
        return _clean_log(read_log(Path(source), read_options), cleaner, live)
    if not hasattr(source, "iloc") or source.ndim != 2:
        kind = type(source).__name__
        raise TypeError(f"clean() takes a path, a Log or a pandas DataFrame, not {kind}")
    return _clean_frame(source, read_options, cleaner, live)


def _clean_log(log: Log, cleaner: Cleaner, live: bool) -> Table:
    if live:
        results = list(cleaner.run(log.inputs()))
    else:
        from steam_cleaner.smoothing import run_with_hindsight

        results = run_with_hindsight(cleaner, log.inputs())
    cleaned = [result.fix for result in results]
    table = Table()
    for name in HEADER.split(","):
        field = name.removeprefix("raw_")
        rows = log.fixes if field != name else cleaned if name in IN_OUTPUT else results
        kind = {"status": int, "action": object, "reason": object}.get(name, float)
        table[name] = np.array([getattr(row, field) for row in rows], kind)
    table.notes = list(log.notes)
    return table


def _clean_frame(frame: DataFrame, options: ReadOptions, cleaner: Cleaner, live: bool) -> DataFrame:
    from pandas import DataFrame

    plain, layout = _as_plain_table(frame, options)
    log = _read_frame(plain, frame.index, options)
    table = _clean_log(log, cleaner, live)
    rows = list(map(int, dict(log.other_columns)[_ROW]))
    ours = DataFrame(table, index=rows).reindex(range(len(frame)))

    # A column that was read under its own output name is replaced, but the times stay as they are.
    read = {role for role, at in layout.columns.items() if plain.columns[at] == role}
    read &= set(IN_OUTPUT)
    names = list(frame.columns)
    for at, name in enumerate(names):
        while name not in read and (name in table or name in names[:at]):
            name = names[at] = f"input_{name}"
    out = frame.set_axis(names, axis="columns").copy()
    for name in table:
        if not (name == "time" and name in (*names, *frame.index.names)):
            out[name] = ours[name].to_numpy()
    out.attrs["notes"] = table.notes
    return out


def _as_plain_table(frame: DataFrame, options: ReadOptions) -> tuple[DataFrame, Layout]:
    """Return the frame as a CSV log would hold it, and the role of each column."""
    from pandas import Series, concat

    plain = frame.set_axis(list(map(str, frame.columns)), axis="columns").reset_index(drop=True)
    if not is_header(list(plain.columns), options):
        listing = ", ".join(plain.columns) or "none"
        raise InputError(f"the DataFrame has no latitude and longitude. Its columns are: {listing}")
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        label = str(name or "time")
        if (name or values.dtype.kind in "mM") and label not in plain:
            plain[label] = values
    layout = _layout(plain, options)
    timed = [at for at, dtype in enumerate(plain.dtypes) if dtype.kind in "mM"]
    if timed and "time" not in layout.columns and not options.time_column:
        plain = plain.rename(columns={plain.columns[timed[0]]: "time"})
        layout = _layout(plain, options)
    columns = [_as_plain_column(plain.iloc[:, at]) for at in range(plain.shape[1])]
    for at in set(range(len(columns))) - set(layout.columns.values()):
        columns[at] = Series("", plain.index, name=columns[at].name)  # its name may show a dialect
    return concat(columns, axis="columns").assign(**{_ROW: range(len(plain))}), layout


def _layout(plain: DataFrame, options: ReadOptions) -> Layout:
    return find_layout(list(plain.columns), [""] * plain.shape[1], options, [])


def _as_plain_column(column: Series) -> Series:
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    # Single precision would be printed short, and so be changed.
    return column.astype(float) if column.dtype.kind == "f" else column


def _read_frame(plain: DataFrame, index: Any, options: ReadOptions) -> Log:
    """Go through the CSV reader, so that names, units and dialects mean the same as in a file."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "frame.csv")
        plain.to_csv(path, index=False)
        try:
            return read_log(path, replace(options, keep_columns=True))
        except InputError as error:
            cause = str(error).removeprefix(f"{path}: ")
            cause = _LINE.sub(lambda line: f"row {index[int(line[1]) - 2]}", cause)
            raise InputError(f"the DataFrame: {cause}") from None
