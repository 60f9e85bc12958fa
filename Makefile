PYTHON ?= python3
BIN := .venv/bin
UV := .tools/bin/uv
export PATH := $(CURDIR)/.tools/system/bin:$(CURDIR)/.tools/bin:$(PATH)
LOCK := $(UV) pip compile pyproject.toml --universal --python-version $(shell cat .python-version) --no-header --no-annotate --quiet

.PHONY: serve test install lint lock

serve: .venv/.serve
	@exec $(BIN)/breakbone serve

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Everything: training, studies and the tools for development.
install: .venv/.dev

lock: | $(UV)
	$(LOCK) --all-extras --group dev --output-file requirements/dev.txt
	$(LOCK) --extra train --constraints requirements/dev.txt --output-file requirements/train.txt
	$(LOCK) --constraints requirements/dev.txt --output-file requirements/serve.txt

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

# uv finds the Python of .python-version, or downloads it.
.venv/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --quiet --clear .venv

.venv/.%: requirements/%.txt pyproject.toml .venv/pyvenv.cfg | $(UV)
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode --requirements $< --editable .
	@touch $@
