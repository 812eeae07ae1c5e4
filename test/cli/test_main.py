import pytest

from steam_cleaner.cli.main import COMMANDS, main


@pytest.mark.parametrize("words", [[], ["--help"]])
def test_help_lists_every_command(capsys, words):
    with pytest.raises(SystemExit, match="0"):
        main(words)
    listed = capsys.readouterr().out
    assert all(f"    {command} " in listed for command in COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(capsys, command):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: steam-cleaner {command}")
