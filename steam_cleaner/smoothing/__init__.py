"""Cleans a whole log with hindsight: each fix is judged by what came after it, as well as before.

`survey` runs the live cleaner over the log. `channel` then revises the horizontal position and
the altitude, and `results` turns the revisions into the same results that the cleaner gives.
"""

from collections.abc import Iterable
from dataclasses import replace

from steam_cleaner.core.aids.samples import Aid
from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.fix import STATUS_NO_FIX, Fix, Result
from steam_cleaner.smoothing.results import revise_results
from steam_cleaner.smoothing.survey import survey


def run_with_hindsight(cleaner: Cleaner, inputs: Iterable[Fix | Aid]) -> list[Result]:
    """As `Cleaner.run`, but with the whole log in hand. Good fixes come out as they went in."""
    parameters = cleaner.parameters
    cleaner.parameters = replace(parameters, monitor_only=False)  # or its repairs would be lost
    try:
        fixes, results, legs = survey(cleaner, inputs)
    finally:
        cleaner.parameters = parameters
    for leg in legs:
        revise_results(results, leg, parameters)
    return list(map(_only_reported, fixes, results)) if parameters.monitor_only else results


def _only_reported(fix: Fix, result: Result) -> Result:
    return result._replace(
        fix=fix,
        action="rejected" if fix.status == STATUS_NO_FIX else "passed",
        sigma=0.0,
        sigma_alt=0.0,
        verdict=result.verdict._replace(monitor_only=True),
    )
