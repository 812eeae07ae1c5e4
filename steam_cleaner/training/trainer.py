"""The course of a training run: rounds of flying the current model and learning from the result.

Each round's samples come from the model that the last round left, so the networks meet their own
mistakes. Only the first rounds of a new model are flown by the teacher, who knows the truth.
"""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from math import ceil, inf
from platform import python_version
from typing import Any, Literal, NamedTuple

import numpy as np
from tqdm import tqdm

from steam_cleaner import __version__
from steam_cleaner.core import forecast
from steam_cleaner.core.model import DETECTOR_INPUTS, DETECTOR_OUTPUTS, Model
from steam_cleaner.core.network import Network
from steam_cleaner.training import networks
from steam_cleaner.training.provenance import commit
from steam_cleaner.training.recording import Samples, detector_samples, predictor_samples
from steam_cleaner.training.settings import Settings
from steam_cleaner.training.split import Flights, Split
from steam_cleaner.training.supply import Recorder, Supply

Part = Literal["predictor", "detector"]


class Round(NamedTuple):
    part: Part
    flights: int
    epochs: int
    rate: float
    anew: bool = False
    """Start from random weights, normalised for this round's samples."""
    taught: bool = False


FROM_SCRATCH = (
    Round("predictor", 600, 6, 3e-3, anew=True, taught=True),
    Round("detector", 800, 10, 3e-3, anew=True, taught=True),
    Round("detector", 1200, 12, 3e-3, anew=True),
    Round("predictor", 3000, 16, 3e-3, anew=True),
    Round("detector", 3000, 12, 3e-3, anew=True),
    Round("detector", 6000, 10, 3e-3),
    Round("detector", 15000, 12, 3e-3),
)
FINE_TUNING = (
    Round("predictor", 900, 12, 3e-4),
    Round("detector", 2000, 10, 2e-4),
)

_BLUR = {"predictor": 0.0, "detector": 0.1}  # or the detector learns single episodes by heart
_LOG_SHARE = 0.3  # of the training flights; the rest are simulated, so that nothing is forgotten
_HELD_OUT_LOG_SHARE = 0.5
_HELD_OUT_FLIGHTS = (8, 1000)  # at least and at most; otherwise an eighth of the round
_FEWEST_FLIGHTS = 12
_PATIENCE_EPOCHS = 4
_TRAINING, _VALIDATION, _TEST = range(3)


