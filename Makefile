# Every target sets up what it needs in .venv. It uses the ROS 2 that is sourced, or else the
# rclpy wheels in requirements/ros.txt.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

ifeq ($(ROS_DISTRO),)
ROS := wheels
ROS_REQUIREMENTS := --requirement requirements/ros.txt
ROS_TEST_REQUIREMENTS := --requirement requirements/rosidl.txt
else
ROS := $(ROS_DISTRO)
# A ROS 2 install takes some of its Python libraries from the system.
VENV_OPTIONS := --system-site-packages
endif

# NumPy's annotations change with each release, so mypy reads those of one, whatever Python runs.
NUMPY_FOR_MYPY := numpy==2.4.6

# Marks what has been installed. Sourcing another ROS 2 starts the environment afresh.
DONE := $(VENV)/installed-for-$(ROS)

.PHONY: demo test lint bench soak clean

demo: $(DONE)/demo
	$(BIN)/steam-cleaner demo

test: lint
	$(BIN)/python -m pytest

lint: $(DONE)/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	PYTHONPATH=$(VENV)/typing $(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

bench: $(DONE)/bench
	@status=0; for benchmark in benchmarks/bench_*.py; do \
		echo "== $$benchmark"; $(BIN)/python $$benchmark || status=1; \
	done; exit $$status

soak: $(DONE)/demo
	$(BIN)/python benchmarks/soak.py

clean:
	rm -rf $(VENV) build dist *.egg-info .hypothesis .mypy_cache .pytest_cache .ruff_cache

$(DONE)/venv:
	$(PYTHON) -m venv $(if $(wildcard $(VENV)/installed-for-*),--clear) $(VENV_OPTIONS) $(VENV)
	mkdir $(DONE) && touch $@

$(DONE)/demo: $(DONE)/venv setup.py requirements/ros.txt
	$(INSTALL) --editable ".[logs,report]" $(ROS_REQUIREMENTS)
	touch $@

$(DONE)/dev: $(DONE)/demo requirements/dev.txt requirements/rosidl.txt
	$(INSTALL) --editable ".[all,test]" --requirement requirements/dev.txt $(ROS_TEST_REQUIREMENTS)
	$(INSTALL) --target $(VENV)/typing --upgrade --no-deps --only-binary :all: \
		--python-version 3.11 --ignore-requires-python $(NUMPY_FOR_MYPY)
	touch $@

$(DONE)/bench: $(DONE)/demo requirements/bench.txt
	$(INSTALL) --editable ".[all]" --requirement requirements/bench.txt
	touch $@
