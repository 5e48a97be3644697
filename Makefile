PYTHON ?= python3
# The release that the figures were measured with.
TORCH ?= torch==2.13.0
BIN = .venv/bin

.PHONY: demo test lint gpu-decoder gpu-pipeline

demo: .venv/installed
	$(BIN)/discodep parse assets/texts/news.txt

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# These two use the Python at hand. The first needs just torch, Triton, Numba and pytest.
gpu-decoder:
	$(PYTHON) -c "import torch, triton; print(torch.cuda.get_device_name())"
	$(PYTHON) -m pytest --confcutdir tests/decoding \
		tests/decoding/test_distribution.py tests/decoding/test_triton.py
	PYTHONPATH=".:$$PYTHONPATH" $(PYTHON) benchmarks/gpu.py

gpu-pipeline:
	$(PYTHON) scripts/check_gpu.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile "$(TORCH)"
	$(BIN)/python -m pip install --quiet --no-compile --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[dev]"
	touch $@
