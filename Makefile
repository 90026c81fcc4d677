PYTHON ?= python3
PORT ?= 8050
BIN := .venv/bin

.PHONY: run test lint bench pictures browser

run: .venv/run.stamp
	$(BIN)/python app.py --port $(PORT)

test: .venv/dev.stamp browser
	$(BIN)/python -m pytest -n 2 --dist loadfile

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev.stamp browser
	$(BIN)/python -m benchmarks $(ONLY)

pictures: .venv/dev.stamp browser
	$(BIN)/python -m scripts.pictures

browser:
	@sh scripts/browser.sh

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.stamp: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/dev.stamp: requirements.txt requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@
