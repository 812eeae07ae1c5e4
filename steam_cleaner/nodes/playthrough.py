"""Plays a log through the three node processes, and gathers what they publish."""

from pathlib import Path
from typing import NamedTuple

from steam_cleaner.core.errors import InputError
from steam_cleaner.core.fix import Fix
from steam_cleaner.messages import OK, Status, read_fix
from steam_cleaner.nodes import topics
from steam_cleaner.nodes.sandbox import THREE_NODES, Sandbox


class Playthrough(NamedTuple):
    fixes: list[Fix]
    """From `fix/clean`."""
    diagnostics: dict[str, Status]
    """The first report on `/diagnostics` that counts every fix, by part."""


def play_through(log: Path, count: int) -> Playthrough:
    """Replay the `count` fixes in `log` as fast as the chain goes."""
    with Sandbox() as sandbox:
        clean = sandbox.collect(topics.CLEAN)
        diagnostics = sandbox.watch_diagnostics()
        for executable in THREE_NODES:
            sandbox.start(executable)
        try:
            sandbox.wait_for(lambda: diagnostics and diagnostics["nodes"].level == OK)
            sandbox.wait_for(lambda: diagnostics["output"].values["Subscribers"] != "0")
            sandbox.start("replay_node", log=str(log), rate=0, start_delay=0, chain_timeout=60)
            sandbox.wait_for(lambda: len(clean) == count)
            sandbox.wait_for(lambda: diagnostics["output"].values["Fixes"] == str(count))
        except TimeoutError as error:
            raise InputError(f"{len(clean)} of {count} fixes came through; {error}") from error
    return Playthrough([read_fix(message) for message in clean], diagnostics)
