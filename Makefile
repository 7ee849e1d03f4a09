PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: app demo test lint bench
.PRECIOUS: $(VENV)/.has-%

app: $(VENV)/.has-base
	@$(BIN)/fourfold app

demo: $(VENV)/.has-base
	@$(BIN)/fourfold demo

test: $(VENV)/.has-test
	$(BIN)/python -m compileall -q src  # once, for the hundreds of commands that the tests start
	$(BIN)/python -m pytest -q -n 2 --dist loadgroup

lint: $(VENV)/.has-test $(VENV)/.has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks.peers
	$(BIN)/python -m benchmarks.workflows

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

# .has-test is the package with its extra `test`, and so on. .has-base is the package alone.
$(VENV)/.has-%: pyproject.toml $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".$(if $(filter base,$*),,[$*])"
	@touch $@
