"""The page and the picture, in a real Chromium."""

import random
import re
import shutil
from dataclasses import replace
from html import escape

import pytest

from spacy_discodep.trees import Tree
from spacy_discodep.trees.blocks import Block
from spacy_discodep.trees.links import Link
from spacy_discodep.trees.signals import Signal
from spacy_discodep.trees.tree import number_units
from spacy_discodep.view.page import make_page
from spacy_discodep.view.svg import draw

pytestmark = pytest.mark.slow

HOSTILE = '</p></template><script>window.ran = 1</script><img src=x onerror="ran = 1">'
# So that the browser itself makes no requests.
QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
WINDOW_HEIGHT = 700


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET_FLAGS)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def visit(tab, tmp_path):
    """Give a function that opens markup, which must make no request and have no error."""
    path, problems = tmp_path / "page.html", []

    def note(problem):
        if not getattr(problem, "url", "").startswith(path.as_uri()):
            problems.append(problem)

    def visit(markup, width=1100, theme="light"):
        path.write_text(markup, "utf-8")
        tab.set_viewport_size({"width": width, "height": WINDOW_HEIGHT})
        tab.emulate_media(color_scheme=theme)
        tab.goto(path.as_uri())
        return tab

    for event in ("pageerror", "request"):
        tab.on(event, note)
    yield visit
    for event in ("pageerror", "request"):
        tab.remove_listener(event, note)
    assert problems == []


def make_tree(texts, heads, relations=None, **others):
    """Make a tree whose text is the EDUs' texts, with a space between them."""
    starts = [sum(len(text) + 1 for text in texts[:i]) for i in range(len(texts))]
    edus = [
        (start, start + len(text)) for start, text in zip(starts, texts, strict=True)
    ]
    relations = relations or [
        "ROOT" if head == edu else "elaboration-additional"
        for edu, head in enumerate(heads)
    ]
    return Tree(" ".join(texts), edus, heads, relations, **others)


def long_tree(seed, size=250):
    """Make a random tree of EDUs that are hard to wrap."""
    rng = random.Random(seed)
    kinds = [
        "many plain words " * 9,
        "这是一个很长的中文句子，没有空格。" * 5,
        "W" * 90,
        "Yes.",
    ]
    heads = [max(0, i - rng.choice([1, 1, 2, 3, 9])) for i in range(size)]
    return make_tree([kinds[i % 4].strip() for i in range(size)], heads)


def shown(page):
    """Give the texts of the EDUs that are neither folded nor pruned."""
    return page.locator(".edu:visible p").all_inner_texts()


def row(page, edu):
    return page.locator(".edu").nth(edu)


def fold_button(page, edu):
    return row(page, edu).locator("button.number")


def top(locator):
    return locator.bounding_box()["y"]


def is_in_view(page, locator):
    header_height = page.locator("header").bounding_box()["height"]
    return header_height <= top(locator) < WINDOW_HEIGHT - 10


def late_root(name="late"):
    """Make 90 EDUs in threes. The middle one heads the others, and depends on EDU 70."""
    heads = [70 if i % 3 == 1 else i - i % 3 + 1 for i in range(90)]
    return make_tree([f"Clause {i}." for i in range(90)], heads, id=name)


def details(page):
    """Give what the bar of details says of an arc, by its terms."""
    terms = page.locator("#details dt:visible").all_inner_texts()
    descriptions = page.locator("#details dd:visible").all_inner_texts()
    return dict(zip(terms, descriptions, strict=True))


def focused_edu(page):
    return int(page.locator(".edu:focus .number").inner_text())


def style(locator, name):
    return locator.evaluate("(e, name) => getComputedStyle(e)[name]", name)


def test_folding_and_the_slider_hide_subtrees_and_their_arcs(visit):
    relations = ["ROOT", "cause", "cause", "same-unit"]
    a, b, c, d = texts = ["a.", "b.", "c.", "d."]
    page = visit(make_page([(make_tree(texts, [0, 0, 1, 0], relations), None)]))
    fold_button(page, 1).click()
    assert (shown(page), page.locator(".arc:visible").count()) == ([a, b, d], 2)
    fold_button(page, 1).press("Enter")
    assert shown(page) == [a, b, c, d]
    page.locator("#level").fill("0")
    assert shown(page) == [a, d]
    assert page.locator("#shown").inner_text() == "2 of 4 words"


