# Each target sets up all that it needs, in .venv.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
LIGHT := not browser and not dictionary and not hosts and not node and not sandbox and not semantic
MODEL := sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2

.PHONY: run test test-heavy test-oldest test-windows lint stress benchmark generated

run: .venv/run.done
	$(BIN)/wellkept demo $(ARGS)

test: .venv/test.done
	$(BIN)/pytest -n auto -m "$(LIGHT)" $(ARGS)

# The rest of the tests. They need Node, Chromium, bubblewrap and a word list, and download a model,
# Claude Code and Codex.
test-heavy: .venv/semantic.done node_modules/.done .cache/model/model.safetensors
	$(BIN)/pytest -m "not ($(LIGHT))" $(ARGS)

# The same tests on the lowest versions that pyproject.toml allows.
test-oldest:
	$(PYTHON) -m venv .cache/oldest
	sed -n 's/^[^"]*"\([A-Za-z][A-Za-z_.-]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml > .cache/oldest/constraints.txt
	.cache/oldest/bin/python -m pip install --quiet --constraint .cache/oldest/constraints.txt ".[dsh,dev,semantic]"
	.cache/oldest/bin/pytest -n auto -m "$(LIGHT)" $(ARGS)

# The same tests on a Windows Python under Wine. All that it sets up is kept in WINE_DIR.
WINE_DIR ?= .cache/windows
test-windows:
	PYTHON=$(PYTHON) tests/wine.sh "$(WINE_DIR)" -n auto -m "$(LIGHT)" $(ARGS)

lint: .venv/semantic.done node_modules/.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32
	$(BIN)/lint-imports
	npm run --silent lint
	npm run --silent typecheck

stress: .venv/test.done
	$(BIN)/pytest tests/stress tests/sync/test_interrupted.py --full --timeout 0 -s $(ARGS)

benchmark: .venv/test.done node_modules/.done
	$(BIN)/python -m benchmarks.speed $(ARGS)

generated: .venv/test.done
	$(BIN)/python -m tests.tools.reference
	$(BIN)/python -m tests.cli.commands_page
	$(BIN)/python -m tests.locales.catalogue
	$(BIN)/python -m tests.walkthrough

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.done: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dsh]"
	touch $@

.venv/test.done: .venv/run.done
	$(INSTALL) --editable ".[dsh,dev]"
	touch $@

.venv/semantic.done: .venv/test.done
	$(INSTALL) --editable ".[semantic]"
	touch $@

node_modules/.done: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@

.cache/model/model.safetensors: | .venv/semantic.done
	HF_HUB_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_UPDATE_CHECK=1 $(BIN)/hf download $(MODEL) \
		config.json tokenizer.json model.safetensors 1_Pooling/config.json --local-dir .cache/model
