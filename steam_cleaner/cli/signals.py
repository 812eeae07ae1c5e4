"""Turns a request to stop into an exception, so that workers and temporary files are cleared up."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

STOPPING = tuple(
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
)


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number


def _stop(number: int, _frame: object) -> None:
    for other in STOPPING:  # A second signal must not break off the clearing up.
        signal.signal(other, signal.SIG_IGN)
    raise Stopped(number)


def hold_signals(held: bool) -> None:
    """Make the stopping signals wait, or let them through. Windows has no such thing."""
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK if held else signal.SIG_UNBLOCK, STOPPING)


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """A signal that is being ignored, as under `nohup`, stays so."""
    handled = STOPPING if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.getsignal(number) for number in handled}
    try:
        for number, handler in before.items():
            if handler != signal.SIG_IGN:
                signal.signal(number, _stop)
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
