import pytest
from rcl_interfaces.msg import ParameterType
from rcl_interfaces.srv import DescribeParameters

from steam_cleaner.core.errors import InputError
from steam_cleaner.nodes.config.settings import DECLARED


def test_every_parameter_is_described_with_its_unit_and_range(rig):
    for node in rig.add("filter", "predictor", "diagnostics"):
        specs = DECLARED[node.get_name()]
        described = rig.call(
            DescribeParameters,
            f"{node.get_name()}/describe_parameters",
            names=[spec.name for spec in specs],
        )
        for spec, descriptor in zip(specs, described.descriptors, strict=True):
            assert node.get_parameter(spec.name).value == spec.default
            assert descriptor.description.startswith(spec.description)
            assert (f"Unit: {spec.unit}." in descriptor.description) == bool(spec.unit)
            ranges = [(span.from_value, span.to_value) for span in descriptor.floating_point_range]
            assert ranges == ([spec.limits] if spec.limits else [])
            assert (descriptor.type == ParameterType.PARAMETER_DOUBLE) == bool(spec.limits)


def test_a_whole_number_serves_for_a_duration(rig):
    [node] = rig.add("filter", max_repair_duration=5)
    assert node.cleaner.parameters.max_repair_duration == 5.0

    assert rig.set_parameter("filter_node", "max_repair_duration", 7).successful
    assert node.cleaner.parameters.max_repair_duration == 7.0


def test_a_bad_value_is_refused_in_flight_with_a_reason(rig):
    [node] = rig.add("filter")
    before = node.cleaner.parameters
    for name, value in [
        ("max_repair_duration", -1.0),
        ("max_repair_duration", 1000),
        ("max_blind_duration", float("nan")),
        ("max_blind_duration", "long"),
        ("monitor_only", 1),
        ("model", "/another"),
    ]:
        result = rig.set_parameter("filter_node", name, value)
        assert not result.successful
        assert result.reason
        assert node.get_parameter(name).value == getattr(before, name)
    assert node.cleaner.parameters == before


def test_following_the_clock_can_be_switched_in_flight(rig, receiver):
    rig.start("chain")
    send = rig.connect()

    # Each change makes or destroys the subscription to /clock.
    for use_sim_time in (True, False):
        assert rig.set_parameter("filter_node", "use_sim_time", use_sim_time).successful
        messages = receiver.cruise(10)
        assert send(messages) == messages


def test_a_bad_qos_override_is_refused_at_start(rig):
    override = f"qos_overrides.{rig.namespace}/fix.subscription.reliability"
    with pytest.raises(InputError, match=r"qos_overrides.*sometimes"):
        rig.add("filter", **{override: "sometimes"})


def test_complaints_on_one_subject_are_throttled(rig, capfd):
    [node] = rig.add("diagnostics")
    for subject in ["first", "first", "second", "first"]:
        node.complain(subject, f"trouble with the {subject}")

    logged = "".join(capfd.readouterr())
    assert logged.count("trouble with the first") == logged.count("trouble with the second") == 1
