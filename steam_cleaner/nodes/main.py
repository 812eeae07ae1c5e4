"""The executables. Each imports its nodes late, once `_run` has prepared the process."""

import gc
import os
import signal
import sys
from importlib import import_module
from importlib.util import find_spec

from steam_cleaner.core.errors import InputError

EXIT_BAD_INPUT = 2
"""Tells the launch file that respawning would not help."""

NO_ROS = "ROS 2 was not found. Source its setup.bash, or run `make demo` in a clone."


def filter_node() -> int:
    return _run("filter")


def predictor_node() -> int:
    return _run("predictor")


def diagnostics_node() -> int:
    return _run("diagnostics")


def chain() -> int:
    return _run("filter", "predictor", "diagnostics")


def replay_node() -> int:
    return _run("replay")


def require_ros() -> None:
    if find_spec("rclpy") is None:
        raise InputError(NO_ROS)


def _run(*kinds: str) -> int:
    """Spin the named nodes in this process until they finish or a signal arrives."""
    # A flag, where rclpy's handlers would raise at any line, and again when launch repeats Ctrl-C.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _frame: signals.append(number))
    # The networks are too small to gain from threads, whose busy waiting would take whole cores.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    try:
        require_ros()
        _spin(kinds, signals)
    except InputError as error:
        print(f"steam_cleaner: {error}", file=sys.stderr)
        return EXIT_BAD_INPUT
    finally:
        # Python drops its handlers as it exits, and a late signal would then change the exit code.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
    return 0


def _spin(kinds: tuple[str, ...], signals: list[int]) -> None:
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    from steam_cleaner.nodes.middleware import hasten_recovery

    hasten_recovery()
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS could not start: {' '.join(str(error).split())}") from error
    executor = SingleThreadedExecutor()
    try:
        for kind in kinds:
            module = import_module(f"steam_cleaner.nodes.{kind}")
            executor.add_node(getattr(module, f"{kind.title()}Node")())
        nodes = executor.get_nodes()
        # Spares the collector, and so the fixes, a walk through everything that was imported.
        gc.freeze()
        # Each node has a timer, so no wait is long, and a timeout would cost a timer for each fix.
        while not signals and not any(node.finished for node in nodes):
            executor.spin_once()
    finally:
        for node in executor.get_nodes():
            node.destroy_node()
        executor.shutdown()
        rclpy.shutdown()
