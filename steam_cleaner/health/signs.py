"""What else a log shows round an event, which may say why it happened."""

import numpy as np

from steam_cleaner.health import kinds, wording
from steam_cleaner.health.events import Event
from steam_cleaner.health.flight import Flight

FEW_SATELLITES = 6
"""Four give a position, and with fewer than this a receiver cannot leave a bad one out."""

_MARGIN_S = 2.0  # a receiver's own figures lag or lead its position by about this
_SATELLITES_LOST = 1 / 3
_ACCURACY_RISE = 3.0


def signs_of(event: Event, flight: Flight) -> list[str]:
    """Phrases such as `satellites fell from 14 to 5`."""
    span_s = event.start_s - _MARGIN_S, event.end_s + _MARGIN_S
    rows = slice(*np.searchsorted(flight.timeline.elapsed, span_s))
    signs = [
        f"the receiver reported {kind.label}"
        for kind, mask in ((kinds.SPOOFING, flight.spoofed), (kinds.JAMMING, flight.jammed))
        if kind != event.kind and mask[rows].any()
    ]
    if (satellites := flight.log.satellites) is not None:
        usual, fewest = flight.usual_satellites, np.fmin.reduce(satellites[rows], initial=np.inf)
        if fewest < usual * (1 - _SATELLITES_LOST):
            signs.append(f"satellites fell from {usual:.0f} to {fewest:.0f}")
        elif fewest < FEW_SATELLITES:
            signs.append(f"the receiver had only {wording.count_of(int(fewest), 'satellite')}")
    worst_m = np.fmax.reduce(flight.stated_m[rows], initial=0)
    if worst_m > _ACCURACY_RISE * flight.usual_stated_m and event.kind != kinds.POOR_ACCURACY:
        signs.append(f"the stated accuracy worsened to {wording.metres(worst_m)}")
    own = slice(event.first, event.last + 1)
    if against := [name for name, aid in flight.aids.items() if (aid.test_ratio[own] > 1).any()]:
        signs.append(f"the {wording.listed(against)} disagreed")
    return signs
