PYTHON ?= python3
BIN := .venv/bin
SLOW := tests/proofs

.PHONY: report test test-oldest lint

report: .venv/ready-report
	$(BIN)/montmort report

test: .venv/ready-test
	$(BIN)/pytest -n auto --dist worksteal

# The quick tests, with each library at the lowest version that pyproject.toml allows.
test-oldest: .venv-oldest/ready
	.venv-oldest/bin/pytest -n auto --dist worksteal $(addprefix --ignore=,$(SLOW))

lint: .venv/ready-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

extras-report := forests
extras-test := test
extras-lint := test,lint

.venv/ready-%: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$(extras-$*)]"
	touch $@

.venv-oldest/ready: pyproject.toml
	$(PYTHON) -m venv --clear .venv-oldest
	grep -oE '"[a-z][][a-z-]*>=[0-9.]+' $< | sed -E 's/"|\[.*\]//g; s/>=/==/' > $(@D)/lowest.txt
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check \
		--constraint $(@D)/lowest.txt --editable ".[test]"
	touch $@
