"""The whole `clean` command on a long CSV file, beside MovingPandas' `OutlierCleaner`."""

import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from commands import clean, faulty_flights, log_makers

SIZES = (100_000, 1_000_000)
TOP_SPEED_MPS = 100


def peer_seconds(log):
    """Reading, building the trajectory and cleaning it. Importing and writing are not charged."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import movingpandas
        import pandas as pd

        began = time.process_time()
        table = pd.read_csv(log).dropna(subset=["lat", "lon"]).query("abs(lat) <= 90")
        table["time"] = pd.to_datetime(table["time"], unit="s")
        trajectory = movingpandas.Trajectory(table, 1, t="time", x="lon", y="lat", crs="EPSG:4326")
        movingpandas.OutlierCleaner(trajectory).clean(v_max=TOP_SPEED_MPS, units=("m", "s"))
        return time.process_time() - began


def write_log(path, size):
    return log_makers.csv(path, faulty_flights(size))


def main(sizes):
    print("In processor time. Targets: 8 times MovingPandas' rate, and 0.4 GB per million fixes.")
    # A worker does all that is large, or the command would be charged with this process's memory.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as worker:
        for size in sizes:
            log = worker.submit(write_log, Path(folder, "flight.csv"), size).result()
            cost, peer_s = clean(log), worker.submit(peer_seconds, log).result()
            print(
                f"{size:>9,} fixes: {size / cost.cpu_seconds:,.0f} a second, MovingPandas "
                f"{size / peer_s:,.0f}: {peer_s / cost.cpu_seconds:.1f} times its rate. "
                f"Peak memory {cost.peak_mib * 2**20 / 1e9:.2f} GB",
                flush=True,
            )


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or SIZES)
