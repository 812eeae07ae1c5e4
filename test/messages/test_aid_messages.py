from math import nan
from types import SimpleNamespace as Message

import numpy as np
import pytest

from steam_cleaner.core.aids.samples import Barometer, Odometry, Velocity
from steam_cleaner.messages import AID_ADAPTERS, aids


def twist(z):
    return Message(linear=Message(x=1.0, y=2.0, z=z))


def uncertain_twist(variance):
    return Message(twist=twist(0.0), covariance=np.eye(6).ravel() * variance)


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        (aids.TWIST, {"twist": twist(3.0)}, Velocity(5.25, 1, 2, 3)),
        (aids.TWIST, {"twist": twist(0.0)}, Velocity(5.25, 1, 2, nan)),
        (aids.TWIST_WITH_COVARIANCE, {"twist": uncertain_twist(4)}, Velocity(5.25, 1, 2, 0, 2)),
        (aids.TWIST_WITH_COVARIANCE, {"twist": uncertain_twist(-1)}, Velocity(5.25, 1, 2, 0)),
        (aids.PRESSURE, {"fluid_pressure": 89_874.6}, Barometer(5.25, 1000)),
        (aids.PRESSURE, {"fluid_pressure": 898.746}, Barometer(5.25, 1000)),
        (aids.PRESSURE, {"fluid_pressure": 0.0}, Barometer(5.25, nan)),
        (
            aids.ODOMETRY,
            {"pose": Message(pose=Message(position=twist(3.0).linear))},
            Odometry(5.25, 1, 2, 3),
        ),
    ],
)
def test_each_message_gives_its_sample(kind, fields, expected):
    header = Message(stamp=Message(sec=5, nanosec=250_000_000))

    sample = AID_ADAPTERS[kind](Message(header=header, **fields))

    assert type(sample) is type(expected)
    assert sample == pytest.approx(expected, rel=1e-5, nan_ok=True)
