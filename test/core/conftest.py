import numpy as np
import pytest

from steam_cleaner import Cleaner, Fix
from steam_cleaner.core.geodesy import Frame


class Cruise:
    """A straight flight with a few centimetres of noise, and ways to spoil and measure it."""

    def __init__(
        self, seconds=60, rate=5, velocity=8 + 6j, origin=(47.4, 8.5), eph=1.0, noise_m=0.03
    ):
        self.frame = Frame(*origin)
        time = np.arange(round(seconds * rate)) / rate
        noise = np.random.default_rng(0).normal(0, noise_m, (len(time), 3))
        self.true = velocity * time + noise[:, 0] + 1j * noise[:, 1]
        self.fixes = [
            Fix(1000 + t, *self.frame.unproject(position), 100 + up, 0, eph, 1.5 * eph)
            for t, position, up in zip(
                time.tolist(), self.true.tolist(), noise[:, 2].tolist(), strict=True
            )
        ]

    def set(self, rows, **fields):
        for row in np.atleast_1d(rows):
            self.fixes[row] = self.fixes[row]._replace(**fields)

    def shift(self, rows, offset_m=0j, up_m=0.0, later_s=0.0):
        for row in np.atleast_1d(rows):
            fix = self.fixes[row]
            self.set(row, alt=fix.alt + up_m, time=fix.time + later_s)
            if offset_m:
                lat, lon = self.frame.unproject(self.frame.project(fix.lat, fix.lon) + offset_m)
                self.set(row, lat=lat, lon=lon)

    def keep(self, rows):
        self.fixes, self.true = [self.fixes[row] for row in rows], self.true[list(rows)]

    def clean(self, **parameters):
        """Set `results`, `actions`, `errors`, and the rows that came out `changed`."""
        self.cleaner = Cleaner(**parameters)
        self.results = [self.cleaner.update(fix) for fix in self.fixes]
        self.actions = [result.action for result in self.results]
        pairs = enumerate(zip(self.fixes, self.results, strict=True))
        self.changed = [row for row, (fix, result) in pairs if result.fix is not fix]
        out = [result.fix for result in self.results]
        usable = [fix.status != -1 for fix in out]
        positions = [
            self.frame.project(*fix[1:3]) if ok else np.nan
            for fix, ok in zip(out, usable, strict=True)
        ]
        self.errors = np.abs(np.array(positions) - self.true)
        return self


@pytest.fixture
def cruise():
    return Cruise
