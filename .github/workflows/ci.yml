name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  colcon:
    name: colcon on ${{ matrix.distro }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy]
    container: ros:${{ matrix.distro }}-ros-base
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/steam_cleaner
      - name: Install dependencies
        run: |
          apt-get update
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths src --ignore-src -y
          apt-get install -y python3-pip
          # For the replay. Holding NumPy at the distribution's version keeps the test honest.
          numpy=$(python3 -c 'import numpy; print(numpy.__version__)')
          PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install "rosbags>=0.11.9,<0.12" mcap "numpy==$numpy"
      - name: Build
        run: |
          # shellcheck source=/dev/null
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          colcon build
      - name: Test, with the launch files
        run: |
          # shellcheck source=/dev/null
          source install/setup.bash
          python3 -c 'import launch_ros'
          colcon test --event-handlers console_direct+ --return-code-on-test-failure

  make:
    name: make test with every extra
    runs-on: ubuntu-latest
    timeout-minutes: 45
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run
