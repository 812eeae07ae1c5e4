"""Which of a bag's topics are read, and how each type is."""

import sqlite3
from contextlib import closing
from pathlib import Path

import log_makers as make
import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from steam_cleaner import Fix, Result
from steam_cleaner.core.aids.samples import Barometer, Odometry, Velocity
from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import ReadOptions, read_log
from steam_cleaner.logs.bags import layouts
from steam_cleaner.logs.bags import writer as bag_writer
from steam_cleaner.logs.bags.qos import offered_profiles
from steam_cleaner.logs.bags.topic import LATCHED
from steam_cleaner.messages.aids import ODOMETRY, PRESSURE, TWIST
from steam_cleaner.messages.receivers import GPSFIX, GPSRAW, NAVSATFIX, SENSOR_GPS, VEHICLE_GNSS

MAVROS = {
    "/mavros/global_position/raw/fix": NAVSATFIX,
    "/mavros/global_position/raw/gps_vel": TWIST,
    "/mavros/global_position/global": NAVSATFIX,
    "/mavros/global_position/local": ODOMETRY,
    "/mavros/local_position/velocity_local": TWIST,
    "/mavros/imu/diff_pressure": PRESSURE,
    "/mavros/imu/static_pressure": PRESSURE,
}
VALUES = {
    "latitude": 47.5,
    "longitude": 8.5,
    "altitude": 535.0,
    "speed": 3.0,
    "track": 90.0,
    "latitude_deg": 47.5,
    "longitude_deg": 8.5,
    "altitude_ellipsoid_m": 535.0,
    "lat": 475_000_000,
    "lon": 85_000_000,
    "alt_ellipsoid": 535_000,
    "fix_type": 3,
    "vel_e_m_s": 3.0,
    "vel_ned_valid": True,
    "jamming_state": 3,
    "satellites_used": 9,
    "satellites_visible": 9,
    "vel": 300,
    "cog": 9000,
    "altitude_ellipsoid": 535.0,
    "vel_east": 3.0,
    "x": 3.0,
    "fluid_pressure": 100_000.0,
}
"""For a field of this name in any message. The others are zero."""


def message(store, name, second):
    def value(field, kind, detail):
        if kind == Nodetype.NAME:
            return message(store, detail, second)
        if kind == Nodetype.BASE:
            times = {"sec": second, "timestamp": second * 10**6}
            return "" if detail[0] == "string" else (VALUES | times).get(field, 0)
        return np.zeros(detail[1], detail[0][1][0]) if detail[0][0] == Nodetype.BASE else []

    return store.types[name](*(value(field, *kind) for field, kind in store.fielddefs[name][1]))


def bag(path, topics, definition=""):
    """Three messages on each topic. `definition` is that of the first topic's type."""
    ros1 = path.suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    if definition:
        store.register(get_types_from_msg(definition, next(iter(topics.values()))))
    serialize = store.serialize_ros1 if ros1 else store.serialize_cdr
    with rosbag1.Writer(path) if ros1 else rosbag2.Writer(path, version=8) as writer:
        for place, (topic, name) in enumerate(topics.items()):
            connection = writer.add_connection(topic, name, typestore=store)
            for second in (1, 2, 3):
                data = serialize(message(store, name, second), name)
                writer.write(connection, second * 10**9 + place, data)
    return path


def sources(path, **options):
    return {aid.name: aid.source for aid in read_log(path, ReadOptions(**options)).aids}


@pytest.mark.parametrize("name", ["bag", "a.bag"])
def test_mavros_gives_its_raw_velocity_and_static_pressure_in_order_of_arrival(tmp_path, name):
    path = bag(tmp_path / name, MAVROS)
    assert sources(path) == {
        "velocity": "/mavros/global_position/raw/gps_vel",
        "barometer": "/mavros/imu/static_pressure",
    }
    inputs = list(read_log(path).inputs())
    assert [type(item) for item in inputs] == [Fix, Velocity, Barometer] * 3
    assert (inputs[4][:3], inputs[5]) == ((2, 3, 0), pytest.approx((2, 110.9), abs=0.1))


