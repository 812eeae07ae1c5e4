"""Writes a flight in each log format, among other traffic, for the tests and the benchmarks."""

import struct
from datetime import datetime, timezone
from functools import reduce
from math import atan2, degrees, hypot
from operator import attrgetter, xor

import numpy as np

from steam_cleaner import Fix

START_UTC_S = 1_711_375_800
"""25 March 2024, 14:10 UTC."""
BOOT_UTC_S = START_UTC_S - 100
GPS_MINUS_UTC_S = 18
OTHERS_PER_FIX = 5
EAST, NORTH, UP, SPEED_ACCURACY = -7.5, 5.5, 0.5, 0.25
"""The velocity of `steady_flight`. The makers write it, and a barometer, if `aided`."""
SPEED, COURSE_DEG = hypot(EAST, NORTH), degrees(atan2(EAST, NORTH)) % 360
SEPARATION_M = 47.0
SATELLITES = 12
NAVSATFIX = "sensor_msgs/msg/NavSatFix"


def steady_flight(count=100, start_s=START_UTC_S):
    """A straight climb at 5 Hz and 10 m/s, in figures that every format holds exactly."""
    return [
        Fix(
            (start_s * 5 + step) / 5,
            (473_977_000 + 100 * step) / 1e7,
            (-85_456_000 - 200 * step) / 1e7,
            (48_800 + 10 * step) / 100,
            0,
            1.5,
            2.5,
        )
        for step in range(count)
    ]


def _utc(fix):
    return datetime.fromtimestamp(fix.time, timezone.utc)


def _boot_us(fix):
    return round((fix.time - BOOT_UTC_S) * 1e6)


def _logged_us(fix):
    """The autopilot logs each fix late, and unevenly so."""
    return _boot_us(fix) + 30_000 + _boot_us(fix) // 200_000 % 3 * 20_000


def _fix_type(fix):
    return {-1: 1, 0: 3, 1: 4, 2: 6}[fix.status]


def pascals(fix):
    return 101_325 * (1 - fix.alt / 44_330.77) ** (1 / 0.190263)


def _scaled(fix):
    return round(fix.lat * 1e7), round(fix.lon * 1e7), round(fix.alt * 1e3)


def csv(path, fixes):
    rows = (f"{fix.time},{fix.lat},{fix.lon},{fix.alt},{fix.status},{fix.eph}\n" for fix in fixes)
    path.write_text("time,lat,lon,alt,status,eph\n" + "".join(rows))
    return path


def rtklib(path, fixes, aided=False):
    lines = [
        "% (lat/lon/height=WGS84/ellipsoidal,Q=1:fix,2:float,3:sbas,4:dgps,5:single,6:ppp)\n",
        "%  GPST   latitude(deg) longitude(deg) height(m) Q ns sdn(m) sde(m) sdu(m)\n",
    ]
    for fix in fixes:
        clock = _utc(fix._replace(time=fix.time + GPS_MINUS_UTC_S))
        cells = [*fix[1:4], "7541"[fix.status + 1], SATELLITES, fix.eph, 1.0, fix.epv, *[0] * 5]
        cells += [NORTH, EAST, UP, *[SPEED_ACCURACY] * 3, 0, 0, 0] * aided
        lines.append(f"{clock:%Y/%m/%d %H:%M:%S.%f}   {'  '.join(map(str, cells))}\n")
    path.write_text("".join(lines))
    return path


def ubx_frame(code, payload):
    body = code + struct.pack("<H", len(payload)) + payload
    sums = np.cumsum(list(body))
    return b"\xb5\x62" + body + bytes([sums[-1] % 256, sums.sum() % 256])


def nav_pvt(fix, aided=False, fix_type=None):
    clock, (lat, lon, _) = _utc(fix), _scaled(fix)
    flags = {-1: 0, 0: 0x01, 1: 0x03, 2: 0x83}[fix.status]
    times = week_and_ms(fix)[1], *clock.timetuple()[:6], 7, 20, clock.microsecond * 1000
    quality = fix_type or 3 * (fix.status >= 0), flags, 0, SATELLITES
    lengths = [round(value * 1e3) for value in (fix.alt + SEPARATION_M, fix.alt, fix.eph, fix.epv)]
    speeds = [round(value * 1e3) * aided for value in (NORTH, EAST, -UP, 0, 0, SPEED_ACCURACY)]
    values = *times, *quality, lon, lat, *lengths, *speeds
    return ubx_frame(b"\x01\x07", struct.pack("<IH6BIi4B12i20x", *values))


