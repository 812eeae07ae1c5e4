"""The smallest spike that the shipped model catches, at 1, 5 and 10 Hz, on an ordinary receiver."""

import numpy as np

from steam_cleaner import Cleaner
from steam_cleaner.core.geodesy import to_degrees
from steam_cleaner.simulation.flight import simulate
from steam_cleaner.simulation.signals import direction

RATES_HZ = (1, 5, 10)
VEHICLES = ("multirotor", "fixed_wing", "aerobatic")
SIZES_M = (1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
SHARES = (0.5, 0.9)
FLIGHTS, FLIGHT_S, SPIKE_AFTER_S = 15, 160, 20
SEED = 16180


def caught(flight, rate, size_m, rng):
    """Whether each spike was changed. A fresh cleaner meets each, so that none affects the next."""
    length = SPIKE_AFTER_S * rate
    for start in range(0, len(flight), length):
        *before, fix = flight[start : start + length]
        cleaner = Cleaner()
        for sound in before:
            cleaner.update(sound)
        lat, lon = to_degrees(size_m * direction(rng), fix.lat, fix.lon)
        yield cleaner.update(fix._replace(lat=float(lat), lon=float(lon))).action != "passed"


def smallest(recalls, share):
    """The size from which every larger one is caught at least this often."""
    enough = np.minimum.accumulate(recalls[::-1])[::-1] >= share
    return f"{SIZES_M[enough.argmax()]:g} m" if enough.any() else f"over {SIZES_M[-1]} m"


def main():
    count = FLIGHTS * FLIGHT_S // SPIKE_AFTER_S
    print(f"One fix is moved in a random direction, {count} times at each size.")
    print(f"{'':18}" + "".join(f"{f'{share:.0%} caught':>12}" for share in SHARES))
    rng = np.random.default_rng(SEED)
    for rate in RATES_HZ:
        for vehicle in VEHICLES:
            flights = [simulate(rng, FLIGHT_S, vehicle, rate, tidy=True) for _ in range(FLIGHTS)]
            recalls = [
                np.mean([list(caught(flight, rate, size_m, rng)) for flight in flights])
                for size_m in SIZES_M
            ]
            cells = "".join(f"{smallest(recalls, share):>12}" for share in SHARES)
            print(f"{rate:2} Hz {vehicle:12}{cells}")


if __name__ == "__main__":
    main()
