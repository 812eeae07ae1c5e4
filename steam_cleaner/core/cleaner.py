"""The cleaner: one fix in, one result out."""

from collections import Counter
from dataclasses import replace
from typing import Any

from steam_cleaner.core.detector import judge
from steam_cleaner.core.fix import STATUS_FIX, STATUS_NO_FIX, Fix, Result
from steam_cleaner.core.model import Model, load_model
from steam_cleaner.core.opinion import Opinion, network_opinion
from steam_cleaner.core.parameters import Parameters
from steam_cleaner.core.predictor import Predictor
from steam_cleaner.core.stream import Stream
from steam_cleaner.core.verdict import ALL_GOOD, FIRST_FLAGGED, Finding, Verdict

MOST_SOURCES = 8
"""Receivers tracked at once. A further one displaces the oldest."""

_ALL_GOOD_MONITORED = Verdict(monitor_only=True)
_DEFECTS = (Finding.INVALID, Finding.NO_FIX, Finding.LATE)
_PASSED = Result(Fix(0.0, 0.0, 0.0))[1:]


class _Source:
    """All that is kept about one receiver."""

    def __init__(self, model: Model, notices: Counter[str]) -> None:
        self.stream = Stream(model, notices)
        self.predictor = Predictor(self.stream)
        self.last = Result(self.stream.fix)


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
        self._sources: dict[str, _Source] = {}
        self._source = _Source(self.model, self.notices)

    @property
    def stream(self) -> Stream:
        """The state of the receiver last heard from."""
        return self._source.stream

    def update(self, fix: Fix) -> Result:
        """Judge a fix, and repair it if it is bad."""
        source = self._source if fix.frame_id == self._frame_id else self._switch(fix.frame_id)
        stream, parameters = source.stream, self.parameters
        if stream.observe(fix):
            verdict = _ALL_GOOD_MONITORED if parameters.monitor_only else ALL_GOOD
            return self._pass(source, fix, verdict)
        if stream.duplicate:
            return _again(source.last, fix, parameters.monitor_only)
        return self._resolve(source, fix, *judge(stream, parameters, self.opinion))

    def repair(self, fix: Fix, verdict: Verdict) -> Result:
        """Act on the verdict that another cleaner's `update` gave, and give the same result.

        A flagged fix may come with `STATUS_NO_FIX` in place of its own status.
        """
        source = self._source if fix.frame_id == self._frame_id else self._switch(fix.frame_id)
        stream = source.stream
        masked = verdict.flagged and verdict.horizontal is not Finding.NO_FIX
        plain = stream.observe(fix._replace(status=STATUS_FIX) if masked else fix)
        if plain and not (verdict.horizontal or verdict.vertical):
            return self._pass(source, fix, verdict)
        if stream.duplicate and verdict.flagged == source.last.verdict.flagged:
            return _again(source.last, fix, verdict.monitor_only)
        if stream.defect and verdict.horizontal not in _DEFECTS:  # no filter has seen this fix
            verdict = Verdict(stream.defect, Finding.INVALID, verdict.monitor_only)
        elif not stream.has_altitude and verdict.vertical >= FIRST_FLAGGED:
            verdict = verdict._replace(vertical=Finding.INVALID)
        return self._resolve(source, fix, verdict, 0.0)

    def _pass(self, source: _Source, fix: Fix, verdict: Verdict) -> Result:
        if verdict is not ALL_GOOD or source.predictor.widening:
            return self._resolve(source, fix, verdict, 0.0)
        source.stream.accept()
        result = source.last = tuple.__new__(Result, (fix, *_PASSED))  # half the cost of Result()
        return result

    def _resolve(self, source: _Source, fix: Fix, verdict: Verdict, score: float) -> Result:
        stream = source.stream
        result = source.last = source.predictor.resolve(fix, verdict, score, self.parameters)
        if not (stream.late or stream.duplicate):
            stream.settle(verdict)
        return _unchanged(result, fix) if verdict.monitor_only else result

    def _switch(self, frame_id: str) -> _Source:
        """Give each receiver its own track, so that their difference is never taken for motion."""
        self.notices["mixed_sources"] += self._frame_id is not None
        if frame_id not in self._sources:
            if len(self._sources) == MOST_SOURCES:
                del self._sources[next(iter(self._sources))]
            self._sources[frame_id] = _Source(self.model, self.notices)
        self._frame_id, self._source = frame_id, self._sources[frame_id]
        return self._source


def _again(last: Result, fix: Fix, monitor_only: bool) -> Result:
    """Give a duplicate the result of its original."""
    verdict = last.verdict._replace(monitor_only=monitor_only)
    if last.action == "passed":
        result = Result(fix, verdict=ALL_GOOD._replace(monitor_only=monitor_only))
        if last.fix.eph > fix.eph or last.fix.epv > fix.epv:  # still widened
            result = result._replace(fix=fix._replace(eph=last.fix.eph, epv=last.fix.epv))
    else:
        out = last.fix._replace(time=fix.time, received=fix.received)
        result = last._replace(fix=out, verdict=verdict)
    return _unchanged(result, fix) if monitor_only else result


def _unchanged(result: Result, fix: Fix) -> Result:
    """Keep what a result reports, but deliver the fix as it came."""
    action = "rejected" if fix.status == STATUS_NO_FIX else "passed"
    return result._replace(fix=fix, action=action, sigma=0.0, sigma_alt=0.0)  # type: ignore[arg-type]
