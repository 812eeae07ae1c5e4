import pytest

from steam_cleaner.core.errors import InputError
from steam_cleaner.logs.atomic import writing


@pytest.mark.parametrize(
    ("error", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError(28, "full"), InputError)]
)
def test_a_failure_leaves_what_was_there(tmp_path, error, raised):
    path = tmp_path / "a.csv"
    path.write_text("old")
    with pytest.raises(raised), writing(path) as draft:
        draft.write_text("half")
        raise error
    assert [(item.name, item.read_text()) for item in tmp_path.iterdir()] == [("a.csv", "old")]


def test_a_folder_is_replaced_whole(tmp_path):
    for name in ("old", "new"):
        with writing(tmp_path / "deep" / "bag") as draft:
            draft.mkdir()
            (draft / name).touch()
    assert [path.name for path in (tmp_path / "deep").rglob("*")] == ["bag", "new"]
