PYTHON ?= python3
# The release that the figures were measured with.
TORCH ?= torch==2.13.0
BIN = .venv/bin

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/discodep parse assets/texts/news.txt

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile "$(TORCH)"
	$(BIN)/python -m pip install --quiet --no-compile --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[dev]"
	touch $@
