"""`steam-cleaner demo`: a simulated flight with faults, through the three nodes over DDS."""

from __future__ import annotations

import argparse
import signal
from pathlib import Path
from typing import TYPE_CHECKING

from steam_cleaner.core.errors import InputError
from steam_cleaner.extras import needs
from steam_cleaner.nodes.main import require_ros

if TYPE_CHECKING:
    from numpy.random import Generator

    from steam_cleaner.core.fix import Fix
    from steam_cleaner.simulation.aids import Heard
    from steam_cleaner.simulation.faults import Damaged

_DURATION_S = 300.0
_RUN_OFFS_FROM_S = 220.0
_RATE_HZ = 5.0
_FAULTS = ["spike", "scatter", "offset", "freeze", "torn", "altitude_spike"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("steam_cleaner_demo"),
        metavar="DIR",
        help="Folder for the flight's bag and its report. Default: %(default)s.",
    )
    parser.add_argument("--seed", type=int, default=0, help="Another number gives another flight.")


def run(args: argparse.Namespace) -> int:
    if args.seed < 0:
        raise InputError(f"seed must be 0 or more, not {args.seed}")
    require_ros()
    import numpy as np

    with needs("logs", "The demo"):
        from steam_cleaner.logs.bags.writer import write_fixes
    with needs("report", "The demo"):
        from steam_cleaner.report.flight import write_report
    from steam_cleaner.core.cleaner import Cleaner
    from steam_cleaner.health import watch_aids
    from steam_cleaner.health.flight import AidTrace
    from steam_cleaner.logs import read_log
    from steam_cleaner.logs.atomic import writing
    from steam_cleaner.nodes.playthrough import play_through
    from steam_cleaner.simulation.aids import inputs
    from steam_cleaner.simulation.flight import simulate

    # So that being killed also stops the nodes.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    bag, report = args.output / "demo_flight", args.output / "demo_report.html"
    rng = np.random.default_rng(args.seed)
    flight = simulate(rng, _DURATION_S, "multirotor", _RATE_HZ, tidy=True)
    damaged, heard = _damage(flight, rng)
    with writing(bag) as draft:
        write_fixes(draft, inputs(damaged.fixes, heard))
    print(f"Wrote {len(flight)} fixes of a simulated multirotor, with faults, to {bag}")
    print("The bag also holds the receiver's velocity and a barometer, which reveal the run-offs.")

    print("Replaying them through the filter, predictor and diagnostics nodes...", flush=True)
    played = play_through(bag, len(flight))
    print(f"\n{_table(flight, damaged, played.fixes)}\n")
    counts = played.diagnostics["repairs"].values
    print(
        f"/diagnostics counted {counts['Passed']} fixes passed, {counts['Repaired']} repaired "
        f"and {counts['Rejected']} rejected."
    )

    # The messages do not carry all that the report shows, so it comes from the same code offline.
    log, cleaner = read_log(bag), Cleaner()
    aids: dict[str, AidTrace] = {}
    results = list(cleaner.run(watch_aids(cleaner, log, aids)))
    truth = np.array([(fix.lat, fix.lon, fix.alt) for fix in flight])
    write_report(report, log.fixes, results, title="Demo flight", truth=truth, log=log, aids=aids)
    print(f"Open {report} in a browser to see each repair.")
    return 0


def _damage(flight: list[Fix], rng: Generator) -> tuple[Damaged, Heard]:
    """Add sudden faults and then run-offs, and make the aids that go with them."""
    from steam_cleaner.core.aids.samples import Barometer, Velocity
    from steam_cleaner.simulation.aids import add_run_offs, share_faults, simulate_aids
    from steam_cleaner.simulation.faults import Damaged, add_faults

    split = round(_RUN_OFFS_FROM_S * _RATE_HZ)
    sudden, smooth = add_faults(flight[:split], rng, _FAULTS), add_run_offs(flight[split:], rng)
    damaged = Damaged(sudden.fixes + smooth.fixes, sudden.kinds + smooth.kinds)
    heard = simulate_aids(flight, rng, (Velocity, Barometer))
    return damaged, share_faults(heard, flight, damaged, rng)


def _table(flight: list[Fix], damaged: Damaged, cleaned: list[Fix]) -> str:
    """Tabulate, by fault, the fixes that the chain acted on and their error before and after."""
    import numpy as np

    from steam_cleaner.core.fix import STATUS_NO_FIX
    from steam_cleaner.core.geodesy import to_metres

    true, raw, clean = (
        np.array([(fix.lat, fix.lon, fix.alt) for fix in fixes])
        for fixes in (flight, damaged.fixes, cleaned)
    )
    rejected = np.array([fix.status == STATUS_NO_FIX for fix in cleaned])
    flagged = rejected | (clean != raw).any(axis=1)
    # A consumer that drops a rejected fix is left with the last one that it was given.
    delivered = clean[np.maximum.accumulate(np.where(rejected, 0, np.arange(len(clean))))]
    before, after = (
        np.hypot(abs(to_metres(lat, lon, true[:, 0], true[:, 1])), alt - true[:, 2])
        for lat, lon, alt in (raw.T, delivered.T)
    )
    kinds = np.array(damaged.kinds)
    rows = {kind: kinds == kind for kind in (*_FAULTS, "run_off") if kind in damaged.kinds}
    rows |= {"all faults": kinds != "", "good fixes": kinds == ""}
    lines = [f"{'':16}{'fixes':>6}{'flagged':>9}{'mean error before':>20}{'after':>10}"]
    lines += [
        f"{name:16}{row.sum():6}{flagged[row].sum():9}"
        f"{before[row].mean():18.2f} m{after[row].mean():8.2f} m"
        for name, row in rows.items()
    ]
    return "\n".join(lines)
