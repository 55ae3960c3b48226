PYTHON ?= python3
BIN := .venv/bin
# Tests already run on every core, and benchmarks are meant for one.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1

.PHONY: demo test lint bench

demo: .venv/has-demo
	$(BIN)/anechoic run demo

test: .venv/has-test
	$(ONE_THREAD) $(BIN)/pytest --numprocesses auto --dist loadfile

lint: .venv/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Needs ANECHOIC_DATA. Each script times its peers beside anechoic.
bench: .venv/has-bench
	set -e; for script in benchmarks/[a-z]*.py; do \
		echo "== $$script"; \
		$(ONE_THREAD) $(BIN)/python $$script; \
	done

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
