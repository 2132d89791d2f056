PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
BUILD_INPUTS := pyproject.toml setup.py $(wildcard lexico_core/engine/*.pyx lexico_core/engine/*.pxd)

.PHONY: run test test-oldest test-newest lint wheel wheel-check sanitize benchmark

run: $(VENV)/installed
	$(BIN)/lexico $(FLAGS)

test: $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

# The lowest versions that pyproject.toml allows, under Python 3.11.
test-oldest:
	$(PYTHON) -m tools.check_versions oldest

# Give it the newest Python that you have: make test-newest PYTHON=python3.14
test-newest:
	$(PYTHON) -m tools.check_versions newest

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" cython-lint lexico_core/engine/*.pyx lexico_core/engine/*.pxd
	$(BIN)/mypy

# A wheel in dist/ that runs on other Linux machines without a compiler.
wheel: $(VENV)/installed-dev
	$(BIN)/pip install -q auditwheel patchelf
	rm -rf build/wheel && $(BIN)/python -m build --outdir build/wheel
	PATH="$(abspath $(BIN)):$$PATH" auditwheel repair --wheel-dir dist build/wheel/*.whl

# Builds the sdist, a wheel from it, and runs that wheel in a clean environment outside the checkout.
wheel-check: $(VENV)/installed-dev
	$(BIN)/python -m tools.check_install

# The engine's tests under AddressSanitizer and UBSan, on a copy with bounds checks. Needs GCC on Linux.
sanitize: $(VENV)/installed-dev
	rm -rf build/sanitize && mkdir -p build/sanitize
	cp -r lexico_core pages tests benchmarks app.py setup.py pyproject.toml README.md LICENSE build/sanitize
	cd build/sanitize && export LEXICO_CHECKED=1 && \
	CFLAGS="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -O1" \
	$(abspath $(BIN))/python setup.py -q build_ext --inplace --force && \
	LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc \
	$(abspath $(BIN))/python -m pytest -q --capture=sys tests/engine tests/estimators

benchmark: $(VENV)/installed-dev
	$(BIN)/python -m benchmarks.fit plain

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: $(BUILD_INPUTS) | $(BIN)/python
	@echo "Installing and compiling. The first time takes a few minutes."
	$(BIN)/pip install -q -r requirements.txt
	touch $@

$(VENV)/installed-dev: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/pip install -q -e ".[pictures,dev]"
	touch $@ $(VENV)/installed
