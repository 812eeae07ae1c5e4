import numpy as np

from steam_cleaner.core.geodesy import to_metres
from steam_cleaner.core.network import Network
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.evaluation.rules import rules_cleaner
from steam_cleaner.simulation.flight import simulate


def test_an_offset_is_repaired_without_a_trained_network(monkeypatch):
    layers_run, forward = set(), Network.__call__

    def counted(network, features):
        layers_run.add(len(network.layers))
        return forward(network, features)

    monkeypatch.setattr(Network, "__call__", counted)
    cleaner = rules_cleaner(6.0, Parameters())
    for row, fix in enumerate(simulate(np.random.default_rng(0), 40, "fixed_wing", 5, tidy=True)):
        is_bad = 100 <= row < 115
        result = cleaner.update(fix._replace(lat=fix.lat + 0.0005 * is_bad))
        assert result.action == ("repaired" if is_bad else "passed")
        assert abs(to_metres(result.fix.lat, result.fix.lon, fix.lat, fix.lon)) < 2
    assert layers_run == {1}
