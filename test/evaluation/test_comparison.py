"""Whatever a log holds, it is evaluated or refused with a cause."""

import json
from math import inf, nan

import numpy as np
import pytest

from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.errors import InputError
from steam_cleaner.core.fix import STATUS_NO_FIX
from steam_cleaner.evaluation.comparison import compare
from steam_cleaner.evaluation.flights import logged_flight
from steam_cleaner.evaluation.methods import HINDSIGHT, OURS, all_methods
from steam_cleaner.evaluation.table import format_table
from steam_cleaner.logs.log import Log
from steam_cleaner.simulation.flight import simulate

TROUBLES = [
    lambda fix: fix._replace(lat=nan, lon=nan, status=STATUS_NO_FIX),
    lambda fix: fix._replace(lat=0.0, lon=0.0),
    lambda fix: fix._replace(lat=inf),
    lambda fix: fix._replace(lat=-fix.lat, lon=-fix.lon),
    lambda fix: fix._replace(alt=nan),
    lambda fix: fix._replace(alt=inf),
    lambda fix: fix._replace(time=0.0),
    lambda fix: fix._replace(time=nan),
    lambda fix: fix._replace(time=fix.time + 1e9),
    lambda fix: fix._replace(time=fix.time / 1e4),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("with_truth", [False, True])
@pytest.mark.parametrize("seed", range(len(TROUBLES)))
def test_a_troubled_log_gives_finite_errors(seed, with_truth):
    rng = np.random.default_rng(seed)
    sound = simulate(rng, 90, rate=1, tidy=True)
    fixes = list(sound)
    for trouble in (TROUBLES[seed % len(TROUBLES)], rng.choice(TROUBLES)):
        start = rng.choice([0, rng.integers(len(fixes))])
        rows = slice(start, start + rng.choice([1, 10, len(fixes)]))
        fixes[rows] = map(trouble, fixes[rows])
    truth = np.array([fix[1:4] for fix in sound])
    truth[rng.random(len(truth)) < 0.1] = nan
    try:
        flight = logged_flight(Log(fixes, truth=truth if with_truth else None))
    except InputError as error:
        assert "holds no sound stretch" in str(error)
        return

    comparison = compare([flight], all_methods(Cleaner(bridge_dropouts=True)), runs=1)
    methods = json.loads(json.dumps(comparison.to_json(), allow_nan=False))["methods"]
    assert all(group["error_m"] > 0 for method in methods.values() for group in method.values())
    assert "nan" not in format_table(comparison)


def test_logs_with_and_without_a_reference_are_reported_apart():
    fixes = simulate(np.random.default_rng(0), 60, rate=1, tidy=True)
    logs = [Log(fixes), Log(fixes, truth=np.array([fix[1:4] for fix in fixes]))]
    comparison = compare(list(map(logged_flight, logs)), all_methods(Cleaner()), runs=1)
    assert list(comparison.figures(OURS, flight=0)) == ["trained", "unseen", "clean"]
    assert list(comparison.figures(OURS, flight=1)) == ["recorded"]
    tables = format_table(comparison).split("With the whole log:")
    assert [table.count("mean error") for table in tables] == [3, 3]


def test_hindsight_beats_live_cleaning_and_the_smoother_beats_none():
    fixes = simulate(np.random.default_rng(0), 200, "fixed_wing", rate=5, tidy=True)
    methods = all_methods(Cleaner(bridge_dropouts=True))
    names = HINDSIGHT, OURS, "robust_smoother", "no_cleaning"
    comparison = compare([logged_flight(Log(fixes))], {name: methods[name] for name in names})
    hindsight, live, smoother, none = (comparison.figures(n)["trained"].error_m for n in names)
    assert hindsight < min(live, smoother) and smoother < none
