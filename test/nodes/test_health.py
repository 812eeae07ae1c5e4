from dataclasses import replace

import pytest

from steam_cleaner.messages import ERROR, OK, WARN, Status
from steam_cleaner.nodes.config.settings import DiagnosticsSettings
from steam_cleaner.nodes.health.ledger import Ledger
from steam_cleaner.nodes.health.report import STALE, Health
from steam_cleaner.nodes.heartbeat import DEGRADED, FILTER, PREDICTOR, AidState, Heartbeat

NOW = 100.0
HEALTHY = Heartbeat(
    parameters={"model": ""},
    input_topic="/fix",
    publishers=1,
    silence=0.1,
    last_outcome="passed",
    period=1.0,
    outcomes={"passed": 10},
    frame_ids={"gps": 10},
    latency_total=0.01,
)


def hear(ledger, node, at=NOW, **changes):
    beat = replace(HEALTHY, node=node, **changes)
    ledger.add_heartbeat(Heartbeat.from_status(beat.to_status()), at)


def judge(ledger, now=NOW, **settings):
    statuses = Health(ledger, DiagnosticsSettings(**settings), now).statuses()
    return {status.name: status for status in statuses}


def trouble(parts):
    return {name: status.level for name, status in parts.items() if status.level != OK}


@pytest.fixture
def ledger():
    return Ledger(opened_at=0.0)


def test_a_healthy_chain_shows_its_values_beside_their_limits(ledger):
    hear(ledger, FILTER)
    hear(ledger, PREDICTOR)

    parts = judge(ledger)

    assert trouble(parts) == {}
    assert parts["input"].values["Input rate (Hz)"] == "10.000"
    assert parts["input"].values["Time since last fix, limit (s)"] == "2.500"
    assert parts["output"].values["Chain latency (ms)"] == "2.000"
    assert parts["output"].values["Chain latency, limit (ms)"] == "50.000"
    assert parts["repairs"].values["Passed, recent share"] == "1.000"


REJECTING = {"outcomes": {"rejected frozen": 10}, "last_outcome": "rejected frozen"}
DOUBTING = {"outcomes": {DEGRADED: 10}, "degraded_eph": 31.0}
SWAPPED = AidState("/vel", "distrusted", 9.0, "north and east are swapped")


@pytest.mark.parametrize(
    ("node", "changes", "part", "level", "words"),
    [
        (FILTER, {"silence": 3.0}, "input", ERROR, "Check the receiver"),
        (FILTER, {"silence": 3.0, "publishers": 0}, "input", ERROR, "nothing publishes /fix"),
        (FILTER, {"silence": 3.0, "clock_paused": True}, "input", WARN, "paused"),
        (FILTER, {"last_outcome": ""}, "input", WARN, "first fix"),
        (FILTER, {"period": 5.0}, "input", WARN, "only 2.0 Hz"),
        (FILTER, {"notices": {"clock_jump": 1}}, "clock", WARN, "jumped"),
        (FILTER, {"notices": {"late": 1}}, "clock", WARN, "out of order"),
        (FILTER, {"frame_ids": {"a": 5, "b": 5}}, "sources", WARN, "frame ids"),
        (FILTER, {"publishers": 2}, "sources", WARN, "2 publishers"),
        (FILTER, {"failures": 1, "failure": "...\nKeyError: 3\n"}, "nodes", ERROR, "KeyError: 3"),
        (FILTER, {"silence": 3.0, "dropped_frame_ids": {"1": 5}}, "input", ERROR, "only from '1'"),
        (FILTER, {"lost": 3}, "input", WARN, "3 fixes were lost"),
        (FILTER, DOUBTING, "repairs", WARN, "31 m off"),
        (FILTER, {**DOUBTING, "degraded_age": 6.0}, "repairs", ERROR, "degraded for 6 s"),
        (FILTER, {"aids": {"velocity": SWAPPED}}, "aids", WARN, "distrusted: north and east"),
        (PREDICTOR, {"lost": 2}, "output", WARN, "2 fixes were lost"),
        (PREDICTOR, {"latency_total": 1.0}, "output", WARN, "101 ms"),
        (PREDICTOR, {"outcomes": {"passed": 7, "repaired torn": 3}}, "repairs", WARN, "30%"),
        (PREDICTOR, REJECTING, "repairs", WARN, "(frozen)"),
        (PREDICTOR, {**REJECTING, "repair_age": 2.0}, "repairs", ERROR, "Do not rely"),
        (PREDICTOR, {"parameters": {"model": "/other"}}, "nodes", WARN, "differ in model"),
    ],
)
def test_each_trouble_is_named_and_later_clears(ledger, node, changes, part, level, words):
    for name in (FILTER, PREDICTOR):
        hear(ledger, name, **(changes if name == node else {}))

    parts = judge(ledger, min_rate=4.0)

    assert trouble(parts) == {part: level}
    assert words in parts[part].message
    for name in (FILTER, PREDICTOR):
        hear(ledger, name, NOW + 11)
    assert trouble(judge(ledger, NOW + 11, min_rate=4.0)) == {}


