"""The nodes beside bare rclpy: latency, the highest rate with no loss, memory and time to start."""

import sys
import time
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np
from node_probe import Probe, faulty_flight, resident_mib

from steam_cleaner.nodes.sandbox import THREE_NODES, Sandbox

RELAY = (sys.executable, str(Path(__file__).with_name("relay.py")))
LATENCY_FIXES = 2000
LATENCY_GAP_S = 0.003
BURST_S = 1.5
BACKLOG_LIMIT_S = 0.1
"""A chain that ends a burst further behind than this was only being saved by its queue."""
STARTS = 5


def start_relays(sandbox, *paths):
    for topics in paths:
        sandbox.run(*RELAY, sandbox.namespace, *topics)


def open_probes(stack, message):
    """Start each layout of the chain, and of its peer, in a sandbox of its own."""
    layouts = {
        ("separate processes", "ours"): lambda box: [box.start(name) for name in THREE_NODES],
        ("separate processes", "relays"): lambda box: start_relays(
            box, ["fix", "fix/flagged"], ["fix/flagged", "fix/clean"]
        ),
        ("one process", "ours"): lambda box: box.start("chain"),
        ("one process", "relays"): lambda box: start_relays(
            box, ["fix", "fix/flagged", "fix/clean"]
        ),
    }
    probes = {}
    for layout, start in layouts.items():
        sandbox = stack.enter_context(Sandbox())
        start(sandbox)
        probes[layout] = Probe(sandbox)
        probes[layout].connect(message)
    return probes


def latencies_us(probes, messages):
    """Send each fix to every layout in turn, so that all meet the same disturbances."""
    sent_ns = {layout: [] for layout in probes}
    for message in messages:
        for layout, probe in probes.items():
            sent_ns[layout].append(probe.send(message))
            time.sleep(LATENCY_GAP_S)
    return {
        layout: (np.array(probe.settle()) - sent_ns[layout]) / 1e3
        for layout, probe in probes.items()
    }


def sustains(probe, messages, rate_hz):
    count = int(rate_hz * BURST_S)
    began_ns = time.time_ns()
    for number, message in enumerate(islice(cycle(messages), count)):
        if number / rate_hz > (time.time_ns() - began_ns) / 1e9:
            time.sleep(0.0005)
        probe.send(message)
    arrived_ns = probe.settle()
    return (
        len(arrived_ns) == count and (arrived_ns[-1] - began_ns) / 1e9 < BURST_S + BACKLOG_LIMIT_S
    )


def highest_rate_hz(probe, messages):
    low, high = 500.0, 16_000.0
    for _ in range(6):
        middle = (low * high) ** 0.5
        # A second try, because one hiccup of the machine would mislead the whole search.
        passed = any(sustains(probe, messages, middle) for _ in range(2))
        low, high = (middle, high) if passed else (low, middle)
    return low


def footprint(executable):
    """Seconds until the node logs that it is up, and MiB once it has settled."""
    with Sandbox() as sandbox:
        began = time.perf_counter()
        process = (
            sandbox.start(executable) if executable else sandbox.run(*RELAY, sandbox.namespace)
        )
        while "[INFO]" not in sandbox.output(process):
            if process.poll() is not None:
                raise RuntimeError(sandbox.output(process))
            time.sleep(0.002)
        seconds = time.perf_counter() - began
        time.sleep(1.1)
        return seconds, resident_mib(process)


def show(what, ours, peer, unit, target):
    print(f"{what:<46}{ours:>8.0f}{peer:>8.0f} {unit:<4}{ours / peer:>7.2f}  {target}", flush=True)


def main():
    rng = np.random.default_rng(7001)
    messages = [m for n in range(10) for m in faulty_flight(rng, 100.0, 1.7e9 + 1000 * n)]
    print(f"{'':<46}{'ours':>8}{'peer':>8}{'ratio':>12}  target")
    with ExitStack() as stack:
        probes = open_probes(stack, messages[0])
        latency = latencies_us(probes, messages[1 : LATENCY_FIXES + 1])
        for layout in ("separate processes", "one process"):
            pair = [(layout, "ours"), (layout, "relays")]
            for name, percentile in [("median", 50), ("99th percentile", 99)]:
                figures = [np.percentile(latency[key], percentile) for key in pair]
                show(f"Latency, {name}, {layout}", *figures, "us", "at most 1.2")
            rates = [highest_rate_hz(probes[key], messages) for key in pair]
            show(f"Highest rate with no loss, {layout}", *rates, "Hz", "at least 0.8, and 1 kHz")

    executables = ["", *THREE_NODES, "chain"]
    rounds = [{name: footprint(name) for name in executables} for _ in range(STARTS)]
    start_ms = {name: 1e3 * median(row[name][0] for row in rounds) for name in executables}
    memory = {name: median(row[name][1] for row in rounds) for name in executables}
    for name in executables[1:]:
        target = "none: three nodes against one" if name == "chain" else "at most 1.15"
        show(f"Memory, {name}", memory[name], memory[""], "MiB", target)
        show(f"Time to start, {name}", start_ms[name], start_ms[""], "ms", "at most 2")


if __name__ == "__main__":
    main()
