"""Pages and mail are read in the charset that a browser would take."""

import pytest

from spacy_discodep.corpus.mail import mail_to_text
from spacy_discodep.corpus.web import to_markdown
from spacy_discodep.trees import TreeError

WORD = '<meta http-equiv=Content-Type content="text/html; charset=unicode">'


@pytest.mark.parametrize(
    ("head", "codec"),
    [
        ('<meta charset="unicode">', "utf-8"),
        ('<meta charset="ucs-2">', "utf-8"),
        (WORD, "utf-8"),
        (WORD, "utf-16"),
        ('<!-- <meta charset="koi8-r"> -->', "utf-8"),
        ('<!-- <meta charset="koi8-r"> --><META CHARSET=Latin1>', "cp1252"),
        ('<meta name="about" content="charset=koi8-r">', "utf-8"),
        ('<meta charset="koi8-r">', "utf-8-sig"),
        ('<meta charset="x-user-defined">', "cp1252"),
        ('<?xml version="1.0" encoding="iso-8859-1"?>', "cp1252"),
    ],
)
def test_page_is_read_in_the_charset_that_a_browser_takes(head, codec):
    assert to_markdown(f"{head}<p>Zoë’s café".encode(codec)) == "Zoë’s café"


@pytest.mark.parametrize("byte", [0x81, 0x8D, 0x8F, 0x90, 0x9D])
def test_every_byte_of_windows_1252_is_a_character(byte):
    body, text = b"\x93Go" + bytes([byte]), f"“Go{chr(byte)}"
    assert to_markdown(b"<meta charset=windows-1252><p>" + body) == text
    mail = b"Content-Type: text/plain; charset=windows-1252\n\n" + body
    assert mail_to_text(mail) == (text, [])


@pytest.mark.parametrize("subtype", ["plain", "html"])
@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("cp932", "cp932", "会議は①です"),
        ("shift_jis", "cp932", "会議は①です"),
        ("iso-2022-jp", "iso-2022-jp", "会議です"),
        ("cp949", "cp949", "회의"),
        ("ks_c_5601-1987", "cp949", "회의"),
        ("cp936", "gbk", "会议"),
        ("utf-8", "utf-8", "A \N{REPLACEMENT CHARACTER} that was sent"),
    ],
)
def test_mail_is_read_in_the_charset_that_it_declares(label, codec, text, subtype):
    data = text.encode(codec)
    quoted = "".join(f"={byte:02X}" for byte in data)
    head = (
        f"Subject: =?{label}?q?{quoted}?=\n"
        f"Content-Type: text/{subtype}; charset={label}\n\n"
    )
    assert mail_to_text(head.encode() + data) == (f"Subject: {text}\n\n{text}", [])


def test_a_byte_that_the_charset_lacks_is_refused_with_its_line():
    with pytest.raises(TreeError, match="line 2 is not in CP932"):
        to_markdown(b"<meta charset=shift_jis>\n<p>\xff")
