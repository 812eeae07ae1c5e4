import numpy as np
import pytest

from steam_cleaner.simulation.faults import (
    KINDS,
    UNSEEN_KINDS,
    add_faults,
    add_training_faults,
    split_rows,
)
from steam_cleaner.simulation.flight import simulate

SOUND = simulate(np.random.default_rng(0), 200, "fixed_wing", 5, tidy=True)


@pytest.mark.parametrize("kind", KINDS + UNSEEN_KINDS)
def test_a_fault_changes_the_fixes_that_it_labels_and_no_others(kind):
    fixes, kinds = add_faults(SOUND, np.random.default_rng(1), [kind])
    assert set(kinds) == {"", kind}
    rows = list(zip(SOUND, fixes, kinds, strict=True))
    assert all(after is before for before, after, label in rows if not label)
    assert np.mean([after[1:4] != before[1:4] for before, after, label in rows if label]) > 0.6


def test_training_never_meets_the_unseen_kinds():
    met = {
        kind
        for seed in range(60)
        for kind in add_training_faults(SOUND, np.random.default_rng(seed)).kinds
    }
    assert met == {"", *KINDS}


def test_a_split_row_holds_half_of_the_next():
    true, rows = split_rows(SOUND, np.random.default_rng(0))
    torn = [row for row in range(len(rows)) if rows[row][:3] != true[row][:3]]
    assert len(torn) > 5
    for row in torn:
        assert rows[row].lat in (rows[row - 1].lat, rows[row + 1].lat)
        assert true[row][1:3] == rows[row + 1][1:3]