def ubx(path, fixes, aided=False):
    others = ubx_frame(b"\x01\x35", bytes(range(1, 9))) + sentence("GNTXT,01,01,02,fine").encode()
    path.write_bytes(b"".join(nav_pvt(fix, aided) + others for fix in fixes))
    return path


def gpx(path, fixes):
    points = "".join(
        f'<trkpt lat="{fix.lat}" lon="{fix.lon}"><ele>{fix.alt}</ele>'
        f"<time>{_utc(fix):%Y-%m-%dT%H:%M:%S.%f}Z</time></trkpt>\n"
        for fix in fixes
    )
    path.write_text(
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<gpx version="1.1" creator="test" xmlns="http://www.topografix.com/GPX/1/1">'
        f"<trk><trkseg>\n{points}</trkseg></trk></gpx>\n"
    )
    return path


def sentence(body):
    return f"${body}*{reduce(xor, body.encode()):02X}\r\n"


def nmea(path, fixes, kinds=("GGA", "RMC", "GST", "GSA"), aided=False):
    def angle(degrees, width, hemispheres):
        whole, part = divmod(abs(degrees), 1)
        return f"{int(whole):0{width}d}{part * 60:010.7f},{hemispheres[degrees < 0]}"

    lines = []
    for fix in fixes:
        clock = f"{_utc(fix):%H%M%S.%f}"[:-4]
        place = f"{angle(fix.lat, 2, 'NS')},{angle(fix.lon, 3, 'EW')}"
        quality, valid = "0124"[fix.status + 1], "VA"[fix.status >= 0]
        knots = f"{SPEED * 3600 / 1852:.3f}" * aided
        bodies = {
            "VTG": f"{COURSE_DEG:.2f},T,,M,{knots},N,,K,A",
            "GGA": f"{clock},{place},{quality},12,0.8,{fix.alt:.2f},M,47.0,M,,",
            "RMC": f"{clock},{valid},{place},{knots},{COURSE_DEG:.2f},{_utc(fix):%d%m%y},,,A",
            "GST": f"{clock},1.0,,,,{fix.eph},{fix.eph},{fix.epv}",
            "GSA": "A,3,01,02,03,04,05,06,07,08,09,10,11,12,1.5,0.8,1.2",
            "GNS": f"{clock},{place},AN,12,0.8,{fix.alt:.2f},47.0,,",
            "GLL": f"{place},{clock},{valid},A",
        }
        lines += [sentence(f"GN{kind},{bodies[kind]}") for kind in kinds]
    path.write_bytes("".join(lines).encode())
    return path


