"""What a model costs: weights, bytes and time."""

import numpy as np

from steam_cleaner.core.model import Model
from steam_cleaner.core.network import Network
from steam_cleaner.report.explain.evidence import Evidence
from steam_cleaner.report.page import Html, Tile, paragraph, table, tiles


def section(model: Model, evidence: Evidence) -> list[Html]:
    networks = {"Detector": model.detector, "Predictor": model.predictor}
    micros = 1e6 * np.concatenate([run.seconds for run in evidence.runs])
    asked = sum(len({question.row for question in run.questions}) for run in evidence.runs)
    figures = {
        "weights": f"{sum(network.size for network in networks.values()):,}",
        "bytes": f"{sum(map(_bytes, networks.values())):,}",
        "mean time per fix": f"{micros.mean():,.0f} µs",
        "median": f"{np.median(micros):,.0f} µs",
        "99th percentile": f"{np.percentile(micros, 99):,.0f} µs",
        "of fixes reach the detector's network": f"{asked / len(micros):.0%}",
    }
    rows = [
        [name, _layers(network), f"{network.size:,}", f"{_bytes(network):,}"]
        for name, network in networks.items()
    ]
    return [
        tiles(Tile(value, name) for name, value in figures.items()),
        table(["Network", "Layers", "Weights", "Bytes"], rows, wide=True),
        paragraph("Processor time to clean one fix, with faults, on the computer that wrote this."),
    ]


def _layers(network: Network) -> str:
    return "-".join(map(str, [len(network.mean), *(len(bias) for _, bias in network.layers)]))


def _bytes(network: Network) -> int:
    arrays = [network.mean, network.scale, *(array for layer in network.layers for array in layer)]
    return sum(array.nbytes for array in arrays)