def test_reader_steps_through_documents_even_empty_ones(visit):
    trees = [make_tree("a", [0]), Tree("", [], [], []), make_tree("bc", [None, 1])]
    page = visit(make_page((tree, None) for tree in trees))
    assert page.locator("#previous").is_disabled()
    for expected in ([], ["b", "c"]):
        page.locator("#next").click()
        assert shown(page) == expected
    page.locator("#documents").select_option(index=0)
    assert shown(page) == ["a"]


def test_meaning_of_a_label_is_in_the_key_and_at_the_label(visit):
    tree = make_tree("ab", [0, 0], ["ROOT", "joint-other"], probabilities=[1, 0.25])
    page = visit(make_page([(tree, None)]), 360)
    assert row(page, 1).get_by_text("0.25").is_visible()
    row(page, 1).get_by_text("joint-other").click()
    assert "stands beside the head" in details(page)["Relation"]
    page.get_by_text("Key to labels").click()
    assert page.locator("#key dd", has_text="stands beside the head").is_visible()
    page.keyboard.press("Escape")
    assert not page.locator("#key dl").is_visible()


def test_root_and_head_are_one_click_away_and_back_returns(visit):
    page = visit(make_page([(late_root(), None)]))
    page.get_by_role("button", name="Go to root").click()
    assert is_in_view(page, row(page, 70))
    page.go_back()
    assert is_in_view(page, row(page, 1))
    row(page, 1).get_by_role("link", name="70").press("Enter")
    assert page.locator(".edu:focus p").inner_text() == "Clause 70."
    assert is_in_view(page, row(page, 70))


def test_reload_and_back_keep_the_document_the_place_and_the_controls(visit):
    page = visit(make_page((late_root(name), None) for name in "abc"))

    def state():
        values = [page.input_value(control) for control in ("#documents", "#level")]
        return page.title(), values, shown(page), round(top(row(page, 43)))

    page.locator("#next").click()
    page.locator("#level").fill("1")
    fold_button(page, 1).click()
    page.evaluate("scrollTo(0, 300)")
    page.wait_for_url(re.compile(r"#doc=2&edu=[1-9]\d&level=1&fold=1$"))
    before = state()
    assert before[0].startswith("b ")
    page.reload()
    assert state() == before
    page.locator("#next").click()
    assert (page.title()[0], page.input_value("#level")) == ("c", "1")
    page.go_back()
    assert state() == before


def test_search_finds_a_document_by_a_part_of_its_name_or_path(visit):
    names = {"2023/minutes.txt": "a", "2024/minutes.txt": "b", "Café.txt": "c"}
    trees = [
        make_tree(text, [0], id=path.split("/")[-1], fields={"path": path})
        for path, text in names.items()
    ]
    page = visit(make_page((tree, None) for tree in trees))
    page.get_by_role("searchbox").fill("minutes")
    page.get_by_role("link", name="2024/minutes.txt").click()
    assert shown(page) == ["b"]
    page.get_by_role("searchbox").fill("CAFE")
    page.keyboard.press("Enter")
    assert shown(page) == ["c"]


def test_folding_and_pruning_keep_the_place_and_say_what_is_hidden(visit):
    page = visit(make_page([(late_root(), None)]))
    row(page, 85).scroll_into_view_if_needed()
    before = top(row(page, 85))
    fold_button(page, 85).click()
    assert top(row(page, 85)) == pytest.approx(before, abs=1)
    assert "2 EDUs folded, 4 words: Clause 84." in row(page, 85).inner_text()
    for level in "102":
        page.locator("#level").fill(level)
        assert level == "0" or is_in_view(page, row(page, 85))
    page.get_by_role("button", name="Unfold all").click()
    assert len(shown(page)) == 90


def test_focus_never_goes_under_the_header(visit):
    page = visit(make_page([(late_root(), late_root())] * 2), 360)
    fold_button(page, 40).focus()
    page.evaluate("scrollBy(0, document.activeElement.getBoundingClientRect().y - 170)")
    for _ in range(8):
        page.keyboard.press("Shift+Tab")
        assert is_in_view(page, page.locator(":focus"))
    assert 0 < top(page.locator("header").get_by_text("Predicted", exact=True)) < 200