def ulog(
    path,
    fixes,
    topics=None,
    position=("int32_t", "lat", "lon", "alt"),
    aided=False,
    air_topic=b"vehicle_air_data",
    **extra,
):
    """`topics` maps `(name, instance)` to fixes, and `position` is the fields' type and names.

    Each of `extra` is a further field, and the function that gives it for a fix.
    """

    def message(kind, body):
        return struct.pack("<HB", len(body), ord(kind)) + body

    topics = {("vehicle_gps_position", 0): fixes} if topics is None else topics
    extra = {"eph": attrgetter("eph"), "epv": attrgetter("epv"), "fix_type": _fix_type} | extra
    if aided:
        names = "vel_e_m_s", "vel_n_m_s", "vel_d_m_s", "s_variance_m_s", "satellites_used"
        values = EAST, NORTH, -UP, SPEED_ACCURACY, SATELLITES
        steady = {name: lambda _, v=value: v for name, value in zip(names, values, strict=True)}
        extra = steady | extra
        extra["alt_ellipsoid"] = lambda fix: (fix.alt + SEPARATION_M) * 1e3
    kind, *names = position
    fields = "uint64_t timestamp;uint64_t time_utc_usec;"
    fields += "".join([*(f"{kind} {name};" for name in names), *(f"float {n};" for n in extra)])
    parts = [
        b"ULog\x01\x12\x35\x01" + bytes(8),
        message("F", b"gyro:uint64_t timestamp;float[3] v;"),
        message("F", air_topic + b":uint64_t timestamp;float baro_alt_meter;"),
    ]
    parts += [message("F", f"{name}:{fields}".encode()) for name in {name for name, _ in topics}]
    for number, (name, instance) in enumerate([("gyro", 0), (air_topic.decode(), 0), *topics]):
        parts.append(message("A", struct.pack("<BH", instance, number) + name.encode()))
    for step, fix in enumerate(fixes):
        parts += [message("D", struct.pack("<HQ3f", 0, _logged_us(fix), 0, 0, 0))] * OTHERS_PER_FIX
        if aided:
            parts.append(message("D", struct.pack("<HQf", 1, _logged_us(fix) - 1000, fix.alt)))
        for number, stream in enumerate(topics.values(), 2):
            item = stream[step]
            layout, values = ("3i", _scaled(item)) if kind == "int32_t" else ("3d", item[1:4])
            times = _logged_us(item), round(item.time * 1e6)
            row = (number, *times, *values, *(field(item) for field in extra.values()))
            parts.append(message("D", struct.pack(f"<HQQ{layout}{len(extra)}f", *row)))
    path.write_bytes(b"".join(parts))
    return path


DATAFLASH_RECORDS = {
    "FMT": (128, "BBnNZ", "Type,Length,Name,Format,Columns", "<BB4s16s64s"),
    "GPS": (
        1,
        "QBBIHLLeBfff",
        "TimeUS,I,Status,GMS,GWk,Lat,Lng,Alt,NSats,Spd,GCrs,VZ",
        "<QBBIHiiiBfff",
    ),
    "GPA": (2, "QBCCCf", "TimeUS,I,HAcc,VAcc,SAcc,Und", "<QBHHHf"),
    "BARO": (4, "QBf", "TimeUS,I,Press", "<QBf"),
    "IMU": (3, "Qfff", "TimeUS,GyrX,GyrY,GyrZ", "<Qfff"),
}
DATAFLASH_SCALES = {"L": 1e7, "e": 100, "C": 100}


def week_and_ms(fix):
    return divmod(round((fix.time - 315_964_800 + GPS_MINUS_UTC_S) * 1000), 604_800_000)


def _dataflash_records(receivers, aided):
    for name, (number, letters, columns, layout) in DATAFLASH_RECORDS.items():
        yield "FMT", (number, 3 + struct.calcsize(layout), name, letters, columns)
    for epoch in zip(*receivers, strict=True):
        yield from [("IMU", (_logged_us(epoch[0]), 0.0, 0.0, 0.0))] * OTHERS_PER_FIX
        if aided:
            yield "BARO", (_logged_us(epoch[0]) - 1000, 0, pascals(epoch[0]))
            yield "BARO", (_logged_us(epoch[0]) - 1000, 1, 5000.0)
        for number, fix in enumerate(epoch):
            week, week_ms = week_and_ms(fix) if fix.status >= 0 else (0, 0)
            head, motion = (_logged_us(fix), number), (SPEED * aided, COURSE_DEG, -UP)
            yield "GPS", (*head, _fix_type(fix), week_ms, week, *fix[1:4], SATELLITES, *motion)
            yield "GPA", (*head, fix.eph, fix.epv, SPEED_ACCURACY, -SEPARATION_M)


def dataflash_binary(path, *receivers, aided=False):
    def stored(letter, value):
        if letter in DATAFLASH_SCALES:
            return round(value * DATAFLASH_SCALES[letter])
        return value.encode() if isinstance(value, str) else value

    with path.open("wb") as file:
        for name, values in _dataflash_records(receivers, aided):
            number, letters, _, layout = DATAFLASH_RECORDS[name]
            file.write(bytes([0xA3, 0x95, number]))
            file.write(struct.pack(layout, *map(stored, letters, values)))
    return path


def dataflash_text(path, *receivers, aided=False):
    rows = (
        ", ".join(map(str, (name, *values)))
        for name, values in _dataflash_records(receivers, aided)
    )
    path.write_text("\n".join(rows) + "\n")
    return path


