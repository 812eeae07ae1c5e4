"""A trained model and its folder: `model.json` (format and card) and `weights.npz` (numbers)."""

import json
import zlib
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from steam_cleaner.core import features, forecast
from steam_cleaner.core.errors import InputError
from steam_cleaner.core.migration import from_version_1
from steam_cleaner.core.network import Array, Network

FORMAT_VERSION = 2
SHIPPED = Path(__file__).parents[1] / "models" / "default"
CARD_FILE, WEIGHTS_FILE = "model.json", "weights.npz"
LARGEST_FILE_BYTES = 64_000_000

DETECTOR_INPUTS = len(features.FEATURE_NAMES)
DETECTOR_OUTPUTS = 2
WINDOW_LIMITS = (3, 16)

_LARGEST_VALUE = 1e6  # training leaves none near it, and larger ones would overflow in flight
# A header can claim an array that fills any memory, and JSON can nest past any stack.
_DAMAGE = (
    ValueError,
    TypeError,
    AttributeError,
    EOFError,
    BadZipFile,
    zlib.error,
    MemoryError,
    RuntimeError,
)


@dataclass(frozen=True, eq=False)
class Model:
    """The two networks, and a card that says where they came from."""

    detector: Network
    predictor: Network
    window: int
    """How many chords of the track the predictor reads."""
    card: dict[str, Any] = field(default_factory=dict)
    name: str = "unsaved"


def save_model(model: Model, folder: Path) -> None:
    arrays: dict[str, Any] = {}
    for name, network in (("detector", model.detector), ("predictor", model.predictor)):
        arrays |= {f"{name}_mean": network.mean, f"{name}_scale": network.scale}
        for index, (weights, bias) in enumerate(network.layers):
            arrays |= {f"{name}_weights_{index}": weights, f"{name}_bias_{index}": bias}
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / WEIGHTS_FILE, **arrays)
    header = {
        "format_version": FORMAT_VERSION,
        "window": model.window,
        "weights_sha256": sha256((folder / WEIGHTS_FILE).read_bytes()).hexdigest(),
        "card": model.card,
    }
    (folder / CARD_FILE).write_text(json.dumps(header, indent=1) + "\n", encoding="utf-8")


def load_model(path: str | Path = "") -> Model:
    """Load the model in a folder, or the shipped one. No code in the folder is ever run."""
    return _load(Path(path).expanduser(), str(path)) if path else _shipped()


@cache
def _shipped() -> Model:
    return _load(SHIPPED, "shipped")


def _load(folder: Path, label: str) -> Model:
    try:
        header = json.loads(_read(folder / CARD_FILE))
        if (version := _whole(header, "format_version", 1, 1000)) > FORMAT_VERSION:
            raise InputError(
                f"model {folder} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade steam_cleaner"
            )
        data = _read(folder / WEIGHTS_FILE)
        digest, window = sha256(data).hexdigest(), _whole(header, "window", *WINDOW_LIMITS)
        if digest != header["weights_sha256"]:
            raise ValueError(f"{WEIGHTS_FILE} does not match its checksum")
        if sum(entry.file_size for entry in ZipFile(BytesIO(data)).infolist()) > LARGEST_FILE_BYTES:
            raise ValueError(f"{WEIGHTS_FILE} unpacks to over {LARGEST_FILE_BYTES // 10**6} MB")
        arrays = dict(np.load(BytesIO(data), allow_pickle=False))
        inputs, outputs = len(forecast.feature_names(window)), forecast.output_size(window)
        stored = len(features.VERSION_1_NAMES) if version == 1 else DETECTOR_INPUTS
        detector = _network(arrays, "detector", stored, DETECTOR_OUTPUTS)
        return Model(
            from_version_1(detector) if version == 1 else detector,
            _network(arrays, "predictor", inputs, outputs),
            window,
            dict(header["card"]),
            f"{label} ({digest[:8]})",
        )
    except InputError:
        raise
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}"
        raise InputError(f"model must be a folder that `train` wrote ({cause})") from error
    except KeyError as error:
        raise InputError(f"model {folder} is damaged: {error} is missing") from error
    except _DAMAGE as error:
        raise InputError(f"model {folder} is damaged: {' '.join(str(error).split())}") from error


def _whole(header: dict[str, Any], name: str, least: int, most: int) -> int:
    value = header[name]
    if type(value) is not int or not least <= value <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most}")
    return value


def _read(path: Path) -> bytes:
    if path.stat().st_size > LARGEST_FILE_BYTES:
        raise ValueError(f"{path.name} is over {LARGEST_FILE_BYTES // 10**6} MB")
    return path.read_bytes()


def _network(arrays: dict[str, Any], name: str, inputs: int, outputs: int) -> Network:
    def array(part: str, shape: tuple[int, ...]) -> Array:
        stored = arrays[f"{name}_{part}"]
        if stored.shape != shape or not (np.abs(stored) < _LARGEST_VALUE).all():
            raise ValueError(f"{name}_{part} has the wrong shape, or an absurd value")
        values: Array = stored.astype(np.float32)
        return values

    count = max(1, sum(key.startswith(f"{name}_bias_") for key in arrays))
    sizes = [inputs, *(arrays[f"{name}_bias_{index}"].size for index in range(count - 1)), outputs]
    layers = [
        (array(f"weights_{index}", (sizes[index], size)), array(f"bias_{index}", (size,)))
        for index, size in enumerate(sizes[1:])
    ]
    scale = array("scale", (inputs,))
    if scale.min() < 1 / _LARGEST_VALUE:
        raise ValueError(f"{name}_scale is too small")
    return Network(array("mean", (inputs,)), scale, layers)
