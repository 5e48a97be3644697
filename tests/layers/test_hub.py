"""Getting an encoder. The hub is a mock, so no test here uses the network."""

import shutil
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
from huggingface_hub import constants
from huggingface_hub.errors import RepositoryNotFoundError, RevisionNotFoundError

from spacy_discodep.layers import hub
from spacy_discodep.layers.hub_encoder import HubEncoder

NAME, COMMIT = "someone/tiny-bert", "a" * 40


@pytest.fixture
def mock(monkeypatch, tmp_path, tiny_encoder):
    """A hub that has the tiny encoder, which is pinned, and an empty cache."""
    repository = tmp_path / "cache" / "models--someone--tiny-bert"

    def download(name, file, revision):
        folder = repository / "snapshots" / revision
        folder.mkdir(parents=True, exist_ok=True)
        return shutil.copy(tiny_encoder / file, folder)

    files = [path.name for path in tiny_encoder.iterdir()] + ["pytorch_model.bin"]
    info = MagicMock()
    info.return_value.siblings = [SimpleNamespace(rfilename=file) for file in files]
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(hub, "hf_hub_download", download)
    monkeypatch.setattr(hub.HfApi, "model_info", info)
    monkeypatch.setitem(hub.PINNED, NAME, COMMIT)
    return SimpleNamespace(info=info, repository=repository)


def load(name=NAME, revision=None):
    return HubEncoder.load(name, revision, {})


def test_pinned_commit_is_downloaded_once_and_in_silence(mock, capfd):
    assert [load().revision, load().revision] == [COMMIT] * 2
    mock.info.assert_called_once_with(NAME, revision=COMMIT, timeout=10)
    assert capfd.readouterr() == ("", "")


def test_cache_that_another_program_filled_keeps_a_user_offline(mock, tiny_encoder):
    shutil.copytree(tiny_encoder, mock.repository / "snapshots" / ("b" * 40))
    (mock.repository / "refs").mkdir()
    (mock.repository / "refs" / "main").write_text("b" * 40)
    assert load().revision == "b" * 40
    mock.info.assert_not_called()
    assert load(revision="c" * 40).revision == "c" * 40


def test_folder_of_encoders_keeps_a_user_offline(mock, monkeypatch, tiny_encoder):
    monkeypatch.setenv("DISCODEP_ENCODERS", str(tiny_encoder.parent))
    assert load().origin == tiny_encoder
    mock.info.assert_not_called()


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (ConnectionError(), "can't be reached.*DISCODEP_ENCODERS"),
        (
            RepositoryNotFoundError("", response=MagicMock(status_code=401)),
            "Check the name",
        ),
        (
            RevisionNotFoundError("", response=MagicMock(status_code=404)),
            "has no revision",
        ),
        (OSError(28, "No space left on device", "blob"), "Can't write.*No space"),
    ],
)
def test_each_failure_of_a_download_has_its_own_message(mock, error, message):
    mock.info.side_effect = error
    with pytest.raises(OSError, match=message):
        load()


def test_repository_without_safetensors_is_refused_before_any_download(mock):
    files = mock.info.return_value.siblings
    files[:] = [file for file in files if file.rfilename != "model.safetensors"]
    with pytest.raises(OSError, match="has no safetensors weights"):
        load()
    assert not mock.repository.exists()


@pytest.mark.parametrize("file", ["model.safetensors", "config.json", "tokenizer.json"])
def test_damaged_cache_is_named(mock, file):
    path = load().origin / file
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(
        OSError, match=r"are damaged.*Delete .*models--someone--tiny-bert,"
    ):
        load()


def test_interrupted_download_goes_on(mock):
    (load().origin / "model.safetensors").unlink()
    assert load().revision == COMMIT


def test_missing_or_incomplete_folder_is_named(mock, tiny_encoder, tmp_path):
    with pytest.raises(OSError, match="There is no folder"):
        load(str(tmp_path / "copy"))
    shutil.copytree(
        tiny_encoder, tmp_path / "copy", ignore=shutil.ignore_patterns("token*")
    )
    with pytest.raises(OSError, match="has no tokeniser files"):
        load(str(tmp_path / "copy"))
    mock.info.assert_not_called()
