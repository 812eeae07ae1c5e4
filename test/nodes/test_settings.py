"""The YAML and the docs say what the nodes declare."""

import re
from pathlib import Path

import yaml

from steam_cleaner.nodes.config.settings import DECLARED, IN_FLIGHT, READ_ONLY
from steam_cleaner.nodes.config.sources import SOURCES

ROOT = Path(__file__).parents[2]


def shared_section(name):
    return yaml.safe_load((ROOT / "config" / name).read_text())["/**"]["ros__parameters"]


def test_the_yaml_holds_every_default_and_nothing_else():
    assert {name: repr(value) for name, value in shared_section("steam_cleaner.yaml").items()} == {
        name: repr(spec.default) for name, spec in IN_FLIGHT.items()
    }


def test_the_example_sets_only_declared_parameters():
    for name, value in shared_section("mavros_navsat.yaml").items():
        IN_FLIGHT[name].check(value)


def row(spec):
    nodes = ", ".join(node.removesuffix("_node") for node in DECLARED if spec in DECLARED[node])
    default = '""' if spec.default == "" else str(spec.default).lower()
    limits = "{:.10g} to {:.10g} {}".format(*spec.limits, spec.unit).strip() if spec.limits else ""
    fixed = " Read at start only." if spec.name in READ_ONLY else ""
    return f"| `{spec.name}` | {nodes} | `{default}` | {limits} | {spec.description}{fixed} |"


def test_the_docs_table_matches_the_definitions():
    page = (ROOT / "docs" / "nodes.md").read_text()
    section = re.search(r"^## Parameters\n(.*?)^##", page, re.MULTILINE | re.DOTALL)[1]
    rows = [line for line in section.splitlines() if line.startswith("| `")]

    assert rows == list(dict.fromkeys(row(spec) for specs in DECLARED.values() for spec in specs))


def test_the_docs_show_the_table_of_sources():
    def cell(topic):
        return f"`{topic}`" if topic else ""

    page = (ROOT / "docs" / "vehicle.md").read_text()
    for name, source in SOURCES.items():
        topics = " | ".join(map(cell, (source.input, source.velocity, source.pressure)))
        assert f"| `{name}` | {source.driver} | {topics} |" in page
