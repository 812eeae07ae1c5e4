"""Writes the raw track, the clean track and the episodes as KML."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

from steam_cleaner.core.fix import Result
from steam_cleaner.logs.log import Log
from steam_cleaner.logs.maps.tracks import Span, Track, coordinates, title_of, tracks

STYLES = {"raw": ("ff999999", "2"), "clean": ("ffb27200", "3"), "episode": ("ff005ed5", "4")}
"""Each kind's colour, as opacity, blue, green and red, and its width."""


def write(path: Path, log: Log, results: Sequence[Result], episodes: Iterable[Span]) -> list[str]:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    SubElement(document, "name").text = title_of(log)
    for kind, (colour, width) in STYLES.items():
        style = SubElement(SubElement(document, "Style", id=kind), "LineStyle")
        SubElement(style, "color").text, SubElement(style, "width").text = colour, width
    document.extend(map(_placemark, tracks(log, results, episodes)))
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
    return []


def _placemark(track: Track) -> Element:
    """Its lines lie on the ground: on many logs' datum, the true heights would be under it."""
    placemark = Element("Placemark")
    SubElement(placemark, "name").text = str(track.properties.get("reason", track.kind))
    SubElement(placemark, "styleUrl").text = f"#{track.kind}"
    table = SubElement(placemark, "ExtendedData")
    for name, value in {"kind": track.kind, **track.properties}.items():
        SubElement(SubElement(table, "Data", name=name), "value").text = str(value)
    if track.lines:
        geometry = SubElement(placemark, "MultiGeometry")
        for line in track.lines:
            text = " ".join(",".join(map(str, point)) for point in coordinates(line))
            SubElement(SubElement(geometry, "LineString"), "coordinates").text = text
    return placemark
