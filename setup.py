"""Describes the package to pip and to colcon. Its name, version and credits are in package.xml."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

PACKAGE = "steam_cleaner"
NODES = ["filter_node", "predictor_node", "diagnostics_node", "chain", "replay_node"]

LOGS = [
    *("gpxpy", "pymavlink>=2.4.50", "pynmea2", "pyubx2>=1.4", "pyulog"),
    *("lz4", "mcap>=1.7", "rosbags>=0.11.9,<0.12", "ruamel.yaml", "zstandard"),
]
REPORT = ["plotly"]
TRAIN = [
    # The build without CUDA is a quarter of the size, but exists for x86 only.
    'tensorflow-cpu>=2.16; platform_machine == "x86_64" and sys_platform == "linux"',
    'tensorflow>=2.16; platform_machine != "x86_64" or sys_platform != "linux"',
    *REPORT,
]

manifest = ElementTree.parse("package.xml")


def files_in(folder, pattern):
    return sorted(map(str, Path(folder).glob(pattern)))


setup(
    name=PACKAGE,
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    maintainer=manifest.findtext("maintainer"),
    maintainer_email=manifest.find("maintainer").get("email"),
    license=manifest.findtext("license"),
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    package_data={
        PACKAGE: ["py.typed", "models/*", "models/*/*"],
        f"{PACKAGE}.nodes": ["*.xml"],
        f"{PACKAGE}.report": ["*.css", "*.js", "*/*.css", "*/*.js"],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
        (f"share/{PACKAGE}/launch", files_in("launch", "*.launch.py")),
        (f"share/{PACKAGE}/config", files_in("config", "*.yaml")),
    ],
    zip_safe=False,
    # Python 3.10 or later. colcon cannot parse `python_requires`, so that is left out.
    install_requires=["numpy>=1.21", "python-dateutil", "scipy>=1.8", "tqdm"],
    extras_require={
        "logs": LOGS,
        "report": REPORT,
        "train": TRAIN,
        "all": sorted({*LOGS, *REPORT, *TRAIN}),
        # colcon chooses its test runner by this extra.
        "test": ["hypothesis", "pytest", "pyyaml"],
    },
    entry_points={
        "console_scripts": [
            f"steam-cleaner = {PACKAGE}.cli.main:main",
            *(f"{node} = {PACKAGE}.nodes.main:{node}" for node in NODES),
        ]
    },
)
