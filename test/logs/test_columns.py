import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from steam_cleaner.logs import ReadOptions
from steam_cleaner.logs.clocks import complete_times


def completed(time, lat):
    return complete_times(time, lat, lat, np.zeros(len(time)), ReadOptions(), [])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(rate=st.integers(2, 20), first=st.integers(0, 19), count=st.integers(60, 200))
def test_whole_seconds_are_spread_back_to_the_true_times(rate, first, count):
    true = np.arange(first, first + count) / rate
    np.testing.assert_allclose(completed(np.floor(true), true), true, atol=1e-9)


def test_repeated_records_keep_their_time():
    time = np.repeat(np.arange(10.0), 2)
    assert completed(time, time).tolist() == time.tolist()


def test_missing_times_are_spaced_between_and_beyond_the_known():
    time = np.array([np.nan, 2, np.nan, 3, np.nan])
    assert completed(time, np.arange(5.0)).tolist() == [1.5, 2, 2.5, 3, 3.5]
