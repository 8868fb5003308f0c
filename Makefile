# Every target installs what it needs first. Only Python and make are assumed.
# The version is not the latest because orjson has no build for Python 3.15.
VERSION := $(shell cat .python-version)
PYTHON ?= $(shell command -v python$(VERSION) || echo python3)
BIN := $(CURDIR)/.venv/bin
INSTALLED := .venv/.installed
MODULES := web/node_modules/.package-lock.json
PAGE := tarry/api/page/index.html
PAGE_SOURCES := $(shell find web \( -name node_modules -o -name .cache \) -prune -o -type f ! -name '*.gen.ts' -print)
WITH_NODE := node="$$("$(BIN)/python" -m tarry.programs.node)" && export PATH="$$node:$$PATH" &&
PYTEST := PYTHONDONTWRITEBYTECODE= PATH="$(BIN):$$PATH:$(CURDIR)/.venv/postgresql/bin:$(CURDIR)/.venv/nginx/bin" "$(BIN)/python" -m pytest

.PHONY: run install test test-model chaos bench lint format constraints chromium postgresql nginx

run: install
	@"$(BIN)/python" -m tarry serve $(ARGS)

install: $(INSTALLED) $(PAGE)

# Three at a time keep two cores busy, since a test often waits.
test: install chromium postgresql nginx
	$(WITH_NODE) $(PYTEST) -n 3 $(ARGS)

test-model: $(INSTALLED)
	$(PYTEST) -m model -s $(ARGS)

chaos: $(INSTALLED) postgresql
	PATH="$$PATH:$(CURDIR)/.venv/postgresql/bin" "$(BIN)/python" -m tests.chaos.campaign $(ARGS)

bench: install chromium postgresql
	PATH="$$PATH:$(CURDIR)/.venv/postgresql/bin" "$(BIN)/python" -m benchmarks $(ARGS)

lint: $(INSTALLED) $(MODULES)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/python" -m mypy -p tarry -p examples.change_plans
	"$(BIN)/lint-imports"
	$(WITH_NODE) cd web && npm run check

format: $(INSTALLED) $(MODULES)
	"$(BIN)/ruff" check --fix-only .
	"$(BIN)/ruff" format .
	$(WITH_NODE) cd web && npm run format

# Keeps the pins that still fit. `make constraints ARGS=--upgrade` renews them all.
constraints: | .venv/bin/python
	"$(BIN)/python" -m uv pip compile pyproject.toml --all-extras --universal --python-version $(VERSION) \
		--no-header --no-annotate --quiet --output-file constraints.txt $(ARGS)

.venv/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Tarry needs Python $(VERSION): make PYTHON=/path/to/python$(VERSION)")'
	@echo "Creating .venv"
	@$(PYTHON) -m venv .venv && "$(BIN)/python" -m pip install --quiet --constraint constraints.txt uv \
		|| { rm -rf .venv/bin; exit 1; }

# A .venv or node_modules that is a link belongs to someone else, and is used as it is.
# uv is much faster than pip, but does not read pip's settings, which a network with its own index needs.
$(INSTALLED): pyproject.toml constraints.txt | .venv/bin/python
	@test -L .venv || { \
		echo "Installing the Python packages"; \
		export TARRY_PAGE_BUILT=1; \
		"$(BIN)/python" -m uv pip install --quiet --python "$(BIN)/python" -c constraints.txt -e '.[dev,otel]' \
		|| "$(BIN)/python" -m pip install -c constraints.txt -e '.[dev,otel]'; } && { test -L .venv || touch $@; }

$(MODULES): web/package-lock.json | $(INSTALLED)
	@echo "Installing the page's packages"
	@$(WITH_NODE) cd web && { test -L node_modules || npm ci --include=dev --no-audit --no-fund; }

$(PAGE): $(MODULES) $(PAGE_SOURCES)
	@echo "Building the page"
	@$(WITH_NODE) cd web && npm run --silent build -- --logLevel warn

chromium: $(INSTALLED)
	@command -v chromium-headless-shell || command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| bash .ci/debian-packages chromium-headless-shell || "$(BIN)/python" -m playwright install chromium

postgresql: $(INSTALLED)
	@command -v initdb || ls /usr/lib/postgresql/*/bin/initdb 2>/dev/null || ls .venv/postgresql/bin/initdb 2>/dev/null \
		|| "$(BIN)/python" -P tarry/programs/fetch_package.py postgresql "$(CURDIR)/.venv/postgresql" .venv/downloads

nginx: $(INSTALLED)
	@command -v nginx || ls /usr/sbin/nginx 2>/dev/null || ls .venv/nginx/bin/nginx 2>/dev/null \
		|| bash .ci/debian-packages nginx \
		|| "$(BIN)/python" -P tarry/programs/fetch_package.py nginx "$(CURDIR)/.venv/nginx" .venv/downloads
