"""Finds the sound NMEA 0183 sentences of a log, also among comments or binary messages."""

import re
from itertools import chain, pairwise
from math import nan
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pynmea2

from steam_cleaner.logs.damage import Damage
from steam_cleaner.logs.log import Floats
from steam_cleaner.logs.text import read_bytes

TIMED_KINDS = (b"GGA", b"GNS", b"RMC", b"GLL", b"GST", b"ZDA")
UNTIMED_KINDS = (b"GSA", b"VTG")

_SENTENCE = re.compile(rb"\$[A-OQ-Z][A-Z]([A-Z]{3}),[ -#%-)+-~]*(\*\w\w)?")
_HEADLESS = re.compile(rb"\n([^$!#\n]*\*[\dA-F]{2}\r?)$", re.MULTILINE)
_UNFINISHED = re.compile(rb"\$[ -#%-)+-~]*(\*\w?)?\Z")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_OTHER_PROTOCOL = re.compile(rb"\s*(\xb5\x62|\xd3[\0-\3])")
"""UBX or RTCM, which receivers send among their sentences."""
TAIL_BYTES = 256


class Sentences(NamedTuple):
    """All the sound sentences of one kind. Whole columns convert far faster than single fields."""

    kind: str
    places: list[int]
    """Where each lies in the log."""
    rows: list[list[str]]

    def text(self, name: str) -> list[str]:
        at = getattr(pynmea2, self.kind).name_to_idx.get(name)
        if at is None:
            return [""] * len(self.rows)
        return [row[at] if at < len(row) else "" for row in self.rows]

    def numbers(self, name: str) -> Floats:
        return np.array(list(map(_number, self.text(name))))

    def clock(self) -> Floats:
        """Seconds since midnight, from hhmmss."""
        hours_minutes, seconds = np.divmod(self.numbers("timestamp"), 100)
        hours, minutes = np.divmod(hours_minutes, 100)
        return np.asarray(np.round(hours * 3600 + minutes * 60 + seconds, 6))

    def degrees(self, name: str) -> Floats:
        """Signed degrees, from dddmm.mmm and a hemisphere."""
        degrees, minutes = np.divmod(self.numbers(name), 100)
        negative = np.isin(self.text(f"{name}_dir"), ("S", "W"))
        return np.asarray(np.where(negative, -1, 1) * (degrees + minutes / 60))


def _number(text: str) -> float:
    try:
        return float(text or nan)
    except ValueError:  # One damaged sentence in 256 has the right checksum.
        return nan


def read_sentences(path: Path) -> tuple[dict[str, Sentences], list[str]]:
    """Return the sentences by kind, and notes on any damage."""
    data, damage = read_bytes(path), Damage()
    end = len(data)
    if cut := _UNFINISHED.search(data, max(end - TAIL_BYTES, 0)):
        end = cut.start()
        damage.add(end, len(data))
    for fragment in _HEADLESS.finditer(data, data.find(b"$")):
        damage.add(*fragment.span(1))
    # Checksums are optional, but where the rest have one, a sentence with none has lost its end.
    sample = _SENTENCE.findall(data, 0, min(end, 2**16))
    checked = 2 * sum(bool(checksum) for _, checksum in sample) > len(sample)

    if _CONTROL.search(data):
        _count_junk(data, end, damage)

    kinds: dict[str, Sentences] = {}
    talkers: dict[str, str] = {}
    parsed: dict[bytes, pynmea2.NMEASentence] = {}  # The untimed sentences seldom change.
    for found in _SENTENCE.finditer(data, 0, end):
        text, code, checksum = found.group(0, 1, 2)
        timed = code in TIMED_KINDS
        if checked and not checksum:
            damage.add(*found.span())
        elif timed or code in UNTIMED_KINDS:
            try:
                sentence = parsed.get(text) or pynmea2.parse(text.decode())
            except pynmea2.ParseError:
                damage.add(*found.span())
                continue
            kind, talker, row = sentence.sentence_type, sentence.talker, sentence.data
            if not timed:
                parsed[text] = sentence
            if kind not in kinds:
                kinds[kind], talkers[kind] = Sentences(kind, [], []), talker
            _, places, rows = kinds[kind]
            # Some receivers give each epoch once per constellation.
            if talker == talkers[kind] or not (timed and row[0] and row[0] == rows[-1][0]):
                places.append(found.start())
                rows.append(row)
                talkers[kind] = talker
    return kinds, damage.notes(len(data))


def _count_junk(data: bytes, end: int, damage: Damage) -> None:
    """Count the binary bytes among the sentences, unless they are another protocol's."""
    spans = (found.span() for found in _SENTENCE.finditer(data, 0, end))
    for (_, start), (stop, _) in pairwise(chain([(0, 0)], spans, [(end, end)])):
        if _CONTROL.search(data, start, stop) and not _OTHER_PROTOCOL.match(data, start, stop):
            damage.add(start, stop)
