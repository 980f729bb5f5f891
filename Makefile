BIN := .venv/bin
CORPORA ?= ../shared/corpora

.PHONY: run test setup lint validate bench soak screenshot

run: setup
	@$(BIN)/voicebleed-tui --a persona_thick.yaml --b persona_thin.yaml $(ARGS)

test: setup
	$(BIN)/pytest $(ARGS)

setup:
	@bash .ci/setup

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

validate: setup
	$(BIN)/python -m tests.validation.validate $(CORPORA)

bench: setup
	$(BIN)/python -m tests.benchmarks.bench $(ARGS)

soak: setup
	$(BIN)/python -m tests.faults.soak $(ARGS)

screenshot: setup
	$(BIN)/python docs/screenshot.py $(ARGS)
