"""Groups flagged fixes into episodes: the stretches that a person would call one glitch."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from steam_cleaner.core.fix import Result

Outcome = Literal["repaired", "rejected", "reanchored"]

LONGEST_PAUSE_S = 1.0
"""Flagged fixes that are closer than this belong together, whatever passed between them."""


class Episode(NamedTuple):
    first: int
    last: int
    """The indices of its first and last flagged fix."""
    reasons: Counter[str]
    outcomes: Counter[Outcome]
    moved_m: float
    """The largest correction, or jump at a re-anchoring."""
    sigma_m: float
    """The largest uncertainty of a repair, on any axis."""


def outcome_of(result: Result) -> Outcome | None:
    """What the cleaner did or, if it only monitors, would have done. `None` for a good fix."""
    if result.proposed != "passed":
        return result.proposed
    return "reanchored" if result.reason and result.verdict.reanchored else None


def find_episodes(times: Sequence[float], results: Sequence[Result]) -> list[Episode]:
    runs: list[list[int]] = []
    for index, result in enumerate(results):
        if outcome_of(result):
            last = runs[-1][-1] if runs else None
            if last is None or (index > last + 1 and times[index] - times[last] >= LONGEST_PAUSE_S):
                runs.append([])
            runs[-1].append(index)
    return [_summarise(run, [results[index] for index in run]) for run in runs]


def _summarise(run: list[int], results: list[Result]) -> Episode:
    return Episode(
        run[0],
        run[-1],
        Counter(result.reason for result in results),
        Counter(filter(None, map(outcome_of, results))),
        max(result.moved for result in results),
        max(max(result.sigma, result.sigma_alt) for result in results),
    )
