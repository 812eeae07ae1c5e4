"""Builds a message package from each folder of definitions: `generate.py PREFIX FOLDER ...`."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

MANIFEST = """<package format="3">
  <name>{name}</name><version>0.0.0</version><description>For tests.</description>
  <maintainer email="nobody@example.org">nobody</maintainer><license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
"""
PROJECT = """cmake_minimum_required(VERSION 3.16)
project({name})
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)
# The wheels name the Python headers of the machine that built them.
foreach(package std_msgs builtin_interfaces)
  set(target ${{package}}::${{package}}__rosidl_generator_py)
  if(TARGET ${{target}})
    set_target_properties(${{target}} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
  endif()
endforeach()
file(GLOB definitions RELATIVE ${{CMAKE_SOURCE_DIR}} */*.msg)
rosidl_generate_interfaces({name} ${{definitions}} DEPENDENCIES std_msgs)
ament_package()
"""


def build(prefix, folder):
    # With no ROS 2 sourced, the wheels in this environment are the install.
    ros = os.environ.get("AMENT_PREFIX_PATH", sys.prefix)
    environment = {**os.environ, "AMENT_PREFIX_PATH": ros, "CMAKE_PREFIX_PATH": ros}
    run = partial(subprocess.run, env=environment, check=True, stdout=subprocess.DEVNULL)
    with TemporaryDirectory() as scratch:
        source, binary = Path(scratch, "source"), Path(scratch, "build")
        shutil.copytree(folder, source)
        (source / "package.xml").write_text(MANIFEST.format(name=folder.name))
        (source / "CMakeLists.txt").write_text(PROJECT.format(name=folder.name))
        settings = {
            "CMAKE_INSTALL_PREFIX": prefix,
            "PYTHON_INSTALL_DIR": "python",
            "Python3_EXECUTABLE": sys.executable,
            "BUILD_TESTING": "OFF",
        }
        options = [f"-D{name}={value}" for name, value in settings.items()]
        run(["cmake", "-Wno-dev", "-S", source, "-B", binary, *options])
        run(["cmake", "--build", binary, "--target", "install"])


if __name__ == "__main__":
    prefix, *folders = (Path(word).resolve() for word in sys.argv[1:])
    with ThreadPoolExecutor() as pool:
        list(pool.map(partial(build, prefix), folders))
