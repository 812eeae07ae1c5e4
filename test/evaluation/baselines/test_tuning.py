"""Each baseline, as tuning runs it."""

from functools import partial
from itertools import product

import numpy as np
import pytest

from steam_cleaner.core.fix import Fix
from steam_cleaner.core.geodesy import Frame
from steam_cleaner.evaluation.baselines import angle_diff, gates, kalman, regression, tuning
from steam_cleaner.evaluation.trials import HORIZONTAL, VERTICAL, Trial, damaged_trials
from steam_cleaner.simulation.flight import simulate

BASELINES = {
    "speed": (gates.speed_gate, gates.SPEED_GRID),
    "linear": (partial(regression.regression, degree=1), regression.LINEAR_GRID),
    "polynomial": (partial(regression.regression, degree=2), regression.POLYNOMIAL_GRID),
    "kalman": (kalman.kalman, kalman.GRID),
    "offset": (gates.offset_tracker, gates.OFFSET_GRID),
}
every_baseline = pytest.mark.parametrize(("baseline", "grid"), BASELINES.values(), ids=BASELINES)

TIME = np.arange(200) / 5
LINE = np.column_stack([(8 + 6j) * TIME, 100 + TIME])


def trial_of(raw, truth=LINE, time=TIME):
    fixes = [Fix(stamp, 0, 0) for stamp in time]
    return Trial("trained", fixes, np.full(len(raw), ""), Frame(0, 0), raw, truth)


def tuned_output(baseline, grid, trial):
    return tuning.run(baseline, tuning.tune(baseline, grid, [[trial]]), [trial])[0]


@every_baseline
def test_spikes_and_a_dropout_are_repaired_and_nothing_else_is_moved(baseline, grid):
    raw = LINE.copy()
    raw[50, HORIZONTAL] += 200j
    raw[100, VERTICAL] += 200
    raw[150:155] = np.nan
    output = tuned_output(baseline, grid, trial_of(raw))
    assert np.abs(output.position - LINE).max() < 0.1
    assert np.flatnonzero(output.changed).tolist() == [50, 100]


@every_baseline
def test_a_lasting_jump_is_followed_in_the_end(baseline, grid):
    raw = LINE.copy()
    raw[50:, HORIZONTAL] += 60
    middling = {name: [values[len(values) // 2]] * 2 for name, values in grid.items()}
    output = tuning.run(baseline, middling, [trial_of(raw)])[0]
    assert output.changed[50]
    assert not output.changed[150:].any()


@every_baseline
def test_later_fixes_do_not_change_earlier_output(baseline, grid):
    rng = np.random.default_rng(0)
    whole = damaged_trials(simulate(rng, 60, "multirotor", 5), rng, 1)[1]
    setting = tuning.tune(baseline, grid, [[whole]])
    half = whole._replace(fixes=whole.fixes[:150], raw=whole.raw[:150])
    np.testing.assert_allclose(
        tuning.run(baseline, setting, [half])[0].position,
        tuning.run(baseline, setting, [whole])[0].position[:150],
    )


@every_baseline
def test_tuning_finds_what_running_each_setting_alone_would(baseline, grid):
    rng = np.random.default_rng(1)
    trial = damaged_trials(simulate(rng, 90, "fixed_wing", 2), rng, 1)[1]
    grid = {name: [values[0], values[-1]] for name, values in grid.items()}

    def error_m(output):
        return np.abs(output.position - trial.truth)[:, HORIZONTAL].mean()

    settings = [
        {name: [value, value] for name, value in zip(grid, values, strict=True)}
        for values in product(*grid.values())
    ]
    best_m = min(error_m(tuning.run(baseline, setting, [trial])[0]) for setting in settings)
    assert error_m(tuned_output(baseline, grid, trial)) == pytest.approx(best_m)


def test_regression_extrapolates_as_polyfit_does_on_uneven_stamps():
    rng = np.random.default_rng(2)
    time = np.cumsum(rng.uniform(0.1, 0.3, 30))
    raw = np.column_stack([time**2 + rng.normal(0, 0.1, 30), 0 * time]) + 0j
    raw[-1] = np.nan
    setting = {"fixes": 7, "tolerance_m": 50, "acceleration_mps2": 1, "timeout_s": 3}
    setting = {name: [value, value] for name, value in setting.items()}
    output = tuning.run(BASELINES["polynomial"][0], setting, [trial_of(raw, raw, time)])[0]
    fit = np.polyfit(time[-8:-1], raw[-8:-1, HORIZONTAL].real, 2)
    assert output.position[-1, HORIZONTAL] == pytest.approx(np.polyval(fit, time[-1]), abs=1e-3)


def test_the_angle_diff_method_turns_a_fix_back_onto_an_airliners_arc():
    time = np.arange(200.0)
    arc = 10_000 * np.exp(0.02j * time)
    truth = np.column_stack([arc, 0 * time])
    raw = truth.copy()
    raw[100, HORIZONTAL] = arc[99] + (arc[100] - arc[99]) * np.exp(0.5j)
    baseline = partial(angle_diff.angle_diff, network=angle_diff.train([(time, arc)]))
    output = tuned_output(baseline, angle_diff.GRID, trial_of(raw, truth, time))
    assert abs(raw[100, HORIZONTAL] - arc[100]) > 90
    assert abs(output.position[100, HORIZONTAL] - arc[100]) < 45
    assert not output.changed[:100].any()
