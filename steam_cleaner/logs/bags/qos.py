"""Turns the QoS profiles that a bag stores as YAML into those that `rosbags` writes."""

from typing import Any

from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

POLICIES = {
    "history": QosHistory,
    "reliability": QosReliability,
    "durability": QosDurability,
    "liveliness": QosLiveliness,
}
DURATIONS = ("deadline", "lifespan", "liveliness_lease_duration")


def offered_profiles(text: str) -> list[Qos]:
    """If they cannot be read there are none, and a player takes its default."""
    try:
        return list(map(_profile, YAML(typ="safe").load(text)))
    except (YAMLError, KeyError, TypeError):
        return []


def _profile(stored: Any) -> Qos:
    fields = {name: stored[name] for name in ("depth", "avoid_ros_namespace_conventions")}
    fields |= {name: QosTime(stored[name]["sec"], stored[name]["nsec"]) for name in DURATIONS}
    for name, policy in POLICIES.items():
        # Humble gives a policy by its number, and Jazzy by its name.
        known = {key: item for item in policy for key in (str(item.value), item.name)}
        fields[name] = known.get(str(stored[name]).upper(), policy["UNKNOWN"])
    return Qos(**fields)
