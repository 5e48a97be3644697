"""A job that another version began is refused, and stays as it was."""

import shutil
from pathlib import Path

import pytest

from spacy_discodep.jobs import job


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_job_of_release_0_1_is_refused_with_the_way_on(parse, root):
    shutil.copytree(root / "tests/stored/0.1/job", "job")
    before = everything(Path("job"))
    with pytest.raises(SystemExit, match=r"\(0\.1\).*Finish it with that.*--restart"):
        parse("job/texts", "-o", "job/parsed", "--shard-size", 2)
    assert everything(Path("job")) == before


def test_refusal_names_the_version(parse, write_corpus, monkeypatch):
    write_corpus(1)
    with monkeypatch.context() as patch:
        patch.setattr(job, "version", lambda name: "0.0.7")
        parse("in.jsonl", "-o", "out")
    with pytest.raises(SystemExit, match=r"version of spacy-discodep \(0\.0\.7\)"):
        parse("in.jsonl", "-o", "out")
    parse("in.jsonl", "-o", "out", "--restart")
    assert Path("out/part-000000.jsonl").exists()
