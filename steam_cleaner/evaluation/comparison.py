"""Runs every method on every flight, and gathers the figures."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, get_args

import numpy as np

from steam_cleaner.evaluation.flights import Flight
from steam_cleaner.evaluation.methods import Method, Outcome
from steam_cleaner.evaluation.metrics import Figures, figures
from steam_cleaner.evaluation.trials import Group


class Comparison(NamedTuple):
    flights: Sequence[Flight]
    methods: Mapping[str, Method]
    outcomes: dict[str, list[Outcome]]
    """For each method, one per flight."""

    def figures(self, method: str, flight: int | None = None) -> dict[Group, Figures]:
        """Return a method's figures on each group of trials, over all the flights or on one."""
        outcomes = self.outcomes[method] if flight is None else [self.outcomes[method][flight]]
        tallies = [outcome.tally for outcome in outcomes]
        groups = [g for g in get_args(Group) if any(g in tally.samples for tally in tallies)]
        return {group: figures(tallies, group) for group in groups}

    def to_json(self) -> dict[str, Any]:
        """Return everything as plain values, with None for a figure that has nothing to count."""
        flights = [
            {
                "name": flight.name,
                "fixes_used": flight.used,
                "fixes_set_aside": flight.set_aside,
                "methods": {
                    name: {"setting": outcomes[index].setting, **self.figures(name, index)}
                    for name, outcomes in self.outcomes.items()
                },
            }
            for index, flight in enumerate(self.flights)
        ]
        methods = {name: self.figures(name) for name in self.methods}
        return {"methods": _plain(methods), "flights": _plain(flights)}


def compare(
    flights: Sequence[Flight],
    methods: Mapping[str, Method],
    seed: int = 0,
    runs: int = 2,
    progress: Callable[[int], None] = lambda done: None,
    aided: bool = False,
) -> Comparison:
    """Give each flight that has no reference `runs` draws of each group of faults.

    If `aided`, the trials carry the flights' aids, and there is one draw of each group.
    """
    outcomes: dict[str, list[Outcome]] = {name: [] for name in methods}
    for index, flight in enumerate(flights):
        progress(index)
        rng = np.random.default_rng((seed, index))
        batches = flight.aided_batches(rng) if aided else flight.batches(rng, runs)
        for name, method in methods.items():
            outcomes[name].append(method.run(batches))
    return Comparison(flights, methods, outcomes)


def _plain(value: Any) -> Any:
    if isinstance(value, Figures):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value