def test_differences_from_gold_are_marked_and_counted(visit):
    gold = make_tree("abcde", [0, 0, 1, 1, 1], ["ROOT", *"xxxx"])
    predicted = replace(gold, heads=[0, 0, 0, 1, 0], relations=["ROOT", *"xxyy"])
    page = visit(make_page([(gold, predicted), (gold, gold)]))
    marks = [row(page, edu).locator("mark").all_inner_texts() for edu in range(1, 5)]
    assert marks == [[], ["≠ head"], ["≠ relation"], ["≠ head", "≠ relation"]]
    assert [line.split("\t") for line in page.locator("tr").all_inner_texts()[1:]] == [
        ["This document", "5", "2", "2", "60.0", "40.0"],
        ["All 2 documents", "10", "2", "2", "80.0", "70.0"],
    ]


@pytest.mark.parametrize("as_page", [False, True])
def test_each_edu_has_the_direction_of_most_of_its_words(visit, as_page):
    tree = make_tree(
        ["It was late,", "BBC قالت إن العبارة", "قال means said."], [0] * 3
    )
    page = visit(make_page([(tree, None)]) if as_page else draw(tree, 800))
    texts = page.locator(".edu p" if as_page else "text:has(tspan)").all()
    assert [style(text, "direction") for text in texts] == ["ltr", "rtl", "ltr"]
    assert all(text.bounding_box()["x"] > 100 for text in texts)


def test_page_has_a_language_and_follows_a_dark_theme(visit):
    page = visit(make_page([(make_tree("a", [0]), None)], "de"), theme="dark")
    languages = [page.get_attribute(part, "lang") for part in ("html", ".edu p")]
    assert languages == ["en", "de"]

    def brightness(selector, name):
        return max(map(int, re.findall(r"\d+", style(page.locator(selector), name))))

    assert brightness("body", "backgroundColor") < 50
    assert brightness(".edu p", "color") > 200


def test_sections_and_blocks_are_shown(visit):
    texts = ["# Bread", "- Mix.", "- Stir.", "```\na\n  b\n```"]
    tree = make_tree(texts, [0, 0, 1, 0])
    (_, _), (mix, _), (stir, end), (code, last) = tree.edus
    blocks = [
        Block("section", 0, last, "Bread"),
        Block("heading", 0, mix),
        Block("entry", mix, end),
        Block("item", mix, stir),
        Block("entry", stir, end),
        Block("item", stir, end),
        Block("code", code, last),
    ]
    page = visit(make_page([(replace(tree, blocks=blocks), None)]))
    assert shown(page) == texts
    lefts = [text.bounding_box()["x"] for text in page.locator(".edu p").all()]
    assert lefts[0] < lefts[1] < lefts[2]
    page.get_by_role("link", name="Bread").click()
    assert page.locator(".edu:focus").get_by_role("heading").inner_text() == "# Bread"


def test_page_works_in_a_notebook_s_frame(visit):
    inner = escape(make_page([(late_root(), None)]))
    page = visit(
        f'<iframe sandbox="allow-scripts" height=600 srcdoc="{inner}"></iframe>'
    )
    frame = page.frame_locator("iframe")
    row(frame, 1).get_by_role("link").click()
    assert frame.locator(".edu:focus p").inner_text() == "Clause 70."


@pytest.mark.parametrize("as_page", [False, True])
def test_markup_in_text_labels_and_ids_stays_text(visit, as_page):
    tree = make_tree([HOSTILE, "b"], [0, 0], ["ROOT", HOSTILE], id=HOSTILE)
    tree = replace(tree, signals=[Signal(0, len(HOSTILE), "cue", 1)])
    page = visit(make_page([(tree, tree)] * 2) if as_page else draw(tree, 2000))
    assert page.evaluate("window.ran") is None
    assert page.locator("img").count() == 0
    assert page.locator("body").text_content().count(HOSTILE) >= 2


@pytest.mark.parametrize("width", [320, 1100])
@pytest.mark.parametrize("compared", [False, True])
def test_250_edus_fit_the_screen_and_arcs_end_at_their_rows(visit, width, compared):
    page = visit(make_page([(long_tree(0), long_tree(1) if compared else None)]), width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".edu p").first.bounding_box()["width"] > width / 4
    misses = page.evaluate("""[...document.querySelectorAll(".arc")].flatMap(arc => {
        const rows = document.querySelectorAll(".edu");
        const box = arc.getBoundingClientRect();
        const tops = [arc.dataset.head, arc.dataset.edu].map(
            edu => rows[edu].getBoundingClientRect().top + 15);
        return [box.top - tops[0], box.bottom - tops[1]].map(Math.abs);
    })""")
    assert max(misses) <= 8


