PYTHON ?= python3
HOST = 127.0.0.1
PORT ?= 8050
BIN := .venv/bin

.PHONY: run test lint bench load image pictures reference browser programs

run: .venv/run.stamp
	$(BIN)/python app.py --host $(HOST) --port $(PORT)

test: .venv/dev.stamp programs
	$(BIN)/python -m pytest -n 2 --dist loadfile

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev.stamp browser
	$(BIN)/python -m benchmarks $(ONLY)

load: .venv/dev.stamp
	$(BIN)/python -m benchmarks.classroom $(ARGS)

image: .venv/dev.stamp
	@sh scripts/programs.sh buildah debootstrap
	$(BIN)/python -m scripts.image $(ARGS)

pictures: .venv/dev.stamp browser
	$(BIN)/python -m scripts.pictures

reference: .venv/dev.stamp
	$(BIN)/python -m scripts.reference

browser:
	@sh scripts/programs.sh chromedriver

programs:
	@sh scripts/programs.sh chromedriver nginx redis-server git

# A failed attempt leaves a Python without pip, so pip is what is looked for.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Glassbox needs Python 3.11 or later. Name one: make PYTHON=python3.12 $(MAKECMDGOALS)" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/run.stamp: requirements.txt | $(BIN)/pip
	@echo "Installing the libraries into .venv, which takes a minute or two"
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/dev.stamp: requirements.txt requirements-dev.txt | $(BIN)/pip
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@
