from pathlib import Path
from xml.etree import ElementTree

import steam_cleaner


def test_ros_and_python_give_the_same_version():
    manifest = ElementTree.parse(Path(__file__).parents[1] / "package.xml")
    assert manifest.findtext("version") == steam_cleaner.__version__
