PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/has-demo
	$(BIN)/anechoic run demo

test: .venv/has-test
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: .venv/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Needs ANECHOIC_DATA. Each script times its peers beside anechoic, on one thread.
bench: .venv/has-bench
	set -e; for script in benchmarks/[a-z]*.py; do \
		echo "== $$script"; \
		OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python $$script; \
	done

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
