import os
from pathlib import Path

import pytest

from steam_cleaner.nodes.middleware import PROFILE_VARIABLES, hasten_recovery


@pytest.fixture
def environment(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    return os.environ


def test_one_profile_is_chosen_and_exists(environment):
    hasten_recovery()

    [path] = filter(None, map(environment.get, PROFILE_VARIABLES.values()))
    assert Path(path).is_file()


@pytest.mark.parametrize("variable", PROFILE_VARIABLES.values())
def test_a_users_own_profile_is_kept(environment, variable):
    environment[variable] = "mine.xml"

    hasten_recovery()

    assert list(filter(None, map(environment.get, PROFILE_VARIABLES.values()))) == ["mine.xml"]
