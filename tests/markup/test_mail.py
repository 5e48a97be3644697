import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep.markup.mail import read_mail

REPLY = (
    "other|paragraph:We can deliver on Friday, provided that the yard is open.|other|"
    "message(quote:The timber did not come, so we could not finish the frames. Please "
    "tell us when it will be here.|message(quote:Your order has left the mill.))|"
    "paragraph:The driver will ring before he sets off.|other"
)
PIECES = [
    *"\n\n\n\r \xa0\ufeff>a",
    "- ",
    "-- ",
    "From: a",
    "To: b",
    "wrote:",
    "Thanks,",
]


@pytest.mark.parametrize("mark", ["", "\ufeff", "\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n"])
def test_a_reply_reads_the_same_however_it_was_saved(root, shape, mark, line_end):
    text = (root / "tests/cases/markup/reply.txt").read_text("utf-8")
    text = mark + text.replace("\n", line_end)
    assert shape(text, read_mail(text)) == REPLY


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SUBJECT: a\n b\nX-Id: 1\n\nHi", "other|paragraph:Hi"),
        (
            "Note: a\n\nDate: b\nSubject: c",
            "paragraph:Note: a|paragraph:Date: b Subject: c",
        ),
        ("Yes.\n\nBest regards,\nAnn Lee\nMill Ltd.", "paragraph:Yes.|other"),
        ("Thanks!\n\nSent from my phone", "paragraph:Thanks!|other"),
        ("Hi\nThanks.\nIt came today.", "paragraph:Hi Thanks. It came today."),
        (
            "Yes.\nOn Monday, Ann\n<a@b.c> wrote:\n\n> So?",
            "paragraph:Yes.|other|message(quote:So?)",
        ),
        (
            "Yes.\n-----Original Message-----\nFrom: a\nSent: b\n\nSo?\nFrom: c@d.e\nTo: d\nHi",
            "paragraph:Yes.|message(other|quote:So?)|message(other|quote:Hi)",
        ),
        ("Go:\n\nFrom: York\nTo: Hull", "paragraph:Go:|paragraph:From: York To: Hull"),
        (
            "No.\n\n**From:** a\n**Sent:** b\n\nSo?",
            "paragraph:No.|message(other|quote:So?)",
        ),
        ("No.\n\nDe : a\n\nObjet : b\n\nSo?", "paragraph:No.|message(other|quote:So?)"),
        (
            "No.\nOn 3 March 2025,\nat 9:12, Ann\nwrote:\nSo?",
            "paragraph:No.|message(other|quote:So?)",
        ),
        ("In 2019 Ann wrote:\n\nSo?", "paragraph:In 2019 Ann wrote:|paragraph:So?"),
        (
            "On Monday I paid, despite what Bob wrote:\n> No",
            "paragraph:On Monday I paid, despite what Bob wrote:|message(quote:No)",
        ),
        (
            "No.\n\nBest,\nAnn\n\nPS bring cake",
            "paragraph:No.|other|paragraph:PS bring cake",
        ),
        (
            "No.\n-- \nAnn\n\nIt is at ten.",
            "paragraph:No.|other|paragraph:It is at ten.",
        ),
        ("Hi,\n\nThanks!\n\nAnn", "paragraph:Hi,|paragraph:Thanks!|paragraph:Ann"),
        ("No.\n\n____\ncooks mailing list\nhttp://a.b/c", "paragraph:No.|other"),
        ("No.\n____\ncooks mailing list\nhttp://a.b/c", "paragraph:No.|other"),
        (
            "No.\n\n-- \nYou received this message because you are in it.",
            "paragraph:No.|other",
        ),
        ("From May we open at 09:00.", "paragraph:From May we open at 09:00."),
        ("From a@b Mon Mar 3 09:12:00 2025\n\nHi", "other|paragraph:Hi"),
        ("This email is confidential.", "paragraph:This email is confidential."),
        ("> a\n> --\n> Ann\nb", "message(quote:a|other)|paragraph:b"),
        ("Bring:\n- a\n  b\n- c", "paragraph:Bring:|list(item:a b|item:c)"),
    ],
)
def test_headers_signatures_and_earlier_messages_are_told_from_the_reply(
    shape, text, expected
):
    assert shape(text, read_mail(text)) == expected


def test_deep_quotation_is_refused():
    with pytest.raises(ValueError, match="Line 2 is nested in more than 50"):
        read_mail("a\n" + ">" * 5000 + " b")


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_blocks_cover_any_text_and_its_letters_keep_their_places(shape, text):
    outline = read_mail(text)
    shape(text, outline)
    assert all(
        a == b for a, b in zip(outline.visible, text, strict=True) if a.isalnum()
    )
