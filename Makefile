# Needs only Python 3.11+ and make: uv is installed under .tools, and builds .venv from the lock.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
READY := .venv/.synced

.PHONY: install demo test test-slow lint wheel

install: $(READY)

demo: $(READY)
	$(BIN)/causal-etl demo

test: $(READY)
	$(BIN)/pytest -m "not slow" -n auto --dist loadfile

test-slow: $(READY)
	$(BIN)/pytest -m slow

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

wheel: $(UV)
	$(UV) build --wheel

$(READY): pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --all-extras --compile-bytecode --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')"
	touch $@

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet "uv>=0.9,<0.15"