class Trainer:
    """Runs the rounds. `model` is always the best so far, so a run can be cut short."""

    def __init__(
        self, start: Model | None, split: Split, settings: Settings, say: Callable[[str], None]
    ) -> None:
        self._split, self._settings, self._say = split, settings, say
        self._rounds = FINE_TUNING if start else FROM_SCRATCH
        self._model = start or _blank(settings.window)
        self._start_name = start.name if start else "scratch"
        self._trained: set[Part] = {"predictor", "detector"} if start else set()
        self._rng = np.random.default_rng(settings.seed)
        self._detector_samples: list[Samples] = []
        self._curves: dict[Part, list[dict[str, float]]] = {}
        self._losses: dict[Part, dict[str, float]] = {}
        self._flown = 0
        self._commit = commit()
        self.finished = False

    @property
    def model(self) -> Model | None:
        """The best model yet, with its card, or None until both networks have had some training."""
        if len(self._trained) < 2 or not self._curves:
            return None
        card: dict[str, Any] = {
            "data": {"simulated_or_logged_flights": self._flown, **self._split.sources},
            "commit": self._commit,
            "started_from": self._start_name,
            "finished": self.finished,
            "seed": self._settings.seed,
            "settings": asdict(self._settings),
            "versions": {
                "steam_cleaner": __version__,
                "python": python_version(),
                "numpy": np.__version__,
            }
            | networks.versions(),
            "losses": self._losses,
            "curves": self._curves,
        }
        return replace(self._model, card=card, name="new")

    def run(self, supply: Supply) -> None:
        for number, step in enumerate(self._rounds, 1):
            label = f"Round {number} of {len(self._rounds)}, {step.part}"
            fly = partial(self._fly, supply, step, number, label)
            samples = fly(_TRAINING, self._split.training)
            validation = fly(_VALIDATION, self._split.validation)
            if step.part == "predictor":
                self._detector_samples = []  # they describe a predictor that is about to change
            elif not step.taught:
                self._detector_samples.append(samples)
                samples = Samples.join(self._detector_samples)
            epochs = self._fit(step, samples, validation, label)
            network, loss = getattr(self._model, step.part), self._loss(step.part)
            sets = {"training": samples, "validation": validation}
            if all(later.part != step.part for later in self._rounds[number:]):
                sets["test"] = fly(_TEST, self._split.test)
            losses = {name: networks.mean_loss(network, loss, rows) for name, rows in sets.items()}
            self._losses[step.part] = losses
            self._say(
                f"{label}: {len(samples.features):,} samples, {epochs} epochs, "
                f"validation loss {losses['validation']:.3f}"
            )
        self.finished = True

    def _fly(
        self, supply: Supply, step: Round, number: int, label: str, purpose: int, logs: Flights
    ) -> Samples:
        settings = self._settings
        count, log_share = max(ceil(step.flights * settings.effort), _FEWEST_FLIGHTS), _LOG_SHARE
        if purpose == _TRAINING:
            self._flown += count
        else:
            count, log_share = int(np.clip(count // 8, *_HELD_OUT_FLIGHTS)), _HELD_OUT_LOG_SHARE
        recorder: Recorder = partial(detector_samples, model=self._model, taught=step.taught)
        if step.part == "predictor":
            recorder = partial(
                predictor_samples, model=self._model, taught=step.taught, stride=settings.stride
            )
        seed = (settings.seed, number, purpose)
        return supply.samples(recorder, count, logs, log_share, seed, label)

    def _loss(self, part: Part) -> networks.Loss:
        if part == "predictor":
            return networks.predictor_loss
        return networks.detector_loss(self._settings.class_weight)

    def _fit(self, step: Round, samples: Samples, validation: Samples, label: str) -> int:
        """Train one network, and keep its best epoch. Return how many epochs were run."""
        loss, network = self._loss(step.part), getattr(self._model, step.part)
        best = networks.mean_loss(network, loss, validation) if step.part in self._trained else inf
        if step.anew:
            width, outputs = self._settings.width, len(network.layers[-1][1])
            network = networks.fresh(samples.features, (width, width // 2), outputs, self._rng)
        curve, best_epoch = [], 0
        epochs = networks.fit(
            network, loss, samples, step.epochs, step.rate, _BLUR[step.part], self._rng
        )
        bar = tqdm(epochs, label, step.epochs, unit=" epochs", leave=False, disable=None)
        for epoch, (network, training_loss) in enumerate(bar, 1):
            validation_loss = networks.mean_loss(network, loss, validation)
            curve.append({"training": training_loss, "validation": validation_loss})
            self._curves[step.part] = curve
            if validation_loss < best:
                best, best_epoch = validation_loss, epoch
                self._model = replace(self._model, **{step.part: network})  # type: ignore[arg-type]
                self._trained.add(step.part)
            # While the learning rate is high, the loss says little about where it will end.
            elif epoch - max(best_epoch, 2 * step.epochs // 3) >= _PATIENCE_EPOCHS:
                break
        bar.close()
        return len(curve)


def _blank(window: int) -> Model:
    """A model that answers 0 to everything, which for the predictor is a straight line."""

    def silent(inputs: int, outputs: int) -> Network:
        layer = np.zeros((inputs, outputs), np.float32), np.zeros(outputs, np.float32)
        return Network(np.zeros(inputs, np.float32), np.ones(inputs, np.float32), [layer])

    predictor = silent(len(forecast.feature_names(window)), forecast.output_size(window))
    return Model(silent(DETECTOR_INPUTS, DETECTOR_OUTPUTS), predictor, window)