@pytest.mark.parametrize(
    ("topic", "kind", "taken"),
    [
        ("/ublox/fix_velocity", TWIST, True),
        ("/ublox/vel", TWIST, True),
        ("/other/vel", TWIST, False),
        ("/cmd_vel", TWIST, False),
        ("/ap/twist/filtered", TWIST, False),
        ("/gnss/twist_ins", TWIST, False),
        ("/airspeed/pressure", PRESSURE, False),
        ("/wheel/odometry", ODOMETRY, True),
        ("/odom", ODOMETRY, False),
        ("/odometry/filtered", ODOMETRY, False),
    ],
)
def test_only_a_topic_that_is_plainly_no_estimate_is_taken(tmp_path, topic, kind, taken):
    path = bag(tmp_path / "bag", {"/ublox/fix": NAVSATFIX, topic: kind})
    assert list(sources(path).values()) == [topic] * taken


def test_another_vehicles_aids_are_not_taken(tmp_path):
    topics = {"/a/fix": NAVSATFIX, "/b/fix": NAVSATFIX, "/b/gps_vel": TWIST, "/b/baro": PRESSURE}
    path = bag(tmp_path / "bag", topics)
    assert sources(path, topic="/a/fix") == {}
    assert sources(path, topic="/b/fix") == {"velocity": "/b/gps_vel", "barometer": "/b/baro"}


def test_options_choose_the_aids(tmp_path):
    path = bag(tmp_path / "bag", MAVROS | {"/odom": ODOMETRY})
    assert "Took no odometry from /odom. " in read_log(path).notes[-1]
    chosen = {"velocity_topic": "none", "pressure_topic": "none", "odometry_topic": "odom"}
    assert sources(path, **chosen) == {"odometry": "/odom"}
    with pytest.raises(InputError, match=r"no velocity topic /v\. .*raw/gps_vel"):
        sources(path, velocity_topic="/v")


PX4_TYPES = Path(__file__).parents[1] / "nodes" / "driver_types" / "px4_msgs" / "msg"
NESTED = f"\n{'=' * 80}\nMSG: px4_msgs/SensorGnss\n".join(
    (PX4_TYPES / f"{name}.msg").read_text() for name in ("VehicleGnss", "SensorGnss")
)
OWN_TYPES = [
    *(
        (name, definition, form)
        for name in (SENSOR_GPS, GPSFIX, GPSRAW)
        for definition in layouts.definitions(name)
        for form in ("defined", "undefined")
    ),
    (GPSRAW, layouts.definitions(GPSRAW)[0], "ros1.bag"),
    (VEHICLE_GNSS, NESTED, "defined"),
]


def without_definitions(path):
    with closing(sqlite3.connect(path / f"{path.name}.db3")) as database:
        database.execute("DROP TABLE message_definitions")
    return path


def test_a_type_with_no_definition_and_no_known_layout_is_refused(tmp_path):
    path = without_definitions(bag(tmp_path / "bag", {"/gnss": VEHICLE_GNSS}, NESTED))
    with pytest.raises(InputError, match=r"does not define px4_msgs/msg/VehicleGnss.*as MCAP"):
        read_log(path)


@pytest.mark.parametrize(("name", "definition", "form"), OWN_TYPES, ids=range(len(OWN_TYPES)))
def test_a_receivers_own_type_with_or_without_its_definition(tmp_path, name, definition, form):
    path = bag(tmp_path / form, {"/gnss": name}, definition)
    if form == "undefined":
        without_definitions(path)
    log = read_log(path)
    velocity, fix = list(log.inputs())[2:4]
    assert (fix[:5], velocity[:2]) == ((2, 47.5, 8.5, 535, 0), (2, 3))
    assert (log.satellites[0], log.fix_type[0]) == (9, 3)
    assert fix.interference == "jamming" * name.startswith("px4")

    assert bag_writer.write(tmp_path / "out", log, list(map(Result, log.fixes))) == []
    assert read_log(tmp_path / "out").topic == "/gnss"
    assert read_log(tmp_path / "out", ReadOptions("/gnss/clean")).fixes[1][:5] == fix[:5]


def test_gpsds_fix_takes_the_velocity_of_its_extended_fix(tmp_path):
    topics = {"/extended_fix": GPSFIX, "/fix": NAVSATFIX}
    path = bag(tmp_path / "bag", topics, layouts.definitions(GPSFIX)[0])
    assert (read_log(path).topic, sources(path)) == ("/fix", {"velocity": "/extended_fix"})


