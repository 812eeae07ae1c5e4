"""The whole `clean` command on a long CSV file, beside MovingPandas' `OutlierCleaner`."""

import tempfile
import time
import warnings
from pathlib import Path

import pandas as pd
from commands import clean, faulty_flights, log_makers

SIZES = (100_000, 1_000_000)
TOP_SPEED_MPS = 100


def peer_seconds(log):
    """Reading, building the trajectory and cleaning it. Importing and writing are not charged."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import movingpandas

        began = time.perf_counter()
        table = pd.read_csv(log).dropna(subset=["lat", "lon"]).query("abs(lat) <= 90")
        table["time"] = pd.to_datetime(table["time"], unit="s")
        trajectory = movingpandas.Trajectory(table, 1, t="time", x="lon", y="lat", crs="EPSG:4326")
        movingpandas.OutlierCleaner(trajectory).clean(v_max=TOP_SPEED_MPS, units=("m", "s"))
        return time.perf_counter() - began


def main():
    rates = []
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            log = log_makers.csv(Path(folder, "flight.csv"), faulty_flights(size))
            rate, peer_rate = size / clean(log).seconds, size / peer_seconds(log)
            rates.append(rate)
            print(
                f"{size:>9,} fixes: {rate:,.0f} a second, MovingPandas {peer_rate:,.0f}: "
                f"{rate / peer_rate:.1f} times its rate (target: 4 or more)",
                flush=True,
            )
    print(f"Time per fix, larger over smaller: {rates[0] / rates[-1]:.2f} (1 is linear)")


if __name__ == "__main__":
    main()
