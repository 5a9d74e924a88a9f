PYTHON ?= python3
MODEL ?= yolov7-pm
BIN := $(CURDIR)/.venv/bin
READY := .venv/.ready

.PHONY: run test lint verify bench docs

run: $(READY)
	"$(BIN)/radarbench" run --task heatmaps --model '$(MODEL)'

test: $(READY)
	OMP_NUM_THREADS=1 "$(BIN)/pytest" --numprocesses auto --maxprocesses 4

# Every published record. One on real data is scored again only if that is in $RADARBENCH_DATA.
verify: $(READY)
	"$(BIN)/radarbench" verify results --runs .venv/verified

# ONLY='scoring signals' picks some. Those on real data look in $RADARBENCH_DATA.
bench: $(READY)
	"$(BIN)/python" -m benchmarks $(ONLY)

docs: $(READY)
	"$(BIN)/python" docs/generate.py

# mypy and import-linter cannot see the folders that pyproject.toml maps into the package, so they read a
# copy that is laid out as the wheel is.
lint: $(READY)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	rm -rf .venv/staged && mkdir .venv/staged
	cp -R radarbench pyproject.toml .venv/staged && cp -R tasks baselines results .venv/staged/radarbench
	cd .venv/staged && "$(BIN)/mypy" --cache-dir ../mypy -p radarbench && "$(BIN)/lint-imports" --no-cache

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install --editable '.[dev]'
	touch $@
