"""Accounts for the parts of a log that cannot be read."""

import re

_FILL = re.compile(rb"\0*|\xff*")


class Damage:
    """The stretches of one file that are left out, counted in bytes or in lines."""

    def __init__(self, subject: str = "The log", unit: str = "byte") -> None:
        self._subject, self._unit = subject, unit
        self._stretches: list[tuple[int, int]] = []

    def __bool__(self) -> bool:
        return bool(self._stretches)

    def add(self, start: int, end: int) -> None:
        self._stretches.append((start, end))

    def notes(self, size: int) -> list[str]:
        """Say how much is lost, and where. A stretch that reaches `size`, the end, is a cut."""
        stretches, notes, unit = self._merged(), [], self._unit
        if stretches and stretches[-1][1] >= size:
            cut = min(stretches.pop()[0], size)
            rest = f", which leaves out {_count(size - cut, unit)}" if cut < size else ""
            notes.append(f"{self._subject} is cut short, and was read up to {unit} {cut:,}{rest}.")
        if stretches:
            lost = _count(sum(end - start for start, end in stretches), unit)
            first = ", the first" if len(stretches) > 1 else ""
            notes.append(
                f"{self._subject} is damaged in {_count(len(stretches), 'place')}{first} at "
                f"{unit} {stretches[0][0]:,}. It was read past the damage, leaving out {lost}."
            )
        return notes

    def _merged(self) -> list[tuple[int, int]]:
        merged: list[tuple[int, int]] = []
        for start, end in sorted(self._stretches):
            if merged and start <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged


def is_fill(data: bytes) -> bool:
    """Whether bytes are all as a blank disk or an erased flash chip holds them."""
    return bool(_FILL.fullmatch(data))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
