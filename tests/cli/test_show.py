"""discodep show and summarize."""

from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_treebank_is_shown_with_predictions_only_if_a_model_is_named(
    discodep, root, tiny_weights
):
    discodep("show", root / "assets/treebank")
    page = Path("trees.html").read_text("utf-8")
    assert (page.count("<template>"), page.count("Heads that differ")) == (6, 0)
    arguments = ["--pretrained", tiny_weights, "--first", 2, "-o", "-"]
    page = discodep("show", root / "assets/treebank", *arguments)
    assert page.count("Heads that differ") == 2
    assert "<mark>" not in page


def test_text_and_docbin_are_parsed_and_drawn(discodep, parse, tiny_weights, trees):
    Path("a.txt").write_text(trees[0].text)
    parse("a.txt", "-o", "a.spacy")
    discodep("show", "a.txt", "--pretrained", tiny_weights, "-o", "text.svg")
    discodep("show", "a.spacy", "-o", "doc.svg")
    assert Path("text.svg").read_text("utf-8").count('class="arc"') == 3
    assert Path("text.svg").read_bytes() == Path("doc.svg").read_bytes()


@pytest.mark.parametrize(
    ("output", "message"),
    [("a.txt", "also an input"), ("out.html", "is 2 of these documents. Pass --first")],
)
def test_refusals_come_before_any_parsing(discodep, output, message):
    Path("a.txt").write_text("word " * 150_000)
    with pytest.raises(SystemExit, match=message):
        discodep("show", *["a.txt"] * 3, "--pretrained", "absent", "-o", output)


def test_summaries_are_a_line_each_and_hold_no_escape_code(discodep, root):
    lines = discodep(
        "summarize", root / "assets/treebank", "--max-words", 7
    ).splitlines()
    assert len(lines) == 6
    assert lines[3] == "[…] The harvest was small […]"
    Path("a.rsd").write_text("1\t[bold]\x1b[31m\t0\t_\t_\t_\t0\tROOT\t_\t_\n")
    assert discodep("summarize", "a.rsd") == "[bold]\\x1b[31m\n"


def test_refusal_of_a_long_text_names_no_flag_that_the_command_lacks(discodep):
    with pytest.raises(SystemExit, match=r"more than 1,000,000 characters. Split it.$"):
        discodep("show", "-", stdin=b"x" * 1_000_001)


def test_web_page_is_shown_with_its_sections(discodep, root, tiny_weights):
    arguments = ["--pretrained", tiny_weights, "--lang", "en", "-o", "-"]
    page = discodep("show", root / "tests/cases/markup/page.html", *arguments)
    assert page.count('lang="en" role="heading"') == 2
    assert ">Where to swim</a>" in page
