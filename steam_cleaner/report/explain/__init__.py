"""The page that shows what a model has learned. `evidence` flies it, and the rest draw."""

from collections.abc import Sequence
from pathlib import Path

from steam_cleaner.core.fix import Fix
from steam_cleaner.core.model import Model
from steam_cleaner.evaluation.flights import Flight, limit, simulated_flights
from steam_cleaner.report.explain import card, cost, data, dependence, detector, predictor
from steam_cleaner.report.explain.evidence import gather
from steam_cleaner.report.page import Page, heading, paragraph

SIMULATED_FLIGHTS = 40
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
        stretches = [list(flight.fixes) for flight in simulated_flights(SIMULATED_FLIGHTS)]
        source = f"{SIMULATED_FLIGHTS} simulated flights that no model has trained on"
    evidence = gather(model, stretches, MOST_FIXES)

    page = Page(f"Model {model.name}")
    page.add(paragraph(f"Drawn from {source}, flown as they are and with known faults."))
    sections = {
        "Size and speed": cost.section(model, evidence),
        "The data": data.section(evidence),
        "Learning": card.learning(model.card),
        "The detector": detector.section(evidence),
        "The predictor": predictor.section(evidence),
        "What the answers depend on": dependence.section(model, evidence),
        "The model's card": card.contents(model.card),
    }
    for title, parts in sections.items():
        page.add(heading(title), *parts)
    page.write(path)
