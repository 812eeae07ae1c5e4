"""Compares a new model with the shipped one in closed loop, and says which to fly."""

from typing import NamedTuple

from steam_cleaner.core.model import Model
from steam_cleaner.evaluation.closed_loop import Score, score_model
from steam_cleaner.evaluation.flights import simulated_flights
from steam_cleaner.training.split import Flights

_SIMULATED_FLIGHTS = 60
_SCORED_FIXES = 150_000  # faults are drawn again and again, up to this, to average out luck
_MOST_RUNS = 100
_LEAST_GAIN = 0.02  # a smaller change of error is within that luck
_FALSE_ALARM_SLACK = 0.0003
_MOST_FORGOTTEN = 0.15  # rise of the error on simulated flights


class Standing(NamedTuple):
    """A model's scores on the test logs, if there are any, and on simulated flights."""

    logs: Score | None
    simulated: Score

    @property
    def main(self) -> Score:
        return self.logs or self.simulated


def assess(model: Model, test: Flights, seed: int, effort: float) -> Standing:
    """The same `seed` and `effort` give any model the same flights and faults."""
    share = min(effort * 4, 1.0)
    count = max(round(_SIMULATED_FLIGHTS * share), 4)
    simulated = [flight.fixes for flight in simulated_flights(count, seed)]
    logs = None
    if test:
        runs = min(max(round(_SCORED_FIXES * share / sum(map(len, test))), 1), _MOST_RUNS)
        logs = score_model(model, test, seed, runs)
    return Standing(logs, score_model(model, simulated, seed))


def advise(new: Standing, shipped: Standing) -> tuple[bool, str]:
    """Return whether to fly the new model, and why. Doing no harm comes before a lower error."""
    ratio = new.main.error_m / shipped.main.error_m
    where = "your test flights" if new.logs else "simulated flights"
    for ours, theirs in zip(new, shipped, strict=True):
        if ours and theirs and ours.false_alarms > theirs.false_alarms + _FALSE_ALARM_SLACK:
            return False, "the new one changes more good fixes"
    if ratio > 1 + _LEAST_GAIN:
        return False, f"the new one's error is {ratio - 1:.0%} higher on {where}"
    if ratio > 1 - _LEAST_GAIN:
        return False, f"the new one is no better on {where}"
    if new.simulated.error_m > shipped.simulated.error_m * (1 + _MOST_FORGOTTEN):
        return False, "the new one has lost too much on flights unlike yours"
    return True, f"its error is {1 - ratio:.0%} lower on {where}"


def format_standings(standings: dict[str, Standing], models: dict[str, Model]) -> str:
    """One row a model. The first columns are for the test logs, if there are any."""
    header = [
        "Model",
        "Error, m",
        "Recall",
        "False alarms",
        "Simulated, m",
        "Weights",
        "µs per fix",
    ]
    rows = [header]
    for name, standing in standings.items():
        score, model = standing.main, models[name]
        rows.append(
            [
                name,
                f"{score.error_m:.3f}",
                f"{score.recall:.1%}",
                f"{score.false_alarms:.3%}",
                f"{standing.simulated.error_m:.3f}",
                f"{model.detector.size + model.predictor.size:,}",
                f"{score.seconds_per_fix * 1e6:.0f}",
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    )
