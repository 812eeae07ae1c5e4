"""What all the nodes share: checked parameters, steady timers and throttled logging."""

import os
import sys
from collections.abc import Callable
from math import inf
from time import monotonic
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import ParameterException
from rclpy.node import Node

from steam_cleaner.core.errors import InputError
from steam_cleaner.core.parameters import Spec
from steam_cleaner.nodes.config import overrides, parameter_files
from steam_cleaner.nodes.config.settings import DECLARED, NUMBERED, READ_ONLY

_LOG_INTERVAL_S = 10.0


class BaseNode(Node):
    """A node with the parameters that `settings.DECLARED` lists for it."""

    finished = False
    """Set by a node that has done its work, to end the process."""

    def __init__(self, name: str, **options: Any) -> None:
        try:
            super().__init__(name, **options)
        except ParameterException as error:
            raise InputError(str(error)) from error
        self.kind = name
        """The node's own name, whatever it has been renamed to."""
        self._overrides_folder = os.environ.get(overrides.FOLDER_VARIABLE, "")
        self._specs = {spec.name: spec for spec in DECLARED[name]}
        self._logged_at: dict[str, float] = {}
        self.values = {spec.name: self._declare(spec) for spec in self._specs.values()}
        given = parameter_files.read_arguments(options.get("cli_args") or sys.argv)
        path = self.get_fully_qualified_name()
        parameter_files.refuse_slips(given, name, path, self.has_parameter)
        self.add_on_set_parameters_callback(self._on_set_parameters)

    def apply_parameters(self) -> None:
        """Act on `values`, which have just changed."""
        raise NotImplementedError

    def every(self, period_s: float, callback: Callable[[], None]) -> Any:
        """Make a timer that keeps running when `/clock` is paused or goes back."""
        return self.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def complain(self, subject: str, message: str, *, error: bool = False) -> None:
        """Log a problem, unless one on the same subject was logged a moment ago."""
        now = monotonic()
        if now - self._logged_at.get(subject, -inf) < _LOG_INTERVAL_S:
            return
        self._logged_at[subject] = now
        # Two calls, because rclpy ties a severity to each line of source.
        if error:
            self.get_logger().error(message)
        else:
            self.get_logger().warning(message)

    def _declare(self, spec: Spec) -> Any:
        # Declared loosely at first, so that a bad value meets our message and not rclpy's.
        loose = ParameterDescriptor(dynamic_typing=True)
        given = self.declare_parameter(spec.name, spec.default, loose).value
        outranking = overrides.recall(self._overrides_folder, self.kind)
        value = _checked(spec, outranking.get(spec.name, given))
        self.undeclare_parameter(spec.name)
        self.declare_parameter(spec.name, value, _descriptor(spec), ignore_override=True)
        return value

    def _on_set_parameters(self, parameters: list[Any]) -> Any:
        try:
            changes = {
                item.name: _checked(self._specs[item.name], item.value)
                for item in parameters
                if item.name in self._specs
            }
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if changes:
            self.values.update(changes)
            self.apply_parameters()
            try:
                overrides.remember(self._overrides_folder, self.kind, changes)
            except OSError as error:
                self.complain("overrides", f"A respawn would undo this change: {error}", error=True)
        return SetParametersResult(successful=True)


def _checked(spec: Spec, value: Any) -> Any:
    if spec.name in NUMBERED and type(value) is int:
        return str(value)
    spec.check(value)
    return float(value) if spec.limits else value


def _descriptor(spec: Spec) -> Any:
    unit = f" Unit: {spec.unit}." if spec.unit else ""
    descriptor = ParameterDescriptor(
        description=spec.description + unit, read_only=spec.name in READ_ONLY
    )
    if spec.limits:
        low, high = spec.limits
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        descriptor.dynamic_typing = True  # People write 5 for 5.0.
    return descriptor
