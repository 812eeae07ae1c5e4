"""The cleaner: one fix in, one result out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from steam_cleaner.core.aids.monitor import AidReport
from steam_cleaner.core.aids.samples import Aid
from steam_cleaner.core.detection.detector import Opinion, network_opinion
from steam_cleaner.core.fix import Fix, Result
from steam_cleaner.core.model import Model, load_model
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.receiver import Receiver
from steam_cleaner.core.repair import Assessment, resolve

MOST_RECEIVERS = 8
"""Tracked at once. A further one displaces the oldest."""

_PASSED = Result(Fix(0.0, 0.0, 0.0))[1:]


class Cleaner:
    """Flags and repairs a stream of fixes, in order and with no look-ahead.

    >>> cleaner = Cleaner(bridge_dropouts=True)
    >>> cleaner.update(Fix(time=12.4, lat=47.3977, lon=8.5456, alt=488.0)).action
    'passed'

    Keywords are the fields of `Parameters`, and `model` may also be a `Model` or a `Path`.
    """

    def __init__(self, parameters: Parameters | None = None, **overrides: Any) -> None:
        model = overrides.pop("model", None)
        if model is not None and not isinstance(model, Model):
            overrides["model"] = str(model)
        self.parameters = replace(parameters or Parameters(), **overrides)
        """May be replaced at any time, but the model stays."""
        self.model = model if isinstance(model, Model) else load_model(self.parameters.model)
        self.opinion: Opinion = network_opinion(self.model.detector)
        """The detector's network. Training and evaluation put others in its place."""
        self.notices: Counter[str] = Counter()
        """Counts of `stamps_unusable`, `clock_jump`, `late` and `mixed_sources`."""
        self.reset()

    def reset(self) -> None:
        """Forget the flight so far."""
        self._frame_id: str | None = None
        self._receivers: dict[str, Receiver] = {}
        self.receiver = Receiver(self.model, self.notices)
        """The state of the receiver last heard from."""

    def update(self, fix: Fix) -> Result:
        """Judge a fix, and repair it if it is bad."""
        parameters = self.parameters
        receiver = self.receiver if fix.frame_id == self._frame_id else self._switch(fix.frame_id)
        assessment = receiver.assess(fix, parameters, self.opinion)
        if assessment is None and not parameters.monitor_only:
            return tuple.__new__(Result, (fix, *_PASSED))  # half the cost of Result()
        return resolve(self._as_set(assessment, fix), parameters.bridge_dropouts)

    def aid(self, sample: Aid) -> None:
        """Take in a velocity, a barometer's altitude or odometry, as it arrives among the fixes."""
        for receiver in self._receivers.values() or (self.receiver,):
            receiver.aids.hear(sample)

    def run(self, inputs: Iterable[Fix | Aid]) -> Iterator[Result]:
        """Take fixes and aids' samples in order of arrival, and yield a result for each fix."""
        for item in inputs:
            if isinstance(item, Fix):
                yield self.update(item)
            else:
                self.aid(item)

    def aid_reports(self) -> list[AidReport]:
        """Describe each aid that has been heard."""
        return self.receiver.aids.reports()

    def assess(self, fix: Fix) -> Assessment:
        """Do the filter's half of `update`. `repair.resolve` does the rest, and needs no state."""
        return self._assess(fix, self.opinion)

    def bridge(self, fix: Fix) -> Result:
        """As `update`, but with no detector: only invalid fixes and dropouts are repaired."""
        return resolve(self._assess(fix, None), self.parameters.bridge_dropouts)

    def _assess(self, fix: Fix, opinion: Opinion | None) -> Assessment:
        receiver = self.receiver if fix.frame_id == self._frame_id else self._switch(fix.frame_id)
        return self._as_set(receiver.assess(fix, self.parameters, opinion), fix)

    def _as_set(self, assessment: Assessment | None, fix: Fix) -> Assessment:
        assessment = assessment or Assessment(fix)
        if not self.parameters.monitor_only:
            return assessment
        return assessment._replace(fix=fix, verdict=assessment.verdict._replace(monitor_only=True))

    def _switch(self, frame_id: str) -> Receiver:
        """Give each receiver its own track, so that their difference is never taken for motion."""
        receivers = self._receivers
        self.notices["mixed_sources"] += bool(receivers)
        if frame_id not in receivers:
            if len(receivers) == MOST_RECEIVERS:
                del receivers[next(iter(receivers))]
            receivers[frame_id] = Receiver(self.model, self.notices) if receivers else self.receiver
        self._frame_id, self.receiver = frame_id, receivers[frame_id]
        return self.receiver
