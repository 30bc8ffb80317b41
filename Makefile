PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
CODE := src tests tools training benchmarks examples conftest.py
VALIDATOR := tests/publishing/validator

.PHONY: run test lint docs train test-fleet accuracy bench faults lock install

run: install
	@$(BIN)/preflight serve --port $(PORT) --example examples/town

test: install lint $(VALIDATOR)/node_modules/.package-lock.json
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: .venv/installed node_modules/.package-lock.json
	$(BIN)/ruff check $(CODE)
	$(BIN)/ruff format --check --quiet $(CODE)
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/node node_modules/eslint/bin/eslint.js src
	$(BIN)/node node_modules/typescript/bin/tsc

# The service's tests again, on PostgreSQL and S3. Those marked `any_backend` are skipped.
FLEET := tests/service tests/fixes/test_service.py tests/inventory tests/monitors/test_history.py tests/console/test_entry.py tests/console/test_roles.py
FLEET += tests/console/test_items.py tests/console/test_sites.py tests/console/test_queue.py tests/console/test_batches.py
FLEET += tests/publishing/test_folders.py tests/console/test_sections.py tests/console/test_views.py
FLEET += tests/release/test_stored_data.py
test-fleet: install
	tools/install_test_servers.sh
	$(BIN)/pytest --fleet --numprocesses auto --maxprocesses 4 --dist loadfile $(FLEET)

# To print the pages that the tagger learns from. `make accuracy` trains models that never saw what they are scored on.
TYPESETTING := texlive-latex-recommended texlive-fonts-recommended lmodern fonts-dejavu fonts-open-sans
accuracy: PACKAGES := $(TYPESETTING)
accuracy bench faults: install $(VALIDATOR)/node_modules/.package-lock.json
	tools/install_test_servers.sh $(PACKAGES)
	PREFLIGHT_EGRESS_PUBLIC=false $(BIN)/python -m benchmarks.all $@ $(ONLY)

train: install
	tools/install_test_servers.sh $(TYPESETTING)
	PREFLIGHT_EGRESS_PUBLIC=false $(BIN)/python -m training.train

install: .venv/installed
	@tools/install_browser.sh $(BIN)/python

docs: .venv/installed
	$(BIN)/preflight rules --format markdown > docs/reference/rules.md

lock: .venv/installed
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml --output-file requirements.lock

.venv/installed: pyproject.toml requirements.lock package-lock.json
	@$(PYTHON) tools/make_environment.py .venv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint requirements.lock --editable '.[dev]'
	@$(BIN)/python -m compileall -q src
	@touch $@

node_modules/.package-lock.json: package-lock.json .venv/installed
	PATH="$(CURDIR)/$(BIN):$$PATH" npm ci --silent --no-audit --no-fund
	@touch $@

# WordPress's block editor is under the GPL and large, so only the tests have it.
$(VALIDATOR)/node_modules/.package-lock.json: $(VALIDATOR)/package-lock.json .venv/installed
	cd $(VALIDATOR) && PATH="$(CURDIR)/$(BIN):$$PATH" npm ci --silent --no-audit --no-fund
	@touch $@
