PYTHON ?= python3
HOST ?= 127.0.0.1
PORT ?= 8000
BIN := .venv/bin
ENCODER := encoding/encoder
ENCODER_SOURCES := $(shell find $(ENCODER) -type f -not -name '*.pyc')
PAGE := dist/veilmatch-encoder.html
WHEEL := dist/veilmatch_encoder-$(shell sed -n 's/^version = "\(.*\)"/\1/p' $(ENCODER)/pyproject.toml)-py3-none-any.whl
TOGETHER := --numprocesses 3 --dist loadfile
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check

.PHONY: setup encoder peers run demo test test-servers lint

setup: $(BIN)/veilmatch-encoder

encoder: setup $(PAGE)

run: setup
	@$(MAKE) --no-print-directory --silent $(PAGE) || echo "The site starts without the encoder's page, and offers the wheel."
	@exec $(BIN)/python manage.py serve --host $(HOST) --port $(PORT)

demo: setup
	@$(MAKE) --no-print-directory --silent $(PAGE) || echo "The demo starts without the encoder's page, and offers the wheel."
	@exec $(BIN)/python -m pprl_site.demo --port $(PORT)

test: setup .venv/.requirements-dev
	$(BIN)/pytest $(TOGETHER)

test-servers: setup .venv/.requirements-dev
	$(BIN)/python -m tests.on_servers $(TOGETHER)

lint: .venv/.requirements-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Veilmatch needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.requirements .venv/.requirements-dev: .venv/.%: %.txt requirements.txt | $(BIN)/python
	$(PIP) install -r $<
	@touch $@

$(BIN)/veilmatch-encoder: $(WHEEL)
	$(PIP) install --no-deps --force-reinstall $<

$(WHEEL): .venv/.requirements $(ENCODER_SOURCES)
	$(PIP) wheel --no-deps --no-build-isolation --wheel-dir $(@D) ./$(ENCODER)

$(PAGE): node_modules/.package-lock.json build/wheels.stamp $(ENCODER_SOURCES)
	@mkdir -p $(@D)
	node $(ENCODER)/page/build.js build/wheels $@

node_modules/.package-lock.json: package-lock.json
	@command -v npm >/dev/null || { echo "The encoder's page needs Node.js 20 or later, with npm."; exit 1; }
	npm ci --ignore-scripts --no-audit --no-fund

build/wheels.stamp: $(ENCODER)/page/wheels.lock | $(BIN)/python
	@rm -rf build/wheels
	$(PIP) download --no-deps --only-binary :all: --platform pyemscripten_2026_0_wasm32 --python-version 3.14 --dest build/wheels -r $<
	@touch $@

# anonlink has a wheel for Python 3.11 only. Without this, the tests that compare with it are skipped.
peers: build/peers/installed

build/peers/installed: tests/peers/requirements.txt
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python -m pip --quiet --disable-pip-version-check install -r $<
	@touch $@