def tlog(path, fixes, systems=(1,), version=2, stamp_us=_boot_us, aided=False, component=1):
    from pymavlink.dialects.v20 import common as mavlink

    with path.open("wb") as file:
        for system in systems:
            link = mavlink.MAVLink(None, system, component)
            for fix in fixes:
                other = link.attitude_encode(_boot_us(fix) // 1000, 1, 2, 3, 4, 5, 6)
                motion = round(SPEED * 100) * aided, round(COURSE_DEG * 100), SATELLITES
                finer = (fix.alt + SEPARATION_M, fix.eph, fix.epv, SPEED_ACCURACY)
                gps = link.gps_raw_int_encode(
                    *(stamp_us(fix), _fix_type(fix), *_scaled(fix), 80, 120, *motion),
                    *(round(value * 1e3) for value in finer),
                )
                received = struct.pack(">Q", BOOT_UTC_S * 10**6 + _logged_us(fix) - 30_000)
                file.write((received + other.pack(link, version == 1)) * OTHERS_PER_FIX)
                if aided:
                    air = _boot_us(fix) // 1000, pascals(fix) / 100, 0, 0
                    file.write(received + link.scaled_pressure_encode(*air).pack(link))
                if version == 1:  # The first version's message ends before the accuracies.
                    gps.pack(link)
                    payload = bytes(gps.get_msgbuf()[10:40])
                    file.write(received + gps._pack(link, gps.crc_extra, payload, True))
                else:
                    file.write(received + gps.pack(link))
    return path


def bag(path, fixes, topics=("/fix",), storage="sqlite3", other_bytes=40, compression=None):
    """A ROS 1 bag if `path` ends in `.bag`, and otherwise a ROS 2 bag's folder."""
    from rosbags import rosbag1, rosbag2
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    ros1 = path.suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
    store.register(get_types_from_msg("uint8[] data", "acme_msgs/msg/Blob"))
    types, serialize = store.types, store.serialize_ros1 if ros1 else store.serialize_cdr
    if ros1:
        writer = rosbag1.Writer(path)
        if compression:
            writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    else:
        plugin = rosbag2.StoragePlugin[storage.upper()]
        writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
        if compression:
            mode = rosbag2.CompressionMode[compression]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    rng = np.random.default_rng(0)
    with writer:
        blobs = writer.add_connection("/camera", "acme_msgs/msg/Blob", typestore=store)
        connections = [writer.add_connection(name, NAVSATFIX, typestore=store) for name in topics]
        for fix in fixes:
            stamp_ns = round(fix.time * 1e3) * 10**6
            record_ns = round(fix.received * 1e9) if fix.received > 0 else stamp_ns + 30_000_000
            blob = types["acme_msgs/msg/Blob"](np.frombuffer(rng.bytes(other_bytes), np.uint8))
            writer.write(blobs, record_ns - 1, serialize(blob, blobs.msgtype))
            stamp = types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, 10**9))
            message = types[NAVSATFIX](
                types["std_msgs/msg/Header"](*[0] * ros1, stamp, fix.frame_id or "gps"),
                types["sensor_msgs/msg/NavSatStatus"](fix.status, 1),
                *fix[1:4],
                np.diag([fix.eph, fix.eph, fix.epv]).ravel() ** 2,
                2,
            )
            for connection in connections:
                writer.write(connection, record_ns, serialize(message, NAVSATFIX))
    return path


def _storage_file(storage):
    def make(path, fixes):
        folder = bag(path.with_name("recording"), fixes, storage=storage)
        return next(folder.glob(f"*{path.suffix}")).rename(path)

    return make


MAKERS = {
    "flight.csv": csv,
    "flight.gpx": gpx,
    "flight.nmea": nmea,
    "flight.ubx": ubx,
    "flight.pos": rtklib,
    "flight.ulg": ulog,
    "flight.bin": dataflash_binary,
    "flight.log": dataflash_text,
    "flight.tlog": tlog,
    "flight.bag": bag,
    "flight.db3": _storage_file("sqlite3"),
    "flight.mcap": _storage_file("mcap"),
}
"""One file of each format, by its name."""
