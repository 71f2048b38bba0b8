PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench ci

demo: .venv/installed-test
	$(BIN)/stylodist demo

test: .venv/installed-test
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# What every test needs. Of the Kubernetes operator, only the schemas are wanted.
ci: .venv/installed-ci
	$(BIN)/pip install --quiet --no-deps --upgrade --target .venv/crds dask-kubernetes
	test -d .venv/spacy-de || micromamba create --quiet --yes --no-deps --prefix "$(CURDIR)/.venv/spacy-de" \
		--channel conda-forge spacy-model-de_core_news_sm

# make bench CORPUS=path/to/novels
bench: .venv/installed-bench
	$(BIN)/python -m benchmarks counting "$(CORPUS)"
	$(BIN)/python -m benchmarks sweep "$(CORPUS)"

.venv/installed-%: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
