"""What the flights hold: classes, rates, speeds, the residuals' spectrum, the features' spread."""

from collections import Counter

import numpy as np

from steam_cleaner.evaluation.columns import Columns
from steam_cleaner.evaluation.metrics import BAD_M, NO_ERROR_M
from steam_cleaner.report.explain.evidence import Evidence
from steam_cleaner.report.explain.outcomes import all_kinds, name_of
from steam_cleaner.report.explain.plots import axis, bars, dots, line, log_axis, plot
from steam_cleaner.report.page import BLUE, GREY, ORANGE, RED, TINT, Html, absent, grid
from steam_cleaner.simulation.signals import Real

_SEGMENT = 32  # fixes in each transform
_SPEED_BINS = 24
_SLOWEST_MPS = 0.05


def section(evidence: Evidence) -> list[Html]:
    return [
        grid(_balance(evidence), _coverage(evidence)),
        grid(_spectrum(evidence), _components(evidence)),
    ]


def _balance(evidence: Evidence) -> Html:
    everything: Counter[str] = Counter()
    asked: Counter[str] = Counter()
    for run in evidence.runs:
        kinds = np.where(run.labels.sound, "", run.trial.kinds).tolist()
        everything.update(kinds)
        asked.update(kinds[row] for row in {question.row for question in run.questions})
    kinds = ["", *all_kinds()]
    names = [name_of(kind) or "sound" for kind in kinds]
    return plot(
        "Class balance",
        f"{everything[''] / everything.total():.0%} of the fixes are sound, so accuracy alone says "
        "little. A check against a straight line clears most of those, so no network sees them.",
        [
            bars(name, [counts[kind] for kind in kinds], names, colour, orientation="h")
            for name, counts, colour in (
                ("all", everything, GREY),
                ("judged by the network", asked, BLUE),
            )
        ],
        log_axis("Fixes"),
        {"autorange": "reversed", "dtick": 1},
        height=100 + 20 * len(kinds),
    )


def _coverage(evidence: Evidence) -> Html:
    speeds: dict[float, list[Real]] = {}
    for run in evidence.sound_runs:
        speeds_mps = Columns.of(run.trial.fixes).speeds_mps()
        speeds.setdefault(run.rate_hz, []).append(np.maximum(speeds_mps, _SLOWEST_MPS))
    joined = {rate_hz: np.concatenate(parts) for rate_hz, parts in sorted(speeds.items())}
    fastest_mps = max(10.0, *(1.01 * values.max() for values in joined.values()))
    edges = np.geomspace(_SLOWEST_MPS, fastest_mps, _SPEED_BINS + 1)
    counts = [np.histogram(values, edges)[0].tolist() for values in joined.values()]
    cells = {
        "type": "heatmap",
        "x": edges.tolist(),
        "y": [f"{rate_hz:g} Hz" for rate_hz in joined],
        "z": [[count or None for count in row] for row in counts],
        "zmin": 0,
        "colorscale": [[0, TINT], [1, BLUE]],
        "colorbar": {"title": {"text": "Fixes"}, "thickness": 12},
        "ygap": 2,
        "hoverongaps": False,
    }
    return plot(
        "Rates and speeds covered",
        "Stronger cells hold more fixes. This page says nothing about a blank one.",
        [cells],
        log_axis("Ground speed (m/s)"),
        {"type": "category", "showgrid": False},
    )


def _spectrum(evidence: Evidence) -> Html:
    title, spectra = "Spectrum of the forecast's errors", []
    for steps in evidence.steps:
        misses = [
            (step.true - np.array([step.straight, step.forecast.displacement]))
            / step.forecast.heading
            for step in steps
        ]
        for start in range(0, len(misses) - _SEGMENT + 1, _SEGMENT // 2):
            segment = np.array(misses[start : start + _SEGMENT]).T * np.hanning(_SEGMENT)
            power = np.abs(np.fft.rfft([segment.real, segment.imag])) ** 2
            # Each segment has an equal say, whether its residuals are millimetres or metres.
            usual = power[:, :1].mean(axis=2, keepdims=True)
            if usual.min() > 0:
                spectra.append(np.log10(power / usual + 1e-9))
    if not spectra:
        return absent(title, f"No stretch has {_SEGMENT} forecasts of a vehicle that moves.")
    decibels, frequency = 10 * np.mean(spectra, axis=0), np.fft.rfftfreq(_SEGMENT)
    traces = [
        line(f"{guess}, {side}", frequency[1:-1], decibels[row, column, 1:-1], color, dash=dash)
        for column, (guess, color) in enumerate([("straight line", GREY), ("predictor", BLUE)])
        for row, (side, dash) in enumerate([("along", "dot"), ("across", "solid")])
    ]
    return plot(
        title,
        "The error of each one-step forecast, along and across the track. Manoeuvres are at the "
        "left and receiver noise at the right. A flat curve leaves no linear pattern to learn.",
        traces,
        axis("Frequency (cycles per fix)"),
        axis("Relative power (dB)"),
    )


def _components(evidence: Evidence) -> Html:
    title = "Principal components of the detector's inputs"
    asked = [(run, question) for run in evidence.runs for question in run.questions]
    if len(asked) < 3:
        return absent(title, "The detector's network was hardly asked.")
    features = np.array([question.features for _, question in asked])
    error_m = np.array([run.labels.raw_error_m[q.row, int(q.is_altitude)] for run, q in asked])
    spread = features.std(axis=0)
    standard = (features - features.mean(axis=0)) / np.where(spread > 1e-9, spread, 1)
    variances, directions = np.linalg.eigh(standard.T @ standard)
    first, second = (standard @ directions[:, [-1, -2]]).T
    classes = (
        (f"over {BAD_M:g} m out", error_m > BAD_M, RED),
        ("slightly out", (error_m > NO_ERROR_M) & (error_m <= BAD_M), ORANGE),
        ("sound", error_m <= NO_ERROR_M, BLUE),
    )
    shares = variances / variances.sum()
    return plot(
        title,
        f"Each dot is a fix that the network judged, with its {features.shape[1]} inputs flattened "
        "to two. Where the colours mix, the network needs the other directions.",
        [dots(name, first[rows], second[rows], color) for name, rows, color in classes],
        axis(f"Direction of most spread ({shares[-1]:.0%} of it)"),
        axis(f"Direction of next most ({shares[-2]:.0%})"),
        legend={"itemsizing": "constant"},
    )
