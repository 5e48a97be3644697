import json

import pytest

from spacy_discodep.jobs import engines


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    """So that a small corpus takes several batches."""
    monkeypatch.setattr(engines, "_CPU_BATCH_CHARACTERS", 4000)


@pytest.fixture
def write_corpus(trees, tmp_path):
    """Writes so many numbered records, which fill a batch every twenty or so."""

    def write(size, name="in.jsonl"):
        texts = [f"{trees[i % len(trees)].text} Case {i}." for i in range(size)]
        lines = [json.dumps({"id": i, "text": t}) + "\n" for i, t in enumerate(texts)]
        (tmp_path / name).write_text("".join(lines))
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def contents():
    """Gives the bytes of a file, or of each visible file of a folder."""

    def contents(path):
        if path.is_file():
            return path.read_bytes()
        return {file.name: file.read_bytes() for file in path.glob("[!.]*")}

    return contents


@pytest.fixture
def fail(monkeypatch):
    """Has one call of a function fail, and gives the list of its calls."""

    def fail(owner, name, number, error=KeyboardInterrupt):
        original, calls = getattr(owner, name), []

        def failing(*arguments, **options):
            calls.append(arguments)
            if len(calls) == number:
                raise error
            return original(*arguments, **options)

        monkeypatch.setattr(owner, name, failing)
        return calls

    return fail
