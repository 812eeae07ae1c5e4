"""Picks a bag's topics by their names: the raw receiver's, and its aids, never an estimate."""

import re
from collections.abc import Mapping

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs.bags.topic import CDR, ROS1, Topic
from steam_cleaner.logs.choice import choose
from steam_cleaner.logs.log import LEAVE_OUT, ReadOptions
from steam_cleaner.logs.text import shared_start
from steam_cleaner.messages import RECEIVER_ADAPTERS, aids
from steam_cleaner.messages.receivers import GPSFIX, NAVSATFIX

_DERIVED = re.compile(
    r"global_position/global|filtered|fused|ekf|/(clean|flagged)(_\d+)?$|origin|home|datum"
)
"""Names of topics that carry an estimate, a fixed point or our own output."""
_RAW = re.compile(r"(?<![a-z])raw|/vehicle_g")
"""PX4's `vehicle_` topic is the raw receiver that it has in use."""

AID_TYPES = {
    "velocity": (aids.TWIST, aids.TWIST_WITH_COVARIANCE, GPSFIX),
    "pressure": (aids.PRESSURE,),
    "odometry": (aids.ODOMETRY,),
}
_AID_NAMES = {
    "velocity": re.compile(r"gps|gnss|ublox|rtk|aid/velocity$"),
    "pressure": re.compile(r""),
    "odometry": re.compile(
        r"aid/odometry$|wheel|encoder|_controller/odom|visual|vins|slam|lidar|t265"
        r"|(?<![a-z])[lv]io(?![a-z])"
    ),
}
"""What the name must say. A bare `/odom` may well be fused with GNSS."""
_BESIDE_THE_FIX = ("vel", "fix_velocity", "extended_fix")
"""What drivers call the receiver's velocity, in the namespace of its fix."""
_NO_AID = re.compile(
    r"filtered|fused|fusion|ekf|ukf|local_position|global_position/(?!raw)|(?<![a-z])ins(?![a-z])"
    r"|cmd|setpoint|wind|odometry/gps|diff\w*pres|pres\w*diff|dynamic|pitot|airspeed|water|depth"
)


def is_wanted(topic: Topic, options: ReadOptions) -> bool:
    """Whether a topic could be picked, and so must be read."""
    if topic.serialization not in (CDR, ROS1):
        return False
    return topic.type in RECEIVER_ADAPTERS or (
        options.aids and any(_may_be(aid, topic, options) for aid in AID_TYPES)
    )


def _may_be(aid: str, topic: Topic, options: ReadOptions) -> bool:
    if topic.type not in AID_TYPES[aid]:
        return False
    if wanted := getattr(options, f"{aid}_topic"):
        return _same(topic.name, wanted)
    name = topic.name.lower()
    fits = _AID_NAMES[aid].search(name) or name.rpartition("/")[2] in _BESIDE_THE_FIX
    return bool(fits) and not _NO_AID.search(name)


def _same(name: str, wanted: str) -> bool:
    return name.strip("/") == wanted.strip("/")


def fix_topic(counts: Mapping[Topic, int], wanted: str, notes: list[str]) -> Topic:
    topics = {topic.name: topic for topic in counts if topic.type in RECEIVER_ADAPTERS}
    if not topics:
        types = ", ".join(name.replace("/msg/", "/") for name in RECEIVER_ADAPTERS)
        cause = f"holds no GNSS fixes: no topic has messages of {types}."
        raise InputError(" ".join([cause, *notes]).rstrip("."))
    measured = [name for name in topics if not _DERIVED.search(name)]
    # A driver that has a type of its own often publishes the same fixes as NavSatFix too.
    standard = [name for name in measured if topics[name].type == NAVSATFIX] or measured
    preferred = [name for name in standard if _RAW.search(name)] or standard
    wanted = next((name for name in topics if _same(name, wanted)), wanted)
    listed = {name: counts[topic] for name, topic in topics.items()}
    name = choose(listed, preferred, wanted or None, "topic", notes)
    if name not in measured and not wanted:
        notes.append(f"{name} is the only GNSS topic, and may not be the raw receiver's.")
    return topics[name]


def aid_topic(
    aid: str, fix: Topic, topics: list[Topic], options: ReadOptions, notes: list[str]
) -> Topic | None:
    """Pick the topic of one aid for the receiver on `fix`, and name any that are passed over."""
    wanted, option = getattr(options, f"{aid}_topic"), f"--{aid}-topic"
    typed = [topic for topic in topics if topic.type in AID_TYPES[aid] and topic != fix]
    candidates = [topic for topic in typed if _may_be(aid, topic, options)]
    if wanted == LEAVE_OUT:
        return None
    if wanted:
        if not candidates:
            listing = ", ".join(topic.name for topic in typed) or "none"
            raise InputError(f"has no {aid} topic {wanted}. Of that type, it has: {listing}")
        return candidates[0]

    rivals = [t for t in topics if t.type == fix.type and not _DERIVED.search(t.name)]
    ranks = {
        topic: (_kinship(topic, fix), "static" in topic.name, topic.type != GPSFIX)
        for topic in candidates
        if _belongs(aid, topic, fix, rivals)
    }
    best = [topic for topic, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) == 1:
        return best[0]
    if unsure := best or [topic for topic in typed if not _NO_AID.search(topic.name.lower())]:
        listing = ", ".join(topic.name for topic in unsure)
        notes.append(f"Took no {aid} from {listing}. If one is sound, name it with {option}.")
    return None


def _belongs(aid: str, topic: Topic, fix: Topic, rivals: list[Topic]) -> bool:
    """Whether a topic goes with this receiver, and not with another or with another vehicle."""
    if not _AID_NAMES[aid].search(topic.name.lower()) or topic.type == GPSFIX:
        return aid == "velocity" and _namespace(topic) == _namespace(fix)
    return all(_kinship(topic, fix) >= _kinship(topic, rival) for rival in rivals)


def _namespace(topic: Topic) -> list[str]:
    return topic.name.strip("/").split("/")[:-1]


def _kinship(one: Topic, other: Topic) -> int:
    return shared_start(_namespace(one), _namespace(other))
