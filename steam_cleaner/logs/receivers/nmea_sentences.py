"""Finds the sound NMEA 0183 sentences of a log, also among comments or binary messages."""

import re
from collections import defaultdict
from collections.abc import Iterator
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
_HEADLESS = re.compile(rb"^[^$!#\n]*\*[\dA-F]{2}\r?$", re.MULTILINE)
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
        return [row[at] if at is not None and at < len(row) else "" for row in self.rows]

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
        damage.add(*fragment.span())
    # Checksums are optional, but where the rest have one, a sentence with none has lost its end.
    sample = _SENTENCE.findall(data, 0, min(end, 2**16))
    checked = 2 * sum(bool(checksum) for _, checksum in sample) > len(sample)

    kinds: dict[str, Sentences] = {}
    latest: dict[str, tuple[str, str]] = defaultdict(lambda: ("", ""))
    parsed: dict[bytes, pynmea2.NMEASentence] = {}  # The untimed sentences seldom change.
    for found in _sentences(data, end, damage):
        text, timed = found[0], found[1] in TIMED_KINDS
        if checked and not found[2]:
            damage.add(*found.span())
        elif timed or found[1] in UNTIMED_KINDS:
            try:
                sentence = parsed.get(text) or pynmea2.parse(text.decode())
            except pynmea2.ParseError:
                damage.add(*found.span())
                continue
            kind, talker, row = sentence.sentence_type, sentence.talker, sentence.data
            if not timed:
                parsed[text] = sentence
            if kind not in kinds:
                kinds[kind] = Sentences(kind, [], [])
            # Some receivers give each epoch once per constellation.
            if row[0] != latest[kind][0] or talker == latest[kind][1] or not (row[0] and timed):
                kinds[kind].places.append(found.start())
                kinds[kind].rows.append(row)
                latest[kind] = row[0], talker
    return kinds, damage.notes(len(data))


def _sentences(data: bytes, end: int, damage: Damage) -> Iterator[re.Match[bytes]]:
    """Yield whatever starts like a sentence, and count the binary junk after each."""
    for found, following in pairwise(chain(_SENTENCE.finditer(data, 0, end), [None])):
        assert found
        yield found
        gap = found.end(), following.start() if following else end
        if _CONTROL.search(data, *gap) and not _OTHER_PROTOCOL.match(data, *gap):
            damage.add(*gap)
