from spacy_discodep.markup.layout import read_layout


def test_labels_give_blocks_and_numbers_give_depth(shape):
    parts = [
        ("Report", "title"),
        ("1 Tides", "section_header"),
        ("High", "list_item"),
        ("Page 1", "page_footer"),
        ("Low", "list_item"),
        ("1.1 Neaps", "section_header"),
        ("TABLE", "table"),
        ("2 Winds", "section_header"),
        ("Calm.", "a_new_label"),
    ]
    text = "\n\n".join(part for part, _ in parts)
    spans = [(text.index(p), text.index(p) + len(p), label) for p, label in parts]
    assert shape(text, read_layout(text, spans)) == (
        "section(heading:Report|section(heading:1 Tides|list(item:High|other|item:Low)|"
        "section(heading:1.1 Neaps|table))|section(heading:2 Winds|paragraph:Calm.))"
    )


def test_spans_may_overlap_and_leave_text_out(shape):
    text = "a b c d e"
    spans = [(4, 5, "title"), (2, 7, "code")]
    assert shape(text, read_layout(text, spans)) == "paragraph:a|code|paragraph:e"
