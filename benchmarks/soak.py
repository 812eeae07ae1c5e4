"""A day of 10 Hz fixes with faults, sent through the three node processes as fast as they go.

Fails if a fix is lost, if our code fails on one, or if memory grows after the first hour.
"""

import argparse
import sys
import time

import numpy as np
from node_probe import Probe, faulty_flight, resident_mib

from steam_cleaner.nodes.sandbox import THREE_NODES, Sandbox

FLIGHT_S = 600
WINDOW = 64
"""Most fixes inside the chain at once."""
STALL_S = 30.0
GROWTH_LIMIT_MIB = 2.0


def pump(probe, messages):
    """Send every message, never far ahead of the chain, and count those that come out."""
    sent = returned = 0
    progress_at = time.monotonic()
    while returned < len(messages) and time.monotonic() - progress_at < STALL_S:
        for message in messages[sent : returned + WINDOW]:
            probe.send(message)
            sent += 1
        time.sleep(0.002)
        if arrived := len(probe.arrivals()):
            returned, progress_at = returned + arrived, time.monotonic()
    return returned


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, default=24)
    hours = parser.parse_args().hours
    rng = np.random.default_rng(7002)
    sent = returned = 0
    memory = []
    with Sandbox() as sandbox:
        processes = [sandbox.start(name) for name in THREE_NODES]
        probe = Probe(sandbox)
        sandbox.wait_for_chain()
        print("hour      sent  lost  private MiB: " + ", ".join(THREE_NODES))
        for hour in range(hours):
            for start_s in range(3600 * hour, 3600 * (hour + 1), FLIGHT_S):
                messages = faulty_flight(rng, FLIGHT_S, 1.7e9 + start_s)
                sent += len(messages)
                returned += pump(probe, messages)
            # Without the libraries' pages, which Linux drops at will and so could hide a leak.
            memory.append([resident_mib(process, "RssAnon") for process in processes])
            sizes = "".join(f"{size:7.1f}" for size in memory[-1])
            print(f"{hour + 1:4}{sent:10}{sent - returned:6}{sizes}", flush=True)
        time.sleep(1.0)  # The nodes log a failure with their next heartbeat.
        failed = any("Traceback" in sandbox.output(process) for process in processes)
    growth = (np.max(memory, axis=0) - memory[0]).max()
    print(
        f"Lost {sent - returned} of {sent} fixes. Memory grew by at most {growth:.1f} MiB after "
        f"the first hour. {'A node' if failed else 'No node'} failed on a fix."
    )
    return int(returned != sent or failed or growth > GROWTH_LIMIT_MIB)


if __name__ == "__main__":
    sys.exit(main())
