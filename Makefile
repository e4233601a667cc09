PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint screenshots recording

run: .venv/app
	@$(BIN)/mcmc-tui

test: .venv/test
	$(BIN)/pytest -q -n auto --maxprocesses 4

lint: .venv/lint .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

screenshots: .venv/pictures
	$(BIN)/python -m screenshots.draw

recording: .venv/pictures
	$(BIN)/python -m screenshots.trailer
	$(BIN)/python -m screenshots.record

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/app: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/test .venv/lint .venv/pictures .venv/peers: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$(@F)]'
	@touch $@
