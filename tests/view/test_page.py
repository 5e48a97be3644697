"""The page and the picture, in a real Chromium."""

import random
import shutil
from dataclasses import replace

import pytest

from spacy_discodep.trees import Tree
from spacy_discodep.view.layout import lay_out
from spacy_discodep.view.page import make_page
from spacy_discodep.view.svg import draw

HOSTILE = '</p></template><script>window.ran = 1</script><img src=x onerror="ran = 1">'
QUIET = "gpu quic background-networking component-update sync"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        flags = [f"--disable-{name}" for name in QUIET.split()]
        yield driver.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser):
    """Opens markup, and in the end checks that it made no request and had no error."""
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: problems.append(request.url))

    def visit(markup, width=1100):
        page.set_viewport_size({"width": width, "height": 700})
        page.set_content(markup)
        return page

    yield visit
    page.close()
    assert problems == []


def make_tree(texts, heads, relations=None, **others):
    starts = [sum(len(text) + 1 for text in texts[:i]) for i in range(len(texts))]
    edus = [
        (start, start + len(text)) for start, text in zip(starts, texts, strict=True)
    ]
    relations = relations or [
        "ROOT" if h == i else "elaboration-additional" for i, h in enumerate(heads)
    ]
    return Tree(" ".join(texts), edus, heads, relations, **others)


def long_tree(seed, size=250):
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
    return page.locator(".edu:visible p").all_inner_texts()


def test_folding_and_the_slider_hide_subtrees_and_their_arcs(visit):
    relations = ["ROOT", "cause", "cause", "same-unit"]
    page = visit(make_page([(make_tree("abcd", [0, 0, 1, 0], relations), None)]))
    page.get_by_role("button", name="1").click()
    assert (shown(page), page.locator(".arc:visible").count()) == (["a", "b", "d"], 2)
    page.get_by_role("button", name="1").press("Enter")
    assert shown(page) == list("abcd")
    page.locator("#level").fill("0")
    assert shown(page) == ["a", "d"]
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


def test_differences_from_gold_are_marked(visit):
    gold = make_tree("abcd", [0, 0, 1, 1], ["ROOT", "x", "x", "x"])
    predicted = replace(gold, heads=[0, 0, 0, 1], relations=["ROOT", "x", "x", "y"])
    page = visit(make_page([(gold, predicted)]))
    assert page.locator(".edu:has(mark) p").all_inner_texts() == ["c", "d"]
    assert page.locator("mark").all_inner_texts() == ["≠ head", "≠ relation"]


@pytest.mark.parametrize("as_page", [False, True])
def test_markup_in_text_labels_and_ids_stays_text(visit, as_page):
    tree = make_tree([HOSTILE, "b"], [0, 0], ["ROOT", HOSTILE], id=HOSTILE)
    page = visit(make_page([(tree, tree)] * 2) if as_page else draw(tree, 2000))
    assert page.evaluate("window.ran") is None
    assert page.locator("img").count() == 0
    assert page.locator("body").text_content().count(HOSTILE) >= 2


@pytest.mark.parametrize("width", [360, 1100])
@pytest.mark.parametrize("compared", [False, True])
def test_250_edus_fit_the_screen_and_arcs_end_at_their_rows(visit, width, compared):
    page = visit(make_page([(long_tree(0), long_tree(1) if compared else None)]), width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".edu p").first.bounding_box()["width"] > width / 4
    misses = page.evaluate("""[...document.querySelectorAll(".arc")].flatMap(arc => {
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


def test_arcs_share_a_lane_only_as_one_trunk():
    arcs = [arc for arc in lay_out(long_tree(2, 60)) if arc.lane]
    for a in arcs:
        for b in arcs:
            overlap = max(a.ends[0], b.ends[0]) < min(a.ends[1], b.ends[1])
            assert not (overlap and a.lane == b.lane) or a.head == b.head


def test_unsure_arcs_fade():
    tree = make_tree("abc", [0, 0, 0], probabilities=[1.0, 1.0, 0.3])
    _, sure, unsure = lay_out(tree)
    assert unsure.opacity < sure.opacity == 1