def test_text_of_the_picture_stays_inside_it(visit):
    page = visit(draw(long_tree(0, 8), 300))
    assert page.evaluate("""[...document.querySelectorAll("text")].every(text => {
        const box = text.getBBox();
        return box.x + box.width <= text.ownerSVGElement.viewBox.baseVal.width;
    })""")


TABLE = """| Part | Torque in newton metres | Interval | Lubricant | Remarks |
|---|--:|---|---|---|
| Crankshaft | 120 | Yearly | Molybdenum | Left \\| right |"""
CHAPTER = 25  # The number of EDUs in each chapter of the manual.


def manual():
    """Make a tree of ten chapters, each a heading, a lead, and two sections.

    As in GUM, a heading is a satellite of its text, and a chapter depends on the last.
    """
    texts, heads, relations, kinds, conditions = [], [], [], [], []

    def add(text, head, relation="elaboration-additional", kind="paragraph"):
        texts.append(text)
        heads.append(head)
        relations.append(relation)
        kinds.append(kind)

    for chapter in range(10):
        lead = len(texts) + 1
        add(f"# Chapter {chapter}", lead, "organization-heading", "heading")
        first = max(1, lead - CHAPTER)
        add(f"Pump {chapter} needs care.", first, "joint-list" if chapter else "ROOT")
        for part in "ab":
            start = len(texts) + 1
            add(f"## Task {chapter}{part}", start, "organization-heading", "heading")
            for step in range(5):
                head = start + 2 * max(step - 1, 0) if step else lead
                add(
                    f"Turn valve {chapter}{part}{step} slowly by hand to the stop,",
                    head,
                )
                conditions.append(len(texts))
                add("unless the gauge is red.", len(texts) - 1, "contingency-condition")
        add(TABLE, start, kind="table")
    tree = make_tree(texts, heads, relations, id="Pump manual")
    blocks = []
    for edu, ((start, end), kind) in enumerate(zip(tree.edus, kinds, strict=True)):
        if kind == "heading":
            # The chapter's heading, and those of its two sections.
            edus_below = {0: 24, 2: 10, 13: 11}[edu % CHAPTER]
            last = edu + edus_below
            title = texts[edu].lstrip("# ")
            blocks.append(Block("section", start, tree.edus[last][1], title))
        blocks.append(Block(kind, start, end))
    starts = {edu: tree.edus[edu][0] for edu in conditions}
    signals = [Signal(start, start + 6, "marker", edu) for edu, start in starts.items()]
    units = number_units(edu not in starts for edu in range(len(tree)))
    return replace(
        tree, blocks=blocks, signals=signals, sentences=units, paragraphs=units
    )


MANUAL = manual()


@pytest.fixture(scope="module")
def manual_page():
    return make_page([(MANUAL, None)])


def visible(page):
    """Give the EDUs that are neither folded nor pruned."""
    return page.locator(".edu").evaluate_all(
        "rows => rows.flatMap((row, edu) => row.checkVisibility() ? [edu] : [])"
    )


def on_screen(page):
    """Give the EDUs that lie between the header and the foot of the window."""
    return page.locator(".edu").evaluate_all("""rows => rows.flatMap((row, edu) => {
        const { top, bottom } = row.getBoundingClientRect();
        const header = document.querySelector("header");
        return bottom > header.offsetHeight && top < innerHeight ? [edu] : [];
    })""")


def wait_for_paint(page):
    page.evaluate(
        "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
    )


def scroll_to(page, edu):
    distance = top(row(page, edu)) - page.locator("header").bounding_box()["height"]
    page.evaluate("distance => scrollBy(0, distance)", distance)
    wait_for_paint(page)


def test_a_section_folds_at_its_heading_and_takes_no_other_with_it(visit, manual_page):
    page = visit(manual_page)
    fold_button(page, 27).click()
    assert visible(page) == [*range(28), *range(38, 250)]
    fold_button(page, 25).click()
    assert visible(page) == [*range(26), *range(50, 250)]
    assert "24 EDUs folded" in row(page, 25).inner_text()
    page.get_by_text("Sections", exact=True).click()
    page.get_by_role("link", name="Task 1b").click()
    assert visible(page) == [*range(28), *range(38, 250)]
    assert is_in_view(page, row(page, 38))


