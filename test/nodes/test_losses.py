"""One mishap in the chain, at each point of a fault, never makes a fix confidently wrong."""

import math

import numpy as np
import pytest
from sensor_msgs.msg import NavSatFix

BEFORE, DURING, AFTER = 40, 8, 12
HARM_M = 5.0


def offset(receiver):
    return [receiver.spike() for _ in range(DURING)]


def scatter(receiver):
    return [receiver.fix(east_m) for east_m in (40, -25, 60, 0, -45, 30, -60, 20)]


class Station:
    """One node by itself, so that the test is the link to the next."""

    def __init__(self, rig, kind, source, sink):
        self._rig, self._kind, self._node = rig, kind, None
        self._publisher = rig.node.create_publisher(NavSatFix, f"{kind}/{source}", 1000)
        self._heard = rig.collect(f"{kind}/{sink}")

    def restart(self):
        if self._node:
            self._rig.remove(self._node)
        [self._node] = self._rig.add(self._kind, namespace=self._kind)
        self._rig.wait_for(lambda: self._publisher.get_subscription_count() == 1)

    def pass_on(self, messages, mishap=None, at=0):
        """Start afresh, and lose one message. If the node is killed, that is where it dies."""
        self.restart()
        if mishap is None:
            return self._send(messages)
        before = self._send(messages[:at])
        if mishap == "killed":
            self.restart()
        return before + self._send(messages[at + 1 :])

    def _send(self, messages):
        self._heard.clear()
        for message in messages:
            self._publisher.publish(message)
        self._rig.wait_for(lambda: len(self._heard) == len(messages))
        return list(self._heard)


@pytest.mark.parametrize("fault", [offset, scatter])
@pytest.mark.parametrize("mishap", ["lost", "killed"])
@pytest.mark.parametrize("victim", ["filter", "predictor"])
def test_no_fix_is_both_worsened_and_misleading(rig, receiver, victim, mishap, fault):
    raw = [*receiver.cruise(BEFORE), *fault(receiver), *receiver.cruise(AFTER)]
    ahead = Station(rig, "filter", "fix", "fix/flagged")
    behind = Station(rig, "predictor", "fix/flagged", "fix/clean")
    flagged = ahead.pass_on(raw)
    undisturbed = behind.pass_on(flagged)
    assert max(map(receiver.error_m, undisturbed, range(len(raw)))) < HARM_M

    for at in range(BEFORE - 1, BEFORE + DURING + 2):
        if victim == "filter":
            clean = behind.pass_on(ahead.pass_on(raw, mishap, at))
        else:
            clean = behind.pass_on(flagged, mishap, at)
            assert clean == undisturbed[:at] + undisturbed[at + 1 :]

        for number, message in zip(np.delete(range(len(raw)), at), clean, strict=True):
            error_m = receiver.error_m(message, number)
            worsened = error_m > receiver.error_m(raw[number], number) + HARM_M
            stated_m = math.sqrt(message.position_covariance[0])
            misleading = message.status.status != -1 and error_m > max(HARM_M, 3 * stated_m)
            assert not (worsened and misleading), f"fix {number}, after a mishap at {at}"
