"""One scale for the kind of fix that each format reports: MAVLink's `GPS_FIX_TYPE`.

A 2D fix is no fix, as it is to MAVROS. Nor is a position that is simulated, extrapolated or typed.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from steam_cleaner.core.fix import STATUS_FIX, STATUS_NO_FIX
from steam_cleaner.logs.log import Floats

NO_FIX, FIX_2D, FIX_3D, DIFFERENTIAL, RTK_FLOAT, RTK_FIXED, STATIC, PPP = range(1, 9)
STATUS_SBAS_FIX, STATUS_GBAS_FIX = 1, 2

FROM_PX4 = {PPP: NO_FIX}
"""PX4 uses MAVLink's number for precise point positioning to mean extrapolated."""

UNKNOWN, CLEAR, WARNING, DETECTED = range(4)
"""What a receiver says of jamming or of spoofing."""
FROM_UBLOX_SPOOFING = {WARNING: DETECTED}
"""To u-blox, and to PX4 before 1.17, state 2 is spoofing that is indicated, and not mitigated."""


def status_of(fix_type: Floats) -> Any:
    """Map fix types to `NavSatStatus`."""
    return np.select(
        [np.isin(fix_type, (RTK_FLOAT, RTK_FIXED)), fix_type == DIFFERENTIAL],
        [STATUS_GBAS_FIX, STATUS_SBAS_FIX],
        np.where(np.isin(fix_type, (FIX_3D, STATIC, PPP)), STATUS_FIX, STATUS_NO_FIX),
    )


def translate(codes: Floats, table: Mapping[int, int]) -> Floats:
    """Replace the codes that are in `table`, and keep the others."""
    translated = codes.copy()
    for code, meaning in table.items():
        translated[codes == code] = meaning
    return translated
