"""The page that `report` writes: its HTML source, and its behavior in a real browser."""

import base64
import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import wordkin
from tests.helpers import TOPICS
from tests.visualization.browser_helpers import get_neighbors, go_back, search_word

TEXT_WITH_MARKUP = "The gizmo &#60;b onclick=alert(1)&#62; {{ 7 * 7 }} <img src=x onerror=alert(1)> is fine."
TEXT_WITH_PII = "The gadget seller is on 202-555-0142 or private.name@example.org today."
TEXT_WITH_RIGHT_TO_LEFT_WORD = "the מצלמה is a camera"
TEXT_WITH_RARE_WORD = "Only one tin."


@pytest.fixture(scope="module")
def reviews_path(texts, tmp_path_factory):
    repeated_texts = [TEXT_WITH_MARKUP, TEXT_WITH_PII, TEXT_WITH_RIGHT_TO_LEFT_WORD] * 5
    records = [
        {"reviewText": text, "reviewer": "private-name", "owner": "boss@example.org"}
        for text in [*texts, *repeated_texts, TEXT_WITH_RARE_WORD]
    ]
    path = tmp_path_factory.mktemp("reviews") / "reviews.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    return path


@pytest.fixture(scope="module")
def report_path(reviews_path):
    path = reviews_path.with_name("report.html")
    with pytest.warns(wordkin.WordkinWarning, match="no vector: 'zzz'"):
        wordkin.report(reviews_path, path, "Camera,gizmo,zzz,gadget,tin,מצלמה", where="owner=boss@example.org")
    return path


@pytest.fixture
def output_path(tmp_path):
    return tmp_path / "report.html"


def test_report_content_and_layout(report_path, open_page, device):
    page = open_page(report_path, device)
    rankings = [ranking.locator("span").all_text_contents() for ranking in page.locator("#word-1 ol").all()]
    assert [set(words[:5]) for words in rankings] == [set(TOPICS["camera"][1:])] * 2
    expect(page.locator("#word-2 blockquote")).to_have_text(["The gizmo ＜b onclick=alert(1)> {{ 7 * 7 }} is fine."])
    expect(page.locator("#word-4 blockquote")).to_have_text([TEXT_WITH_RARE_WORD])
    expect(page.locator("#word-4")).to_contain_text("too rare")
    for expected_text in ["quotes sentences", "reviewText", "zzz", "little text"]:
        expect(page.locator("body")).to_contain_text(expected_text)

    assert page.evaluate("() => [...document.images].map((image) => image.naturalWidth > 0)") == [True] * 3
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")
    # A right-to-left word stays to the left of its count.
    word_box, count_box = [element.bounding_box() for element in page.locator("#word-5 h3 > *").all()]
    assert word_box["x"] + word_box["width"] <= count_box["x"]


def test_report_contains_no_private_data(report_path):
    html = report_path.read_text("utf-8")
    encoded_images = re.findall(r"svg\+xml;base64,([^\"]+)", html)
    svg_source = "".join(base64.b64decode(image).decode() for image in encoded_images)
    assert "The <mark>gadget</mark> seller is on [number hidden] or [e-mail hidden] today." in html
    assert "owner=[e-mail hidden]" in html
    for private_text in ["private-name", "@example", "555-0142", str(report_path.parent)]:
        assert private_text not in html
        assert private_text not in svg_source


def test_heading_links_preserve_map_state(report_path, open_page, device):
    page = open_page(report_path, device)
    search_word(page, "mug")
    url_with_selection = page.url
    page.locator('nav a[href="#word-1"]').click()
    expect(page.locator("#word-1")).to_be_in_viewport()
    assert "coffee" in get_neighbors(page)

    search_word(page, "lens")
    go_back(page)
    expect(page.locator("#selected-word")).to_have_text("mug")
    second_page = open_page(url_with_selection, device)
    expect(second_page.locator("#selected-word")).to_be_in_viewport()


def test_report_fails_if_no_word_occurs(reviews_path, cli, output_path):
    result = cli("report", reviews_path, "--words", "camra", "-o", output_path, allow_warnings=True)
    result.assert_error("'camera'")


def test_word_without_vector_is_quoted(reviews_path, cli, output_path):
    result = cli("report", reviews_path, "--words", "tin", "-o", output_path, allow_warnings=True)
    assert result.exit_status == 0
    assert "Only one <mark>tin</mark>." in output_path.read_text("utf-8")


def test_random_corpus_has_no_themes_and_few_shared_neighbors(open_page, output_path):
    word_ids = np.random.default_rng(0).integers(900, size=(400, 50))
    random_texts = [" ".join(f"word{word_id}" for word_id in row) for row in word_ids]
    wordkin.report(random_texts, output_path, quotes=False)
    page = open_page(output_path)
    expect(page.locator("#small-corpus-notice")).to_contain_text("by chance")
    assert page.locator(".shared").count() <= 20  # of 100
    expect(page.locator("#themes + p")).to_contain_text("None were found")


def test_spelling_variants_are_separate_from_neighbors(texts, open_page, output_path):
    texts_with_typos = [text.replace("camera", "camerra") for text in texts[:80]]
    texts_with_typos += [text.replace("lens", "lense") for text in texts[80:160]]
    wordkin.report(texts + texts_with_typos, output_path, "camera", quotes=False)
    page = open_page(output_path)
    neighbors = page.locator("#word-1 ol").first.locator("span").all_text_contents()
    expect(page.locator("#word-1 .spelling-variants")).to_contain_text("camerra")
    assert "lens" in neighbors
    assert "camerra" not in neighbors
    assert "lense" not in neighbors


def test_no_quotes_flag_omits_sentences(reviews_path, cli, output_path):
    result = cli("report", reviews_path, "--words", "gadget", "--no-quotes", "-o", output_path, allow_warnings=True)
    assert result.exit_status == 0
    html = output_path.read_text("utf-8")
    assert "<blockquote" not in html
    assert "seller is on" not in html
    assert "quotes no sentences" in html


def test_default_words_are_from_distinct_topics(texts, open_page, output_path):
    wordkin.report(iter(texts), output_path)
    page = open_page(output_path)
    keywords = page.locator(".word h3 bdi").all_text_contents()
    topics = {topic for topic, topic_words in TOPICS.items() if not set(keywords).isdisjoint(topic_words)}
    assert len(keywords) == 5
    assert len(topics) == 5
    assert page.locator("blockquote").count() == 15


def test_record_with_two_fields_is_counted_once(texts, output_path):
    records = [{"title": "a camera", "body": text} for text in texts[:300]]
    wordkin.report(records, output_path, "camera", field=["title", "body"], quotes=False)
    html = output_path.read_text("utf-8")
    assert "<dt>documents</dt><dd>300</dd>" in html
    assert "The 300 texts" in html
