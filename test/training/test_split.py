import pytest

from steam_cleaner import Fix, InputError
from steam_cleaner.training.split import split_logs


def logs(count, fixes=200):
    """Each log has two stretches, and its number as its latitude."""
    return {
        f"log{number}": [
            [Fix(time, number, 0) for time in range(start, start + fixes)] for start in (0, 1000)
        ]
        for number in range(count)
    }


@pytest.mark.parametrize("count", [1, 2, 3, 4, 11])
def test_every_fix_is_in_exactly_one_set(count):
    split = split_logs(logs(count), seed=0)
    sets = [[fix[:2] for flight in part for fix in flight] for part in split[:3]]
    assert all(sets)
    assert len({*sets[0], *sets[1], *sets[2]}) == sum(map(len, sets)) == count * 400
    if count >= 3:
        flights = [{lat for _, lat in part} for part in sets]
        assert sum(map(len, flights)) == count
        assert not split.note


def test_a_single_log_is_split_by_time_and_says_so():
    split = split_logs(logs(1), seed=0)
    assert split.training[-1][-1].time < split.validation[0][0].time < split.test[0][0].time
    assert "by time" in split.note


def test_a_log_too_short_to_split_is_refused():
    with pytest.raises(InputError, match="too few"):
        split_logs(logs(1, fixes=20), seed=0)
