import numpy as np
import pytest

from steam_cleaner import Cleaner
from steam_cleaner.core.aids.samples import Barometer, Velocity
from steam_cleaner.core.geodesy import to_degrees, to_metres
from steam_cleaner.simulation.aids import inputs, share_faults, simulate_aids
from steam_cleaner.simulation.faults import Damaged
from steam_cleaner.simulation.flight import simulate


class AidedFlight:
    """A simulated flight with aids, and ways to spoil and measure it."""

    def __init__(self, seed=0, kinds=(Velocity, Barometer), vehicle="multirotor", rate=5):
        self.rng = np.random.default_rng(seed)
        self.true = simulate(self.rng, 100, vehicle, rate, tidy=True)
        self.fixes = list(self.true)
        self.heard = simulate_aids(self.true, self.rng, kinds)
        self.time = np.array([fix.time - self.true[0].time for fix in self.true])

    def between(self, start_s, end_s):
        return (self.time > start_s) & (self.time <= end_s)

    def ramp(self, start_s, end_s, power=2):
        """Rises from 0 to 1 between the two times, and is 0 outside them."""
        phase = np.maximum(self.time - start_s, 0) / (end_s - start_s)
        return self.between(start_s, end_s) * phase**power

    def displace(self, level_m, up_m=0.0, share=0.0):
        """Add errors to the position, of which the velocity follows `share`."""
        lat, lon, alt = np.array([fix[1:4] for fix in self.true]).T
        level_m, up_m = np.broadcast_arrays(level_m + 0j, up_m)
        places = np.column_stack([*to_degrees(level_m, lat, lon), alt + up_m]).tolist()
        wrong = (level_m != 0) | (up_m != 0)
        self.fixes = [
            fix._replace(lat=place[0], lon=place[1], alt=place[2]) if moved else fix
            for fix, place, moved in zip(self.true, places, wrong, strict=True)
        ]
        damaged = Damaged(self.fixes, np.where(wrong, "run_off", "").tolist())
        self.heard = share_faults(self.heard, self.true, damaged, self.rng, share)
        return self

    def clean(self, aids=True, **parameters):
        """Set `results`, `reasons`, `moved`, the errors, and the aids' `reports` at each fix."""
        cleaner, self.results, self.reports = Cleaner(**parameters), [], []
        for result in cleaner.run(inputs(self.fixes, self.heard) if aids else self.fixes):
            self.results.append(result)
            self.reports.append({report.name: report for report in cleaner.aid_reports()})
        self.reasons = np.array([result.reason for result in self.results])
        self.moved = np.array([result.action != "passed" for result in self.results])
        true = np.array([fix[1:4] for fix in self.true]).T
        lat, lon, alt, _, self.eph, self.epv = np.array([r.fix[1:7] for r in self.results]).T
        self.errors = np.abs(to_metres(lat, lon, true[0], true[1]))
        self.altitude_errors = np.abs(alt - true[2])
        return self

    @property
    def misleading(self):
        """Over 5 m wrong, and over three times the published accuracy."""
        level = self.errors > np.fmax(5, 3 * self.eph)
        return level | (self.altitude_errors > np.fmax(5, 3 * self.epv))

    def causes(self, aid):
        return {reports[aid].cause for reports in self.reports if aid in reports} - {""}


@pytest.fixture
def aided():
    return AidedFlight
