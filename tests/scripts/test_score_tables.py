"""The benchmarks that make the manual's tables of scores."""

from dataclasses import replace
from pathlib import Path

import pytest

from spacy_discodep.corpus import write_trees


def test_saved_scores_are_used_only_for_the_same_treebank(project, python, trees):
    pytest.importorskip("matplotlib")

    def score(chosen):
        write_trees(chosen, Path("corpus/gum/dev.spacy"))
        python(
            "benchmarks/score_models.py", "out", "--only", "general", "--split", "dev"
        )
        return Path("out/general.dev.json").stat().st_mtime_ns

    first = score(trees[:2])
    assert "| `general` |" in Path("out/models.md").read_text("utf-8")
    assert score(trees[:2]) == first
    assert score(trees[:1]) != first


def test_each_genre_has_a_row(project, python, trees, tiny_weights, capsys):
    ids = ["GUM_news_a", "GUM_bio_b", "GUM_news_c"]
    named = [replace(tree, id=id) for tree, id in zip(trees, ids, strict=False)]
    write_trees(named, Path("gum.spacy"))
    python("benchmarks/score_genres.py", "gum.spacy", "--pretrained", tiny_weights)
    rows = capsys.readouterr().out.splitlines()
    assert rows[2].startswith(f"| bio | {len(trees[1])} | 100.0 |")
    assert rows[3].startswith(f"| news | {len(trees[0]) + len(trees[2])} | 100.0 |")
