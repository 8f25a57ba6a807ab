PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark

demo: .venv/has-glasswood
	$(BIN)/glasswood demo

test: .venv/has-dev
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/has-benchmarks
	$(if $(DATA),,$(error Name the folder of tables: make benchmark DATA=path/to/data))
	$(BIN)/python benchmarks/publish.py "$(DATA)" $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-glasswood: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
