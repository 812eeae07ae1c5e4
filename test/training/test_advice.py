import pytest

from steam_cleaner.evaluation.closed_loop import Score
from steam_cleaner.training.advice import Standing, advise


def standing(error_m=1.0, false_alarms=0.0, simulated_m=1.0):
    return Standing(Score(error_m, 0.9, 0.9, false_alarms, 0), Score(simulated_m, 0.9, 0.9, 0, 0))


@pytest.mark.parametrize(
    ("new", "fly", "why"),
    [
        (standing(0.9), True, "10% lower"),
        (standing(0.995), False, "no better"),
        (standing(1.2), False, "20% higher"),
        (standing(0.5, false_alarms=0.002), False, "good fixes"),
        (standing(0.5, simulated_m=1.5), False, "unlike yours"),
    ],
)
def test_only_a_clear_and_harmless_gain_is_worth_flying(new, fly, why):
    verdict, reason = advise(new, standing())
    assert verdict == fly
    assert why in reason