def test_pruning_keeps_the_headings_of_what_stays_and_no_others(visit, manual_page):
    page = visit(manual_page)
    for level, kept in [(0, [0, 1]), (1, [0, 1, 2, 3, 4, 13, 14, 15])]:
        page.locator("#level").fill(str(level))
        assert visible(page) == [edu for edu in range(250) if edu % CHAPTER in kept]


@pytest.mark.parametrize("width", [320, 1100])
def test_pruning_near_the_end_leaves_a_full_screen_at_that_place(
    visit, manual_page, width
):
    page = visit(manual_page, width)
    scroll_to(page, 232)
    for level in "3210":
        page.locator("#level").fill(level)
        wait_for_paint(page)
        last = row(page, on_screen(page)[-1]).bounding_box()
        assert last["y"] + last["height"] > 650
        assert min(visible(page), key=lambda edu: abs(edu - 235)) in on_screen(page)
    page.get_by_role("button", name="Unfold all").click()
    assert on_screen(page)[0] == 232


@pytest.mark.parametrize("edu", [130, 228])
def test_resizing_keeps_the_place(visit, manual_page, edu):
    page = visit(manual_page, 320)
    scroll_to(page, edu)
    for width in (1200, 500, 320):
        page.set_viewport_size({"width": width, "height": WINDOW_HEIGHT})
        page.wait_for_function("wanted => windowWidth === wanted", arg=width)
        wait_for_paint(page)
        assert on_screen(page)[0] in (edu - 1, edu)
        assert is_in_view(page, row(page, edu + 1))


def test_a_pruned_branch_opens_where_it_is_and_closes_again(visit, manual_page):
    page = visit(manual_page)
    page.locator("#level").fill("1")
    scroll_to(page, 126)
    before, place = visible(page), top(row(page, 128))
    row(page, 128).get_by_role("button", name="8 EDUs pruned").press("Enter")
    assert visible(page) == sorted([*before, *range(130, 138)])
    assert top(row(page, 128)) == pytest.approx(place, abs=1)
    page.reload()
    assert len(visible(page)) == len(before) + 8
    row(page, 128).get_by_role("button", name="Prune again").click()
    assert visible(page) == before


@pytest.mark.parametrize("edu", [125, 128, 226])
def test_focus_stays_after_folding_by_keyboard(visit, manual_page, edu):
    page = visit(manual_page)
    (button := fold_button(page, edu)).focus()
    place = top(button)

    def is_focused():
        wait_for_paint(page)
        assert top(button) == pytest.approx(place, abs=1)
        return button.evaluate("e => e === document.activeElement")

    page.keyboard.press("Space")
    assert is_focused() and len(visible(page)) < 250
    page.keyboard.press("Tab")
    assert "folded" in page.locator(":focus").inner_text()
    page.keyboard.press("Enter")
    assert is_focused() and len(visible(page)) == 250


def test_the_first_link_skips_the_controls(visit, manual_page):
    page = visit(manual_page)
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Skip to the text"
    page.keyboard.press("Enter")
    assert page.locator(".edu:focus p").inner_text() == "# Chapter 0"
    scroll_to(page, 130)
    page.locator("#skip").press("Enter")
    assert page.locator(".edu:focus p").inner_text() == MANUAL.edu_texts[130]


def mistaken(*edus):
    """Give the manual with a wrong relation at some EDUs."""
    labels = [
        "causal-cause" if edu in edus else relation
        for edu, relation in enumerate(MANUAL.relations)
    ]
    return replace(MANUAL, relations=labels)


