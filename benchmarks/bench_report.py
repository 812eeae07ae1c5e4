"""What `--report` adds to `clean`, for a usual flight and at ten and a hundred times its size."""

import tempfile
import time
from pathlib import Path

from commands import faulty_flights

from steam_cleaner import Cleaner
from steam_cleaner.report.flight import write_report

SIZES = (7_200, 72_000, 720_000)
"""The second is two hours at 10 Hz."""


def main():
    all_fixes = faulty_flights(SIZES[-1])
    all_results = list(map(Cleaner().update, all_fixes))
    before_s = None
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        for size in SIZES:
            began = time.perf_counter()
            write_report(page, all_fixes[:size], all_results[:size])
            seconds = time.perf_counter() - began
            growth = f", {seconds / before_s:.1f} times the last (10 is linear)" if before_s else ""
            print(
                f"{size:>7,} fixes: {page.stat().st_size / 1e6:.1f} MB in {seconds:.2f} s{growth}"
            )
            before_s = seconds


if __name__ == "__main__":
    main()
