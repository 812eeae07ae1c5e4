import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))

from log_makers import steady_flight


@pytest.fixture
def flight():
    return steady_flight()