def test_two_receivers_on_one_topic_are_chosen_between(tmp_path, flight):
    second = [fix._replace(lat=10.0, frame_id="1", received=fix.time + 0.1) for fix in flight]
    path = make.bag(tmp_path / "bag", [fix._replace(frame_id="0") for fix in flight] + second)
    log = read_log(path)
    assert [fix.lat for fix in log.fixes] == [fix.lat for fix in flight]
    assert "--receiver" in log.notes[0]

    log = read_log(path, ReadOptions(receiver=1))
    bag_writer.write(tmp_path / "out", log, list(map(Result, log.fixes)))
    cleaned = read_log(tmp_path / "out", ReadOptions("/fix/clean")).fixes
    assert [(fix.lat, fix.frame_id) for fix in cleaned] == [(10, "1")] * len(flight)


def test_a_frame_id_that_is_renamed_is_still_one_receiver(tmp_path, flight):
    renamed = flight[:50] + [fix._replace(frame_id="antenna") for fix in flight[50:]]
    assert len(read_log(make.bag(tmp_path / "bag", renamed)).fixes) == len(flight)


def test_a_ros_1_type_that_ros_2_has_changed_is_converted_and_named(tmp_path):
    topics = {"/fix": NAVSATFIX, "/mark": "visualization_msgs/msg/Marker", "/odom": ODOMETRY}
    log = read_log(bag(tmp_path / "a.bag", topics))
    (note,) = bag_writer.write(tmp_path / "out", log, list(map(Result, log.fixes)))
    assert note.startswith("ROS 2 has other fields in the types of /mark. ")
    with rosbag2.Reader(tmp_path / "out") as written:
        *_, (item, _, data) = written.messages(written.topics["/mark"].connections)
        marker = get_typestore(Stores.ROS2_JAZZY).deserialize_cdr(data, item.msgtype)
    assert (marker.header.stamp.sec, marker.scale.x) == (3, 3.0)
    assert sources(tmp_path / "out", odometry_topic="/odom") == {"odometry": "/odom"}


def test_a_bag_from_another_log_has_its_aids_and_heights_above_the_ellipsoid(tmp_path, flight):
    log = read_log(make.ulog(tmp_path / "a.ulg", flight, aided=True))
    assert bag_writer.write(tmp_path / "out", log, list(map(Result, log.fixes))) == []
    expected, inputs = list(log.as_navsat().inputs()), list(read_log(tmp_path / "out").inputs())
    assert [type(item) for item in inputs] == [type(item) for item in expected]
    for item, wanted in zip(inputs, expected, strict=True):
        assert item[:5] == pytest.approx(wanted[:5], rel=0, abs=1e-5)
    cleaned = read_log(tmp_path / "out", ReadOptions("/fix/clean")).fixes[0]
    assert (cleaned.alt, cleaned.frame_id) == (flight[0].alt + make.SEPARATION_M, "gps")


def test_written_odometry_reads_back(tmp_path):
    bag_writer.write_fixes(tmp_path / "bag", [Odometry(1, 2, 3, 4), Fix(1, 47, 8)])
    assert next(read_log(tmp_path / "bag").inputs()) == (1, 2, 3, 4)


def test_a_latched_ros_1_topic_becomes_transient_local(tmp_path):
    store = get_typestore(Stores.ROS1_NOETIC)
    with rosbag1.Writer(tmp_path / "a.bag") as writer:
        connection = writer.add_connection("/fix", NAVSATFIX, typestore=store, latching=1)
        writer.write(connection, 1, store.serialize_ros1(message(store, NAVSATFIX, 1), NAVSATFIX))
    log = read_log(tmp_path / "a.bag")
    bag_writer.write(tmp_path / "out", log, list(map(Result, log.fixes)))
    with rosbag2.Reader(tmp_path / "out") as written:
        (qos,) = written.topics["/fix"].connections[0].ext.offered_qos_profiles
    assert (qos.durability.name, qos.reliability.name) == ("TRANSIENT_LOCAL", "RELIABLE")
    # Humble stores the same profile with numbers for names.
    assert offered_profiles(LATCHED.replace("transient_local", "1")) == [qos]


def test_asking_for_a_second_receiver_where_there_is_one_is_named(tmp_path, flight):
    (note,) = read_log(make.bag(tmp_path / "bag", flight), ReadOptions(receiver=1)).notes
    assert "--receiver is not used" in note
