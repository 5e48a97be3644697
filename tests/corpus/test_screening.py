from pathlib import Path

import pytest

from spacy_discodep.corpus import write_trees
from spacy_discodep.corpus.reader import Reader
from spacy_discodep.corpus.records import Reject
from spacy_discodep.corpus.screening import is_foreign
from spacy_discodep.pretrained import names
from spacy_discodep.trees import Tree

GERMAN = "Der Hund bellt, weil der Briefträger heute wieder zu spät kommt."


@pytest.mark.parametrize(
    ("text", "is_rejected"),
    [
        ("!" * 1000, False),
        ("a" + "(_€" * 334, True),
        ("'s" * 600, True),
        ("|" + "-" * 5000, False),
    ],
    ids=["at the limit", "past it", "suffixes", "a table's rule"],
)
def test_long_run_of_punctuation_is_rejected(tmp_path, text, is_rejected):
    (tmp_path / "a.txt").write_text(text, "utf-8")
    [record] = Reader().records(tmp_path / "a.txt")
    assert isinstance(record, Reject) == is_rejected


def test_such_a_run_is_not_tokenised_for_a_docbin(tmp_path):
    with pytest.raises(ValueError, match=r"a: .*1,000 punctuation marks.*character 3"):
        write_trees(
            [Tree("No " + "!" * 1001, [], [], [], id="a")], tmp_path / "a.spacy"
        )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (GERMAN, True),
        ("No salimos de casa porque llovía mucho y hacía frío.", True),
        ("Мы остались дома, потому что шёл дождь.", True),
        ("因为下雨了，所以我们待在家里。", True),
        ("We stayed in Rio de Janeiro, La Paz and Los Angeles.", False),
        ("Bolts, nuts, washers: 40 boxes. Invoice due Friday.", False),
        ("The sign said 出口, so we left.", False),
        ("", False),
    ],
)
def test_only_plain_cases_are_taken_for_another_language(text, expected):
    assert is_foreign(text) == expected


@pytest.mark.parametrize("command", ["parse", "summarize"])
@pytest.mark.parametrize("is_english", [True, False])
def test_commands_name_multilingual_once(
    discodep, tiny_weights, tmp_path, monkeypatch, command, is_english
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(names, "is_english", lambda name: is_english)
    Path("a.txt").write_text(GERMAN, "utf-8")
    with Path("log").open("w") as log:
        monkeypatch.setattr("sys.stderr", log)
        discodep(command, "a.txt", "a.txt", "--pretrained", tiny_weights)
    assert Path("log").read_text().count("--pretrained multilingual") == is_english
