"""The cleaner with no learning in it, which shows what the networks add to its physical rules."""

import numpy as np

from steam_cleaner.core import forecast
from steam_cleaner.core.cleaner import Cleaner
from steam_cleaner.core.detection.suspect import Suspect
from steam_cleaner.core.model import Model, load_model
from steam_cleaner.core.network import Network
from steam_cleaner.core.parameters import Parameters

THRESHOLDS_SIGMAS = (3.0, 6.0, 12.0)
"""The limits to choose from, on a fix's innovation and on its step's."""

# A search for the lowest error on simulated flights chose these.
_TURN_KEPT = 0.8
_LOG_MEAN_ERROR = 0.5  # in units of the window's own accelerations
_STEP_SIGMA_FLOOR_M = 0.3
_WINDOW = 10


def rules_cleaner(threshold_sigmas: float, parameters: Parameters) -> Cleaner:
    """Return a cleaner that doubts a fix more than `threshold_sigmas` from a plain forecast."""

    def opinion(suspect: Suspect) -> tuple[float, float]:
        outlook = suspect.outlook
        steps = map(outlook.step_innovation, {None, outlook.tentative})
        step_sigmas = min(abs(step) / (sigma_m + _STEP_SIGMA_FLOOR_M) for step, sigma_m in steps)
        return suspect.mahalanobis - threshold_sigmas, threshold_sigmas - step_sigmas

    cleaner = Cleaner(parameters, model=Model(load_model().detector, _plain_forecast(), _WINDOW))
    cleaner.opinion = opinion  # so the model's detector is never asked
    return cleaner


def _plain_forecast() -> Network:
    """Return a network that ignores its inputs: it keeps the speed, and most of the last turn."""
    names, outputs = forecast.feature_names(_WINDOW), forecast.output_size(_WINDOW)
    weights, bias = np.zeros((len(names), outputs), np.float32), np.zeros(outputs, np.float32)
    bias[names.index("cross_1")] = _TURN_KEPT
    bias[-2:] = _LOG_MEAN_ERROR
    ones = np.ones(len(names), np.float32)
    return Network(np.zeros_like(ones), ones, [(weights, bias)])
