"""Finds the parameters that ROS would ignore without a word, such as a misspelt `monitor_only`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from steam_cleaner.core.errors import InputError
from steam_cleaner.nodes.config.settings import DECLARED, IN_FLIGHT

_MISSPELT_LIKENESS = 0.8
"""A name this like one of ours is a slip. `max_rate` and `min_rate` are 0.75 alike."""
_SHORTEST_SLIP = 5
"""Shorter names, such as `mode`, are words in their own right."""

_EVERY_NODE = "/**"


class Setting(NamedTuple):
    """One parameter, as a file or the command line gives it."""

    section: str
    name: str
    text: str

    def applies_to(self, node_path: str) -> bool:
        return _matches(self.section.strip("/").split("/"), node_path.strip("/").split("/"))


def read_file(path: Path) -> list[Setting]:
    try:
        # Not loaded into a dict, which would drop all but the last of two like sections.
        return list(_walk(yaml.compose(path.read_bytes(), yaml.SafeLoader), []))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from error


def read_arguments(arguments: Sequence[str]) -> list[Setting]:
    """Gather what a node's command line sets, itself or through files."""
    start = arguments.index("--ros-args") if "--ros-args" in arguments else len(arguments)
    settings = []
    for option, value in pairwise(arguments[start:]):
        if option == "--params-file":
            settings += read_file(Path(value))
        elif option in ("-p", "--param"):
            target, _, text = value.partition(":=")
            node, _, name = target.rpartition(":")
            settings.append(Setting(f"/**/{node}" if node else _EVERY_NODE, name, text))
    return settings


def refuse_slips(
    settings: list[Setting], kind: str, node_path: str, is_declared: Callable[[str], bool]
) -> None:
    """Raise `InputError` for a setting that was meant for this node and would have no effect.

    A section whose name ends in a wildcard may serve other packages' nodes too, so there only
    a near miss of one of our names is refused.
    """
    for setting in settings:
        name = setting.name
        if not setting.applies_to(node_path) or is_declared(name):
            continue
        if name.startswith("qos_overrides."):
            continue
        owners = [node for node, specs in DECLARED.items() if name in (s.name for s in specs)]
        if setting.section.endswith("*"):
            if not owners and (meant := _slip_of(name)):
                raise InputError(
                    f"there is no parameter {name}; did you mean {meant}? "
                    "If it is another node's, move it to that node's own section"
                )
        elif owners:
            raise InputError(f"{name} is a parameter of {' and '.join(owners)}, not of {kind}")
        else:
            meant = nearest(name, (spec.name for spec in DECLARED[kind]))
            raise InputError(f"{kind} has no parameter {name}; the nearest is {meant}")
    if is_declared("monitor_only"):
        _refuse_stray_monitor_only(settings, node_path)


def nearest(name: str, names: Iterable[str]) -> str:
    return get_close_matches(name.lower(), names, n=1, cutoff=0.0)[0]


def _slip_of(name: str) -> str:
    if len(name) < _SHORTEST_SLIP:
        return ""
    word = name.lower()
    slips = get_close_matches(word, IN_FLIGHT, cutoff=_MISSPELT_LIKENESS)
    return next(iter(slips or [ours for ours in IN_FLIGHT if ours.startswith(f"{word}_")]), "")


def _refuse_stray_monitor_only(settings: list[Setting], node_path: str) -> None:
    """A section such as `filter_node` names no namespace, and so applies in none but the root."""
    switches = [setting for setting in settings if setting.name == "monitor_only"]
    if any(switch.applies_to(node_path) for switch in switches):
        return
    for section, _, text in switches:
        if "/" not in section.strip("/") and yaml.safe_load(text):
            raise InputError(
                f"monitor_only is set in the section {section}, which does not apply to "
                f"{node_path}; name the section {_EVERY_NODE}"
            )


def _walk(node: Any, keys: list[str]) -> Iterator[Setting]:
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _walk(value, [*keys, str(key.value)])
    elif "ros__parameters" in keys[:-1]:
        split = keys.index("ros__parameters")
        text = node.value if isinstance(node, yaml.ScalarNode) else ""
        yield Setting("/".join(keys[:split]), ".".join(keys[split + 1 :]), text)


def _matches(pattern: list[str], path: list[str]) -> bool:
    """As in ROS, `*` stands for one part of a node's path, and `**` for any number."""
    if not pattern:
        return not path
    if pattern[0] == "**":
        return any(_matches(pattern[1:], path[skip:]) for skip in range(len(path) + 1))
    return bool(path) and fnmatchcase(path[0], pattern[0]) and _matches(pattern[1:], path[1:])
