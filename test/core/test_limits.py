import inspect
import re
from pathlib import Path

from steam_cleaner.core.detection import limits


def test_the_docs_list_exactly_the_physical_limits():
    page = (Path(__file__).parents[2] / "docs" / "method.md").read_text()
    table = re.search(r"^\| Limit \|.*?\n\n", page, re.MULTILINE | re.DOTALL)[0]
    functions = inspect.getmembers(limits, inspect.isfunction)
    own = {name for name, function in functions if function.__module__ == limits.__name__}
    assert set(re.findall(r"^\| `(\w+)`", table, re.MULTILINE)) == own - {"may_be_flight"}
