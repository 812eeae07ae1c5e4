"""Picks one of a log's topics, vehicles or receivers, and says which."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from steam_cleaner.core.errors import InputError
from steam_cleaner.core.fix import STATUS_NO_FIX
from steam_cleaner.logs.log import ReadOptions

MIN_TURNS_PER_FRAME = 3
"""Receivers that share a topic take turns. A frame id that changes once or twice is a renaming."""


def choose(
    candidates: Mapping[Any, int],
    preferred: Sequence[Any],
    wanted: Any,
    option: str,
    notes: list[str],
) -> Any:
    """Pick one of several sources, given each one's count of fixes and the ones to prefer.

    `wanted` is the user's choice, or `None`, and `option` is the name of the option that makes it.
    """
    listing = ", ".join(f"{name} ({count} fixes)" for name, count in candidates.items())
    if wanted is not None:
        if wanted not in candidates:
            raise InputError(f"has no GNSS {option} {wanted}. It has: {listing}")
        return wanted
    if len(candidates) == 1:
        return next(iter(candidates))
    if len(preferred) != 1:
        raise InputError(f"has several GNSS {option}s: {listing}. Choose one with --{option}")
    notes.append(f"Read {option} {preferred[0]}, out of {listing}. Choose another with --{option}.")
    return preferred[0]


def choose_receiver(statuses: Mapping[int, Any], options: ReadOptions, notes: list[str]) -> int:
    """Pick among receivers, given each one's statuses: the first that ever had a fix."""
    counts = {key: int((statuses[key] != STATUS_NO_FIX).sum()) for key in sorted(statuses)}
    working = [number for number, count in counts.items() if count] or list(counts)
    return int(choose(counts, working[:1], options.receiver, "receiver", notes))


def rows_of_receiver(numbers: Any, status: Any, options: ReadOptions, notes: list[str]) -> Any:
    """The rows of one receiver, given the number of each row's."""
    statuses = {int(number): status[numbers == number] for number in np.unique(numbers)}
    return np.flatnonzero(numbers == choose_receiver(statuses, options, notes))


def rows_of_frame(
    frame_ids: Sequence[str], status: Any, options: ReadOptions, notes: list[str]
) -> Any:
    """The rows of one receiver, where several publish on a topic under different frame ids."""
    frames = sorted(set(frame_ids))
    if len(frames) < 2:
        if options.receiver and frames != [str(options.receiver)]:
            notes.append("All the fixes have one frame id, so --receiver is not used.")
        return np.arange(len(frame_ids))
    named = all(frame.isdecimal() for frame in frames)  # As ArduPilot numbers its receivers
    number_of = {frame: int(frame) if named else at for at, frame in enumerate(frames)}
    numbers = np.array([number_of[frame] for frame in frame_ids])
    turns = np.bincount(
        np.unique(numbers[np.diff(numbers, prepend=-1) != 0], return_inverse=True)[1]
    )
    if (turns >= MIN_TURNS_PER_FRAME).sum() < 2 and options.receiver is None:
        return np.arange(len(numbers))
    rows = rows_of_receiver(numbers, status, options, notes)
    if not named:
        notes.append(f"That receiver has the frame id {frame_ids[rows[0]]!r}.")
    return rows