def test_fixes_that_stop_at_the_filter_are_an_error_once_the_predictor_has_had_time(ledger):
    hear(ledger, PREDICTOR, NOW - 0.3, silence=5.0, outcomes={})
    hear(ledger, FILTER)
    assert trouble(judge(ledger)) == {}

    hear(ledger, FILTER, NOW + 1)
    hear(ledger, PREDICTOR, NOW + 1, silence=6.3, outcomes={})
    parts = judge(ledger, NOW + 1)
    assert trouble(parts) == {"output": ERROR}
    assert "do not reach" in parts["output"].message


def test_the_filters_counts_say_what_would_be_repaired_or_else_is_rejected(ledger):
    flagging = {"outcomes": {"passed": 9, "repaired jump": 1}}
    hear(ledger, FILTER, **flagging)
    alone = judge(ledger, expect_predictor=False)["repairs"].values
    assert (alone["Repaired"], alone["Rejected: jump"]) == ("0", "1")

    hear(ledger, FILTER, **flagging, parameters={"monitor_only": True})
    hear(ledger, PREDICTOR)
    assert judge(ledger)["repairs"].message == "10% of recent fixes would be repaired."


def test_two_nodes_on_the_same_topics_are_not_taken_for_restarts(ledger):
    for started in (1.0, 2.0, 1.0, 2.0):
        hear(ledger, FILTER, started=started)
    hear(ledger, PREDICTOR)

    assert "Two of filter_node" in judge(ledger)["nodes"].message


def test_a_node_that_has_gone_is_an_error_and_its_figures_are_stale(ledger):
    hear(ledger, FILTER)
    hear(ledger, PREDICTOR, NOW - 3)

    parts = judge(ledger)

    assert trouble(parts) == {"nodes": ERROR, "output": STALE, "repairs": STALE}
    assert "predictor_node has gone" in parts["nodes"].message


def test_a_node_that_never_starts_gets_time_for_discovery(ledger):
    assert judge(ledger, now=1.0)["nodes"].level == WARN
    assert judge(ledger, now=6.0)["nodes"].level == ERROR


def test_a_quick_restart_is_noticed_and_keeps_the_totals(ledger):
    hear(ledger, FILTER, NOW - 1, started=1.0)
    hear(ledger, FILTER, started=2.0)
    hear(ledger, PREDICTOR)

    parts = judge(ledger)

    assert trouble(parts) == {"nodes": WARN}
    assert parts["input"].values["Fixes"] == "20"


@pytest.mark.parametrize(("node", "other"), [(FILTER, "predictor"), (PREDICTOR, "filter")])
def test_either_node_may_run_alone(ledger, node, other):
    hear(ledger, node)

    assert trouble(judge(ledger, **{f"expect_{other}": False})) == {}


def test_a_reanchoring_is_not_counted_as_a_correction(ledger):
    hear(ledger, FILTER)
    hear(ledger, PREDICTOR)
    for name, moved, reanchored in [("repaired", "20", "false"), ("reanchored", "700", "true")]:
        values = {"moved": moved, "reanchored": reanchored, "sigma": "1", "sigma_alt": "0"}
        ledger.add_event(Status(WARN, name, "", values), NOW)

    repairs = judge(ledger)["repairs"]

    assert repairs.values["Largest correction (m)"] == "20.000"
    assert (repairs.level, repairs.message) == (WARN, "Re-anchored by 700 m. Check the position.")
