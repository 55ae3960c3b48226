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
bench: .venv-bench/ready
	set -e; for script in benchmarks/[a-z]*.py; do \
		echo "== $$script"; \
		$(ONE_THREAD) .venv-bench/bin/python $$script; \
	done

.venv-bench/ready: pyproject.toml benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet --requirement benchmarks/requirements.txt
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
