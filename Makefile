PYTHON ?= python3
BIN := .venv/bin
# uv installs faster, but pip does the same job.
INSTALL := $(if $(shell command -v uv),uv pip install --python $(BIN)/python,$(BIN)/python -m pip install)

# The tests start many processes, which take twice as long with no bytecode to load.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-lowest lint format chaos bench catalogues pins tools

demo: .venv/.installed
	@$(BIN)/noticebar demo

test: tools
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test-lowest: tools
	scripts/test-lowest

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/djlint templates examples --lint
	$(BIN)/lint-imports

format: .venv/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

chaos: tools
	$(BIN)/python -m tests.chaos

# The short form. `make bench BENCH=all` is the long one.
bench: .venv/.installed-dev
	@scripts/install-programs initdb wrk
	$(BIN)/python -m benchmarks $(BENCH)

# Extracts the marked text, and updates the eight catalogues.
catalogues: .venv/.installed
	$(BIN)/python scripts/catalogues.py

# Pins the newest releases that pyproject.toml allows.
pins: .venv/.installed-dev
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --upgrade --python-version 3.11 \
		--no-annotate --custom-compile-command "make pins" --quiet -o constraints.txt

tools: .venv/.installed-dev
	@scripts/install-programs chromium firefox-esr initdb nginx redis-server pgbouncer \
		postconf saslpasswd2 fakeroot mariadbd

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Noticebar needs Python 3.11 or later: make PYTHON=python3.12 …")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/.installed
