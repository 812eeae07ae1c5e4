"""The page that shows what a model has learned. `evidence` flies it, and the rest draw."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from steam_cleaner.core.fix import Fix
from steam_cleaner.core.model import Model
from steam_cleaner.evaluation.flights import Flight, limit
from steam_cleaner.report.explain import (
    card,
    cost,
    data,
    dependence,
    detector,
    predictor,
    summary,
    worst,
)
from steam_cleaner.report.explain.evidence import gather
from steam_cleaner.report.page import Page, heading, paragraph
from steam_cleaner.simulation.flight import simulate

SIMULATED = {1.0: (12, 240.0), 2.0: (8, 150.0), 5.0: (8, 120.0), 10.0: (7, 90.0), 20.0: (5, 70.0)}
"""How many flights to simulate at each rate in Hz, and for how many seconds."""
_SEED = 0xE8B1  # so that no flight here is one that a model trained on
MOST_FIXES = 20_000
"""More would make the page slower, and its plots no different."""


def write_explanation(model: Model, flights: Sequence[Sequence[Fix]], path: str | Path) -> None:
    """Write the page for `model` on sound stretches of flight, or on simulated ones if none."""
    if any(flights):
        whole = Flight.of("logs", [flight for flight in flights if flight])
        limit([whole], MOST_FIXES)
        stretches = whole.parts()
        source = f"{whole.used:,} of the logs' {len(whole.fixes):,} sound fixes"
    else:
        stretches = [
            simulate(np.random.default_rng((_SEED, int(rate_hz), n)), duration_s, rate=rate_hz)
            for rate_hz, (count, duration_s) in SIMULATED.items()
            for n in range(count)
        ]
        source = f"{len(stretches)} simulated flights that no model has trained on"
    evidence = gather(model, stretches, MOST_FIXES)

    page = Page(f"Model {model.name}")
    page.add(
        paragraph(
            f"Drawn from {source}, flown as they are and with known faults. A fix is one position "
            "from the GNSS receiver. The model has two networks: the detector judges each suspect "
            "fix, and the predictor forecasts the position that replaces a bad one."
        ),
        *summary.section(evidence),
    )
    sections = {
        "The worst cases": worst.section(evidence),
        "The detector": detector.section(evidence),
        "The predictor": predictor.section(evidence),
        "What the answers depend on": dependence.section(model, evidence),
        "The data": data.section(evidence),
        "Learning": card.learning(model.card),
        "Size and speed": cost.section(model, evidence),
        "The model's card": card.contents(model.card),
    }
    for title, parts in sections.items():
        page.add(heading(title), *parts)
    page.write(path)
