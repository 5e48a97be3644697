"""The manual's examples run, and print what it says."""

import re
import shutil
from pathlib import Path

import pytest

from spacy_discodep.pretrained.file import WeightsFile

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
# An example, and the output block that may follow it.
EXAMPLE = re.compile(r"```python\n(.*?)```(?:\s*```text\n(.*?)```)?", re.S)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(p, marks=[pytest.mark.slow] * (p.name == "languages.md"))
        for p in PAGES
        if EXAMPLE.search(p.read_text("utf-8"))
    ],
    ids=lambda p: p.name,
)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "assets", tmp_path / "assets")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for code, output in EXAMPLE.findall(page.read_text("utf-8")):
        exec(code, names)
        printed = capsys.readouterr().out
        assert not output or printed == output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("model", ["general", "science"])
def test_every_relation_is_documented(model):
    page = (ROOT / "docs" / "relations.md").read_text("utf-8")
    assert [
        r for r in WeightsFile.read(model, tensors=False).labels if f"`{r}`" not in page
    ] == []
