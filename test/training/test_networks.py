import numpy as np
import pytest

from steam_cleaner.core.model import load_model
from steam_cleaner.core.motion.history import History
from steam_cleaner.training import networks
from steam_cleaner.training.flights import make_pair
from steam_cleaner.training.recording import Samples, detector_samples, predictor_samples


@pytest.mark.parametrize("part", ["detector", "predictor"])
def test_keras_and_numpy_agree_on_the_shipped_model(part):
    model, rng = load_model(), np.random.default_rng(0)
    samples = Samples.join(
        [
            detector_samples(make_pair((seed,)), model, rng, taught=False)
            if part == "detector"
            else predictor_samples(make_pair((seed,)), model, rng, taught=False, stride=5)
            for seed in range(6)
        ]
    )
    network = getattr(model, part)
    assert len(samples.features) > 200
    expected = np.array(networks.to_keras(network)(samples.features))
    assert network(samples.features) == pytest.approx(expected, abs=1e-3)
    assert network(samples.features[0].tolist()) == pytest.approx(expected[0], abs=1e-3)


def test_the_loss_is_least_where_the_flight_code_lands():
    """The loss and `Window.forecast` each read the network's outputs, and must do so alike."""
    model, history = load_model(), History(is_altitude=False)
    for second in range(30):
        history.append(second, 60 * np.exp(-0.01j * second**2), 0j, 1.0)
    window = history.window(model.window, 1.0, 0.0)
    features = np.float32([window.features(2.0)])
    landed = window.target(window.forecast(model.predictor, 2.0).displacement, 2.0)

    def loss(nudge):
        target = np.float32([landed]) + np.float32(nudge)
        return networks.mean_loss(
            model.predictor, networks.predictor_loss, Samples(features, target)
        )

    assert all(loss(0) < loss(nudge) for nudge in 0.002 * np.vstack([np.eye(2), -np.eye(2)]))


def test_normalisation_survives_a_constant_feature():
    rng = np.random.default_rng(0)
    features = np.float32(np.c_[rng.normal(5, 2, 500), np.full(500, 7.0)])
    network = networks.fresh(features, [8], 2, rng)
    assert network.mean == pytest.approx([5, 7], abs=0.2)
    assert np.abs(network([5.0, 8.0])).max() < 1
