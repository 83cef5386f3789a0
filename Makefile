# A thin front to CMake and the scripts. Each target installs the Debian packages that it lacks.

PREFIX ?= /usr/local

# Debian's own interpreter, which is the one that sees Debian's pytest.
PYTHON ?= /usr/bin/python3

.PHONY: all demo test lint bench screenshot install clean sanitized
.NOTPARALLEL:

all:
	@scripts/install-packages build
	@test -f build/build.ninja || cmake -S . -B build -G Ninja
	@cmake --build build

sanitized:
	@scripts/install-packages test
	@test -f build/sanitized/build.ninja || \
		cmake -S . -B build/sanitized -G Ninja -DPERFGLASS_SANITIZE=ON -DPERFGLASS_TESTS=ON
	@cmake --build build/sanitized

demo: all
	@scripts/demo

test: all sanitized
	ctest --test-dir build/sanitized --output-on-failure --no-tests=error -j 2
	scripts/setup-dotnet
	scripts/build-examples
	bench/build-peer
	$(PYTHON) -m pytest
	scripts/setup-web all
	npm --prefix web test

lint: sanitized
	scripts/lint

bench: all
	@scripts/install-packages bench
	$(PYTHON) bench/run.py $(BENCH)

screenshot: all
	@scripts/install-packages test
	scripts/setup-dotnet
	scripts/build-examples
	scripts/setup-web all
	PERFGLASS=$(CURDIR)/build/perfglass node web/tests/screenshot.mjs

install: all
	cmake --install build --prefix $(PREFIX)

clean:
	rm -rf build
