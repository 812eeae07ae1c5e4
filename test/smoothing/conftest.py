import numpy as np
import pytest

from steam_cleaner import Cleaner, Fix
from steam_cleaner.core.aids.samples import Barometer, Odometry, Velocity
from steam_cleaner.core.geodesy import Frame
from steam_cleaner.smoothing import run_with_hindsight


class Weave:
    """A flight that turns and climbs gently, with centimetres of noise. Spoil it, then clean it."""

    def __init__(self, seconds=120, rate=5, origin=(47.4, 8.5), seed=0):
        self.frame, self.rng = Frame(*origin), np.random.default_rng(seed)
        time = self.time = np.arange(round(seconds * rate)) / rate
        self.velocity = 12 + 6j * np.cos(time / 3) - 3 * np.sin(time / 5)
        wander = np.cumsum(self.rng.normal(0, 0.03 / rate**0.5, (3, len(time))), axis=1)
        self.true = 12 * time + 18j * np.sin(time / 3) + 15 * np.cos(time / 5)
        self.true += wander[0] + 1j * wander[1]
        self.true_alt = 100 + 5 * np.sin(time / 7) + wander[2]
        self.position, self.alt = self.true.copy(), self.true_alt.copy()
        self.barometer, self.odometry = self.true_alt - 40, self.true * np.exp(2j)

    def during(self, start_s, stop_s):
        return np.flatnonzero((self.time >= start_s) & (self.time < stop_s))

    def fixes(self):
        rows = zip(self.time.tolist(), self.position.tolist(), self.alt.tolist(), strict=True)
        return [
            Fix(t, *self.frame.unproject(at), alt)
            if at == at
            else Fix(t, np.nan, np.nan, status=-1)
            for t, at, alt in rows
        ]

    def clean(self, aids=(), live=False, fixes=None, **parameters):
        """Set `results`, `errors`, `alt_errors`, `eph`, and the rows that came out `changed`."""
        fixes, inputs = fixes or self.fixes(), []
        for row, fix in enumerate(fixes):
            velocity, odometry = complex(self.velocity[row]), complex(self.odometry[row])
            samples = {
                "velocity": Velocity(fix.time, velocity.real, velocity.imag),
                "barometer": Barometer(fix.time, float(self.barometer[row])),
                "odometry": Odometry(fix.time, odometry.real, odometry.imag),
            }
            inputs += [*(samples[name] for name in aids), fix]
        cleaner = Cleaner(**parameters)
        self.results = list(cleaner.run(inputs)) if live else run_with_hindsight(cleaner, inputs)
        out = [result.fix for result in self.results]
        self.changed = [row for row, fix in enumerate(fixes) if out[row] is not fix]
        self.repaired = [row for row, it in enumerate(self.results) if it.action == "repaired"]
        position = [self.frame.project(*fix[1:3]) if fix.status >= 0 else np.nan for fix in out]
        self.errors = np.abs(np.array(position) - self.true)
        self.alt_errors = np.abs([fix.alt for fix in out] - self.true_alt)
        self.eph = np.array([fix.eph for fix in out])
        self.reasons = {result.reason for result in self.results} - {""}
        return self


@pytest.fixture
def weave():
    return Weave
