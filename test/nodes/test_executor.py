def test_services_timers_and_a_changing_set_of_subscriptions_are_all_served(rig, receiver):
    rig.start("chain")
    health = rig.watch_diagnostics()
    send = rig.connect()

    # Each change makes or destroys the subscription to /clock.
    for use_sim_time in (True, False):
        assert rig.set_parameter("filter_node", "use_sim_time", use_sim_time).successful
        messages = receiver.cruise(10)
        assert send(messages) == messages

    rig.wait_for(lambda: health and health["output"].values["Fixes"] == "20")
    assert float(health["output"].values["Chain latency (ms)"]) > 0
