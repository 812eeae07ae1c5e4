import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steam_cleaner.core.fix import Fix
from steam_cleaner.nodes.playback.timeline import LONGEST_WAIT_S, cues


def test_the_record_time_paces_fixes_that_have_no_stamps():
    played = list(cues([Fix(0.0, 1.0, 1.0, received=time) for time in (50.0, 50.2, 50.5)]))

    assert [cue.wait for cue in played] == pytest.approx([0.0, 0.2, 0.3])
    assert [cue.clock for cue in played] == [50.0, 50.2, 50.5]
    assert [cue.alone for cue in played] == [False, True, True]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(), st.floats())))
def test_any_times_give_every_fix_in_order_after_a_bounded_wait(times):
    played = list(cues([Fix(time, 1.0, 1.0, received=received) for time, received in times]))

    assert [cue.number for cue in played] == list(range(len(times)))
    assert all(0 <= cue.wait <= LONGEST_WAIT_S and math.isfinite(cue.clock) for cue in played)
