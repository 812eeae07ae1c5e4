"""The replay node, which plays a recorded log on `fix` and the aid topics, with `/clock`."""

from dataclasses import replace
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any

from rclpy.duration import Duration
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import NavSatFix

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import ReadOptions, read_log
from steam_cleaner.messages import fill_message, write_stamp
from steam_cleaner.nodes import topics
from steam_cleaner.nodes.base import BaseNode
from steam_cleaner.nodes.config.settings import ReplaySettings
from steam_cleaner.nodes.heartbeat import FILTER, PREDICTOR
from steam_cleaner.nodes.playback.aid_player import AidPlayer
from steam_cleaner.nodes.playback.timeline import Cue, cues
from steam_cleaner.nodes.readiness import Readiness

_TICK_S = 0.02

_WINDOW = 32
"""Most fixes inside the chain at once. Its best-effort input would drop a flood."""

_STALL_S = 5.0
"""Fixes that have not come out after this long never will: a node must have died."""


class ReplayNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("replay_node", **options)
        self.apply_parameters()
        if not self._settings.log:
            raise InputError("set the log parameter to the path of a log")
        path = Path(self._settings.log).expanduser()
        log = read_log(path, ReadOptions(self._settings.topic)).as_navsat()
        for note in log.notes:
            self.get_logger().info(note)
        self._fixes = log.fixes
        self._recorded = [data for _, data in log.recorded]
        self._cues = cues(self._fixes)
        self._cue: Cue | None = next(self._cues)
        self._waited_s = 0.0
        self._playing = False
        self._inside_chain = 0
        self._subscribed_at = inf
        self._opened_at = self._advanced_at = self._progress_at = monotonic()

        self._output = topics.advertise(self, NavSatFix, topics.FIX)
        self._aids = AidPlayer(self, log if self._settings.aids else replace(log, aids=[]))
        self._clock_output = self.create_publisher(Clock, "/clock", 1)
        self._returns = topics.subscribe(self, NavSatFix, topics.CLEAN, self._on_return, raw=True)
        self._has_chain = False
        self._readiness = Readiness(self, (FILTER, PREDICTOR))
        self.every(_TICK_S, self._tick)
        self.get_logger().info(f"Waiting for a subscriber to {self._output.topic_name}.")

    def apply_parameters(self) -> None:
        self._settings = ReplaySettings(**self.values)

    def _tick(self) -> None:
        now = monotonic()
        if not self._playing:
            self._start_when_ready(now)
            return
        self._has_chain = self.count_publishers(self._returns.topic_name) > 0
        if self._inside_chain and now - self._progress_at > _STALL_S:
            self.complain("stall", f"{self._inside_chain} fixes did not come out of the chain.")
            self._inside_chain = 0
        if not self._has_chain:
            self._inside_chain = 0
        self._play()
        if self._cue is None and not self._inside_chain:
            self._finish()
        elif self._cue is not None and self._waited_s < self._cue.wait and not self._cue.alone:
            self._publish_clock(self._cue.clock - self._cue.wait + self._waited_s)

    def _start_when_ready(self, now: float) -> None:
        if not self._output.get_subscription_count():
            return
        self._subscribed_at = min(self._subscribed_at, now)
        if now - self._opened_at < self._settings.start_delay:
            return
        ready = self._readiness.ready and self._aids.connected
        if ready or now - self._subscribed_at > self._settings.chain_timeout:
            self._readiness.close()
            self._playing, self._advanced_at = True, now
            self.get_logger().info(f"Playing {len(self._fixes)} fixes.")

    def _on_return(self, _data: bytes) -> None:
        if self._inside_chain:
            self._inside_chain -= 1
            self._progress_at = monotonic()
            self._play()

    def _play(self) -> None:
        """Publish every fix that is due, as far as the chain has room."""
        now, rate = monotonic(), self._settings.rate
        self._waited_s += (now - self._advanced_at) * rate
        self._advanced_at = now
        while (cue := self._cue) is not None and (not rate or self._waited_s >= cue.wait):
            # Topics keep no order among themselves, so aids would overtake a queue of fixes.
            one_by_one = self._has_chain and (cue.alone or self._aids.has_any)
            if self._inside_chain >= (1 if one_by_one else _WINDOW):
                self._waited_s = cue.wait  # Time spent waiting for the chain is not made up.
                return
            self._publish_clock(cue.clock)
            self._aids.play_up_to_next_fix()
            self._output.publish(self._message(cue.number))
            self._inside_chain += 1
            self._progress_at = now
            self._waited_s = max(self._waited_s - cue.wait, 0.0)
            self._cue = next(self._cues, None)

    def _message(self, number: int) -> Any:
        if self._recorded:
            return self._recorded[number]
        message = NavSatFix()
        fill_message(message, self._fixes[number])
        return message

    def _publish_clock(self, seconds: float) -> None:
        message = Clock()
        write_stamp(message.clock, seconds)
        self._clock_output.publish(message)

    def _finish(self) -> None:
        if self._settings.loop:
            self._aids.rewind()
            self._cues = cues(self._fixes)
            self._cue, self._waited_s = next(self._cues), 0.0
            return
        self._output.wait_for_all_acked(Duration(seconds=_STALL_S))
        self.get_logger().info(f"Played {len(self._fixes)} fixes.")
        self.finished = True
