PYTHON ?= python3
# The release that the figures were measured with.
TORCH ?= torch==2.13.0
BIN = .venv/bin
# The tests that `make lowest` runs. Between them, they use the libraries that change most.
SMOKE = tests/test_promises.py tests/cli/test_train.py tests/cli/test_chunk.py \
	tests/cli/test_parse.py tests/layers/test_hub.py tests/models/encoders/test_transformer.py \
	tests/pipeline/test_service.py tests/corpus/test_charsets.py tests/decoding/test_warmup.py

.PHONY: demo test lint lowest gpu-decoder gpu-pipeline

demo: .venv/installed
	$(BIN)/discodep parse assets/texts/news.txt

# ARGS=--slow adds the tests that download encoders, or start Ray or a browser.
test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Checks that the lower bounds of pyproject.toml are true. On Linux, that downloads a
# CUDA build of torch, which takes about 5 GB.
lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	$(PYTHON) scripts/lowest_versions.py > .venv-lowest/pins.txt
	.venv-lowest/bin/python -m pip install --quiet --no-compile -c .venv-lowest/pins.txt . pytest hypothesis
	.venv-lowest/bin/pytest --import-mode=importlib $(SMOKE)

# These two check the code on a GPU, with the Python at hand.
# The first needs just torch, Triton, Numba and pytest.
gpu-decoder:
	$(PYTHON) -c "import torch, triton; print(torch.cuda.get_device_name())"
	$(PYTHON) -m pytest --confcutdir tests/decoding \
		tests/decoding/test_distribution.py tests/decoding/test_triton.py \
		tests/decoding/test_spans.py tests/decoding/test_joint.py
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
