from dataclasses import replace

import numpy as np

from steam_cleaner.core.model import load_model
from steam_cleaner.evaluation.closed_loop import score_model
from steam_cleaner.simulation.flight import simulate

FLIGHTS = [
    simulate(np.random.default_rng(seed), 100, vehicle, 5, tidy=True)
    for seed, vehicle in enumerate(["multirotor", "fixed_wing"])
]


def test_the_seed_alone_decides_the_faults():
    first, again, other = (score_model(load_model(), FLIGHTS, seed, 1) for seed in (0, 0, 1))
    assert first._replace(seconds_per_fix=0) == again._replace(seconds_per_fix=0)
    assert first.error_m != other.error_m


def test_a_detector_that_believes_everything_scores_worse():
    shipped = load_model()
    *hidden, (weights, bias) = shipped.detector.layers
    trusting = replace(shipped.detector, layers=[*hidden, (0 * weights, 0 * bias - 9)])
    good, bad = (score_model(m, FLIGHTS) for m in (shipped, replace(shipped, detector=trusting)))
    assert bad.error_m > 2 * good.error_m
    assert bad.recall < 0.1 < good.recall
