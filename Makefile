# PYTHON makes the environment. PAGES narrows `draft` and `colab-check`, as in PAGES="03 clinic".
# On Linux, TORCH_INDEX=https://download.pytorch.org/whl/cpu saves several GB of CUDA libraries.
PYTHON ?= python3
COLAB_ENV ?= _build/colab
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: book html draft lab test lint bench results colab-check install clean

book: install
	$(BIN)/python -m book._ext.build --open

html: install
	$(BIN)/python -m book._ext.build

draft: install
	$(BIN)/python -m book._ext.build --reuse-outputs $(PAGES)

# --allow-root is for containers, where the only user is often root.
lab: install
	$(BIN)/jupyter lab book/welcome.ipynb --ServerApp.root_dir=. --allow-root

test: html
	$(BIN)/python -m pytest

lint: install node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run lint

bench: install
	$(BIN)/python -m experiments.bench

results: install
	$(BIN)/python -m experiments.run

colab-check: install
	$(BIN)/python -m book._ext.colab_check --environment $(COLAB_ENV) $(PAGES)

install: $(INSTALLED)

clean:
	rm -rf _build

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(if $(TORCH_INDEX),$(BIN)/python -m pip install --index-url $(TORCH_INDEX) $(shell grep ^torch== requirements.txt))
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci
