import pytest

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs import find_logs


def test_a_folder_gives_its_logs_and_bags_but_not_our_output(tmp_path):
    logs = ["a.ulg", "bag", "crashed", "deep/b.BIN", "loose/x.mcap", "loose/y.mcap", "z_clean.csv"]
    parts = ["bag/metadata.yaml", "bag/bag_0.db3", "crashed/run_0.mcap", "crashed/run_1.mcap"]
    for name in [*logs[3:], *parts, "a.ulg", "a_clean.csv", "a_clean.html", ".hidden.csv"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_logs([tmp_path, tmp_path / "deep/../a.ulg"]) == [tmp_path / name for name in logs]


def test_a_folder_with_no_logs_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no logs"):
        find_logs([tmp_path])
