PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# Many tests wait for servers, so three processes keep two cores busy.
PYTEST := $(BIN)/pytest -q -rfEs -n 3 --dist loadfile --no-loadscope-reorder

.PHONY: install bytecode demo test test-all lint lint-page bench chaos

install: $(READY)

$(READY): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

# The tour needs none of the pinned test tools, which may have no wheels for a new Python.
$(BIN)/lifectl: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .

demo: $(BIN)/lifectl
	$(BIN)/lifectl demo

# Where Python may not write bytecode, each command would compile its modules again.
bytecode: $(READY)
	$(BIN)/python -m compileall -q cli services shared

test: bytecode
	$(PYTEST) -m "not slow"

test-all: bytecode
	$(PYTEST)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	MYPYPATH=examples/piggybank $(BIN)/mypy examples/piggybank
	$(BIN)/lint-imports

node_modules: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@

lint-page: node_modules
	npm run --silent lint

bench: bytecode
	$(BIN)/python -m tests.benchmarks $(ONLY)

FAULTS ?= 1000
SEED ?= 1
chaos: bytecode
	$(BIN)/python -m tests.chaos $(FAULTS) $(SEED) $(MODE)
