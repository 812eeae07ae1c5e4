from math import isnan, nan

import numpy as np
import pytest

from steam_cleaner.core.geodesy import Frame
from steam_cleaner.evaluation.metrics import Tally, figures
from steam_cleaner.evaluation.trials import Output, Trial


def tally(group, raw_m, out_m, sigma_m=None, kinds=None):
    """The truth is at 0, and only the east coordinate differs from it."""
    raw, out = (np.column_stack([east, np.zeros(len(east))]) + 0j for east in (raw_m, out_m))
    kinds = np.array(kinds or [""] * len(raw))
    trial = Trial(group, [], kinds, Frame(0, 0), raw, np.zeros_like(raw))
    sigma_m = np.array(sigma_m or [nan] * len(raw))
    return Tally([(trial, Output(out, (out != raw).any(axis=1), sigma_m))])


def test_figures_of_a_flight_worked_out_by_hand():
    flight = tally(
        "trained",
        raw_m=[0, 50, 0, 20, 20, 1, nan, 0],
        out_m=[0, 2, 6, 20, 3, 1, 8, 0],
        sigma_m=[nan, 1, 1, nan, 6, nan, 8, nan],
        kinds=["", "spike", "", "offset", "offset", "offset", "dropout", ""],
    )
    result = figures([flight], "trained")
    assert result.error_m == pytest.approx(5)
    assert result.worst_1_percent_m == pytest.approx(20)
    by_kind = {kind: value for kind, value in result.error_by_kind_m.items() if not isnan(value)}
    assert by_kind == pytest.approx({"spike": 4, "offset": 8, "dropout": 4})
    assert result.recall == pytest.approx(2 / 3)
    assert result.precision == pytest.approx(2 / 3)
    assert result.false_alarms == result.false_alarms_over_5_m == pytest.approx(1 / 3)
    assert result.inside_95_percent_circle == pytest.approx(3 / 4)
    assert result.median_sigma_over_error == pytest.approx(0.75)


def test_each_flight_has_an_equal_say_in_the_error():
    flights = [tally("trained", [1] * 100, [1] * 100), tally("trained", [100], [100])]
    assert figures(flights, "trained").error_m == pytest.approx(10)


def test_a_receivers_ordinary_error_is_not_a_fault_to_catch():
    result = figures([tally("recorded", [4, 5, 6, 5, 80], [4, 5, 6, 5, 7])], "recorded")
    assert (result.recall, result.precision, result.false_alarms) == (1, 1, 0)
