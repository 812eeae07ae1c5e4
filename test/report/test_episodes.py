from steam_cleaner import Fix, Result
from steam_cleaner.report.episodes import find_episodes

GOOD = Result(Fix(0, 0, 0))


def bad(moved):
    return GOOD._replace(reason="jump", proposed="repaired", moved=moved)


def test_flags_that_are_close_in_time_or_next_in_order_are_one_episode():
    results = [GOOD, bad(3), GOOD, bad(7), GOOD, bad(1), bad(2)]
    episodes = find_episodes([0, 1, 1.2, 1.4, 2, 3, 60], results)
    assert [(item.first, item.last, item.moved_m) for item in episodes] == [(1, 3, 7), (5, 6, 2)]
    assert episodes[0].outcomes == {"repaired": 2}
