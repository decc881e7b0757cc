"""The page of `contrast`, in a browser."""

import pytest

import wordkin
from tests.analysis.contrast.helpers import generate_dated_records

BRANDS = ["ann@example.org", "bob@example.org"]


@pytest.fixture(scope="module")
def page_path(tmp_path_factory):
    """The second brand has the swapped words, and uses "refund" far more often in the same context."""
    records = []
    for index, record in enumerate(generate_dated_records(900)):
        is_second = record["year"] >= 2010
        words = record["text"].split()
        if is_second or index % 7 == 0:
            words.insert(index % 10, "refund")
        records.append({"text": " ".join(words), "brand": BRANDS[is_second], "year": record["year"]})
    records[0] |= {"brand": "tiny", "year": 2005}
    path = tmp_path_factory.mktemp("contrast") / "page.html"
    with pytest.warns(wordkin.WordkinWarning):
        wordkin.contrast(records, "brand", where="year>=2001", words="refund,unicorn", output=path)
    return path


def test_header_names_the_column_the_filter_and_the_omissions(open_page, page_path):
    header = open_page(page_path).inner_text("header")
    assert "the column brand, only where year>=2001." in header
    assert "too small: 'tiny'" in header
    assert "too rare: 'unicorn'" in header


def test_verdict_names_both_tests(open_page, page_path):
    verdict = open_page(page_path).locator(".difference > .note").first.inner_text()
    assert verdict.startswith("No difference in context beyond chance; used more in ")


def test_overused_words_precede_the_cards(open_page, page_path):
    headings = open_page(page_path).locator("h2[id]").evaluate_all("headings => headings.map(heading => heading.id)")
    assert headings == ["overused", "asked", "changed", "method"]


def test_redacted_labels_are_distinct(open_page, page_path):
    assert len(set(open_page(page_path).locator(".statistics dd").all_inner_texts())) == 2
    assert "example.org" not in page_path.read_text("utf-8")


def test_page_fits_the_viewport(open_page, page_path, device):
    assert open_page(page_path, device).evaluate("document.documentElement.scrollWidth <= innerWidth")
