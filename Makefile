PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test setup setup-dev lint bench

run: setup
	$(BIN)/livepapers $(FLAGS)

test: lint
	$(BIN)/python -m pytest -n 2 --dist loadfile $(TESTS)

lint: setup-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: setup-dev
	$(BIN)/python -m pip install -c requirements.txt sentence-transformers
	$(BIN)/python -m scripts.bench $(LABS)

setup: .venv/.runtime
setup-dev: .venv/.development

.venv/.runtime: requirements.txt pyproject.toml
	$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Live Papers needs Python 3.11 or newer: make PYTHON=python3.11')"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt
	$(BIN)/python -m pip install --no-deps -e .
	touch $@

.venv/.development: .venv/.runtime requirements-dev.txt
	$(BIN)/python -m pip install -r requirements-dev.txt
	touch $@