@pytest.mark.parametrize("compared", [False, True])
def test_nothing_overflows_at_320_pixels_and_tables_keep_their_words(visit, compared):
    page = visit(make_page([(MANUAL, mistaken(4) if compared else None)] * 2), 320)
    page.get_by_text("Key to labels").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    outside = page.evaluate("""[...document.querySelectorAll("body *:not(.words *)")]
        .filter(e => e.getBoundingClientRect().right > 320).map(e => e.outerHTML)""")
    assert outside == []
    table = row(page, 24).get_by_role("table")
    assert table.locator("th").count() == 5
    assert table.locator("td").last.inner_text() == "Left | right"
    broken = page.evaluate("""[...document.querySelectorAll("th, td")].filter(cell => {
        const range = new Range();
        range.selectNodeContents(cell);
        return range.getClientRects().length > cell.innerText.split(" ").length;
    }).map(cell => cell.innerText)""")
    assert broken == []
    table.locator("td").last.scroll_into_view_if_needed()
    assert table.locator("td").last.bounding_box()["x"] < 300
    assert page.evaluate("scrollX") == 0


def test_a_key_and_a_button_go_to_each_difference_in_turn(visit):
    predictions = mistaken(4, 131), MANUAL, mistaken(249)
    page = visit(make_page((MANUAL, predicted) for predicted in predictions))
    fold_button(page, 125).click()
    page.get_by_role("searchbox").press("n")
    page.evaluate("scrollTo(0, 0)")
    assert page.locator(".edu:focus").count() == 0
    for i, (document, edu) in enumerate([(1, 4), (1, 131), (3, 249), (1, 4)]):
        if i % 2:
            page.keyboard.press("n")
        else:
            page.get_by_role("button", name="Next difference").click()
        assert f"#doc={document}&edu={edu}" in page.url
        assert is_in_view(page, page.locator(".edu:focus").get_by_text("≠ relation"))


def test_signals_are_marked_in_the_text_and_quoted_at_their_label(visit):
    texts = ["Not only it rained,", "the new\nmayor denied", "and so on."]
    signals = [
        Signal(0, 8, "marker", 2),
        Signal(20, 33, "source", 1),
        Signal(24, 27, "cue", 1),
        Signal(41, 44, "marker", None),
    ]
    relations = ["ROOT", "attribution-negative", "joint-list"]
    page = visit(
        make_page([(make_tree(texts, [0] * 3, relations, signals=signals), None)])
    )
    assert shown(page) == [text.replace("\n", " ") for text in texts]
    marks = page.locator(".signal")
    assert marks.all_text_contents() == ["Not only", "the ", "new", " mayor"]
    assert "joint-list" in marks.first.get_attribute("title")
    quoted = [row(page, edu).locator(".label q").all_inner_texts() for edu in range(3)]
    assert quoted == [[], ["the new mayor", "new"], ["Not only"]]


# Walking the tree by keyboard


def test_arrow_keys_walk_the_text_and_the_tree(visit):
    page = visit(make_page([(make_tree("abcdef", [2, 0, 2, 2, 3, 2]), None)]))
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    for key, edu in [
        ("ArrowUp", 0),
        ("ArrowDown", 1),
        ("ArrowLeft", 0),
        ("ArrowLeft", 2),
        ("ArrowLeft", 2),
        ("ArrowRight", 0),
        ("Shift+ArrowDown", 3),
        ("Shift+ArrowDown", 5),
        ("Shift+ArrowUp", 3),
        ("ArrowRight", 4),
        ("Home", 0),
        ("End", 5),
    ]:
        page.keyboard.press(key)
        assert (key, focused_edu(page)) == (key, edu)
        assert page.locator("#details h2").inner_text() == f"EDU {edu}"


def test_enter_folds_a_row_and_the_walk_passes_over_what_is_hidden(visit):
    page = visit(make_page([(make_tree("abcd", [0, 0, 1, 0]), None)]))
    row(page, 1).press("Enter")
    assert shown(page) == ["a", "b", "d"]
    page.keyboard.press("ArrowDown")
    assert focused_edu(page) == 3


def test_walking_to_a_head_unfolds_its_section(visit, manual_page):
    page = visit(manual_page)
    row(page, 0).press("Enter")
    row(page, 26).press("ArrowLeft")
    assert focused_edu(page) == 1
    assert is_in_view(page, row(page, 1))


