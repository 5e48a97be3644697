"""A page reads as a browser shows it, alone or inside a mail."""

import pytest

from spacy_discodep.corpus.reader import Reader


@pytest.fixture
def read(tmp_path):
    def read(html, name="a.html"):
        if name.endswith("eml"):
            html = "Content-Type: text/html; charset=utf-8\n\n" + html
        (tmp_path / name).write_text(html, "utf-8")
        [record] = Reader().records(tmp_path / name)
        return record.text

    return read


@pytest.mark.parametrize("name", ["a.html", "a.xhtml", "a.eml"])
@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>-4</sup> of H<sub>2</sub>O", "10⁻⁴ of H₂O"),
        ("250<sup><a href='#n'>1</a></sup> on the 2<sup>nd</sup>", "250¹ on the 2nd"),
        ("2<sup>n+1</sup>, 9<sup>1,2</sup>", "2^(n+1), 9^(1,2)"),
        ("10<span style='vertical-align: super'>3</span>", "10³"),
        ("<strike>40</strike> <s><del>50</del></s> 55", "~~40~~ ~~50~~ 55"),
        ("<p style='TEXT-DECORATION-LINE:line-through'>Go</p>", "~~Go~~"),
        ("<del><p>Go</p><ul><li>now</li></ul></del>", "~~Go~~\n\n* ~~now~~"),
        ("9<p style='color:red; DISPLAY : none'>5<p style='visibility:hidden'>4", "9"),
        ("<body style='display:none'>9", "9"),
        (
            "<table><tr><td>a<td><p>It snowed.<tr><td>b<td>c",
            "a\n\nIt snowed.\n\nb\n\nc",
        ),
        ("<h2><a href='#a'>#</a>Go <small>[<a href='e'>Edit</a>]</small>", "## Go"),
        ("<nav><ul><li><a href='/'>Home</a></ul><h1>Go</h1><p>now", "# Go\n\nnow"),
        ("<nav>You are at <a href='/'>Home</a></nav><p>now", "now"),
        ("<head><title/><script src='a'/></head><p>now", "now"),
        ("<dl><dt>a<dd><p>b<p>c", "a\n\nb\n\nc"),
        ("<p>a\nb<br>\nc", "a b  \nc"),
    ],
)
def test_text_is_what_a_reader_sees(read, html, text, name):
    assert read(html, name) == text


@pytest.mark.parametrize("cell", ["<th>{}", "<td><p>{}"])
def test_table_of_data_stays_a_table(read, cell):
    page = "<table><tr>" + cell.format("a") + cell.format("b") + "<tr><td>1<td>2"
    assert read(page) == "| a | b |\n| --- | --- |\n| 1 | 2 |"