def test_tab_alone_shows_all_the_details_of_an_arc(visit):
    tree = make_tree(
        ["We stayed", "because it rained."],
        [0, 0],
        ["ROOT", "causal-cause"],
        probabilities=[1.0, 0.85],
        relation_probabilities=[1.0, 0.7],
        signals=[Signal(10, 17, "marker", 1)],
    )
    page = visit(make_page([(tree, None)]))
    for key in ("Tab", "Enter", "Tab", "Tab"):
        page.keyboard.press(key)
    said = details(page)
    assert said.pop("Relation").startswith("causal-cause. This EDU ")
    assert said == {
        "Head": "EDU 0, We stayed",
        "Probability": "0.85 for the head, 0.70 for head and relation",
        "Signals": "marker “because”",
    }
    assert page.locator(".arc.highlighted").get_attribute("data-edu") == "1"
    page.keyboard.press("Escape")
    assert (details(page), focused_edu(page)) == ({}, 1)


def test_details_of_a_comparison_have_both_arcs(visit):
    gold = make_tree("abc", [0, 0, 1], ["ROOT", "x", "y"])
    predicted = replace(gold, heads=[0, 0, 0], relations=["ROOT", "x", "z"])
    page = visit(make_page([(gold, predicted)]))
    row(page, 1).press("ArrowDown")
    said = page.locator("#details dd").all_inner_texts()
    assert [text.split(".")[0] for text in said] == ["y", "EDU 1, b", "z", "EDU 0, a"]


@pytest.mark.parametrize("width", [320, 1100])
def test_details_stay_inside_the_window_and_off_the_focused_row(visit, width):
    page = visit(make_page([(late_root(), late_root())]), width)

    def check(element):
        bar, box = page.locator("#details").bounding_box(), element.bounding_box()
        assert 0 <= bar["x"] < bar["x"] + bar["width"] <= width
        assert bar["y"] + bar["height"] <= WINDOW_HEIGHT + 1
        assert is_in_view(page, element)
        assert box["y"] + box["height"] <= bar["y"]

    label = row(page, 40).locator(".right .relation")
    label.evaluate("label => label.scrollIntoView({ block: 'end' })")
    label.click()
    check(label)
    for key in ("ArrowDown", "ArrowDown", "End", "Home"):
        page.keyboard.press(key)
        check(page.locator(".edu:focus"))


# Code and transcripts


@pytest.mark.parametrize(
    "code",
    [
        "    if ready:\n        go()\n    stop()",
        "\tif ready:\r\n\t\tgo()\r\n\tstop()",
        "if ready:\n    go()\nstop()",
    ],
)
def test_code_keeps_its_indentation(visit, code):
    text = f"Run this.\n\n{code}"
    edus = [(0, 9), (text.index("if"), len(text))]
    blocks = [Block("paragraph", *edus[0]), Block("code", *edus[1])]
    tree = Tree(text, edus, [0, 0], ["ROOT", "x"], blocks=blocks)
    page = visit(make_page([(tree, None)]))
    assert shown(page)[1] == "if ready:\n    go()\nstop()"


def test_a_long_line_of_code_scrolls_by_keyboard_instead_of_wrapping(visit):
    tree = make_tree(["Run this.", "go(" + "argument, " * 20 + ")"], [0, 0])
    tree = replace(tree, blocks=[Block("code", *tree.edus[1])])
    page = visit(make_page([(tree, None)]), 320)
    code = row(page, 1).locator("p")
    assert code.bounding_box()["height"] < 40
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    code.press("ArrowRight")
    page.wait_for_function("() => document.activeElement.scrollLeft > 0")


def test_each_turn_names_its_speaker_even_when_its_first_row_is_hidden(visit):
    texts = [
        "[00:12:04] Ana Roe: Well,",
        "is it sent?",
        "Bo: No.",
        "Hm.",
        "Ana Roe: Oh.",
    ]
    tree = make_tree(texts, [1, 1, 1, 1, 1])
    edus = tree.edus
    blocks = [
        Block("turn", edus[0][0], edus[1][1], "Ana Roe"),
        Block("turn", *edus[2], "Bo"),
        Block("turn", *edus[3]),
        Block("turn", *edus[4], "Ana Roe"),
    ]
    page = visit(make_page([(replace(tree, blocks=blocks), None)]))

    def speakers(edu):
        return row(page, edu).locator(".speaker:visible").all_inner_texts()

    assert shown(page) == texts
    assert list(map(speakers, range(5))) == [["Ana Roe"], [], ["Bo"], [], ["Ana Roe"]]
    stripes = [style(text, "borderLeftColor") for text in page.locator(".text").all()]
    assert stripes[0] == stripes[1] == stripes[4] != stripes[2]
    assert page.get_by_text("Sections").count() == 0
    row(page, 1).press("Enter")
    assert (visible(page), speakers(1)) == ([1], ["Ana Roe"])
    assert page.locator("#details h2").inner_text() == "EDU 1, said by Ana Roe"


# Links


def lease():
    """Make a tree with two links: one inside an EDU, and one side set inside the other."""
    texts = ["😀 Flights stop due to fog.", "The tenant,", "if he pays,", "may stay."]
    tree = make_tree(texts, [0, 0, 1, 1])

    def find(words):
        start = tree.text.index(words)
        return start, start + len(words)

    statement = find("The tenant, if he pays, may stay")
    links = [
        Link("cause", find("fog"), find("Flights stop"), find("due to"), 0.8),
        Link("condition", find("he pays"), statement, find("if"), 0.65),
    ]
    return replace(tree, links=links)


def marked(page):
    """Give the words that are marked as the antecedent, the consequent and the marker."""
    parts = ("antecedent", "consequent", "marker")
    return [page.locator(f".edu .{part}:visible").all_inner_texts() for part in parts]


def listed_links(page):
    page.get_by_text("Links (").click()
    entries = page.locator("#links li").all_inner_texts()
    return [" ".join(entry.split()) for entry in entries]


def test_links_are_listed_and_choosing_one_marks_its_sides(visit):
    page = visit(make_page([(lease(), None)]))
    assert listed_links(page) == [
        "cause due to probability 0.80 cause fog effect Flights stop",
        "condition if probability 0.65 condition he pays statement The tenant … may stay",
    ]
    page.get_by_role("link", name="fog").click()
    assert marked(page) == [["fog"], ["Flights stop"], ["due to"]]
    assert page.locator("[data-role=effect]").inner_text() == "Flights stop"
    page.get_by_role("button", name="Next link").click()
    second = [["he pays"], ["The tenant,", ",", "may stay"], ["if"]]
    assert marked(page) == second
    page.reload()
    assert marked(page) == second
    assert "2 of 2: condition" in page.locator("#link-summary").inner_text()
    page.go_back()
    assert marked(page)[0] == ["fog"]
    page.get_by_role("button", name="Stop showing the link").click()
    assert marked(page) == [[], [], []]
    assert shown(page) == lease().edu_texts


def test_a_link_that_is_chosen_by_keyboard_comes_out_of_folds_and_pruning(
    visit, manual_page
):
    page = visit(manual_page)
    page.locator("#level").fill("0")
    row(page, 0).press("Enter")
    for key in ("l", "Tab", "Enter"):
        page.keyboard.press(key)
    assert marked(page) == [
        ["the gauge is red"],
        ["Turn valve 0a1 slowly by hand to the stop"],
        ["unless"],
    ]
    assert focused_edu(page) == 5
    assert is_in_view(page, row(page, 6))
    page.locator("#chosen-link").get_by_role("link", name="condition").press("Enter")
    assert focused_edu(page) == 6


def test_each_document_has_its_links_or_else_those_that_its_arcs_imply(visit):
    implied = make_tree(["We stayed.", "It rained."], [0, 0], ["ROOT", "causal-cause"])
    trees = [implied, replace(implied, links=[])]
    page = visit(make_page((tree, None) for tree in trees))
    assert listed_links(page) == ["cause cause It rained effect We stayed"]
    assert page.get_by_text("arcs imply").is_visible()
    page.get_by_role("link", name="It rained").click()
    page.locator("#next").click()
    assert not page.locator("#chosen-link").is_visible()
    assert listed_links(page) == []
    assert page.get_by_text("Links (0)").is_visible()


def test_markup_in_links_speakers_and_details_stays_text(visit):
    tree = make_tree([HOSTILE, HOSTILE], [0, 0], ["ROOT", HOSTILE])
    first, second = tree.edus
    tree = replace(
        tree,
        links=[Link("cause", first, second, first)],
        signals=[Signal(*second, "cue", 1)],
        blocks=[Block("turn", 0, len(tree.text), HOSTILE)],
    )
    page = visit(make_page([(tree, None)]), 320)
    for key in ("l", "Enter", "ArrowDown"):
        page.keyboard.press(key)
    assert page.locator("#link-summary q").inner_text() == HOSTILE
    assert page.locator("#details").inner_text().count(HOSTILE) == 4
    assert page.evaluate("window.ran") is None
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 320
