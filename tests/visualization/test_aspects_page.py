"""The page of `aspects`, and the same section in the report."""

import pytest
from playwright.sync_api import expect

import wordkin
from tests.analysis.aspects.reviews import generate_reviews

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def reviews():
    return [
        review | {"shop": MARKUP if review["shop"] == "a" else "ann@example.org"} for review in generate_reviews(300)
    ]


@pytest.fixture(scope="module")
def page_path(reviews, tmp_path_factory):
    model = wordkin.train([review["text"] for review in reviews], method="svd", dim=16)
    path = tmp_path_factory.mktemp("aspects") / "aspects.html"
    model.analyze_aspects(reviews, dictionary={MARKUP: ["battery"]}, rating="stars", date="day", by="shop", output=path)
    return path


def test_page_shows_findings_as_text_within_the_viewport(page_path, open_page, device):
    page = open_page(page_path, device)
    expect(page.locator(".findings li").first).to_contain_text(f"Most complained of: {MARKUP}")
    expect(page.locator(".findings")).to_contain_text("No aspect’s complaints rise or fall beyond chance.")
    for summary in page.locator("summary").all():
        summary.click()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert "ann@example.org" not in page.content()


def test_report_on_reviews_opens_with_aspects(reviews, tmp_path):
    wordkin.report(reviews, tmp_path / "report.html", "battery")
    html = (tmp_path / "report.html").read_text("utf-8")
    assert html.index("Most complained of") < html.index("What was read")


def test_report_takes_the_options_of_aspects(reviews, tmp_path):
    wordkin.report(
        reviews, tmp_path / "report.html", "battery", aspects={"power": "battery"}, rating="stars", quotes=False
    )
    html = (tmp_path / "report.html").read_text("utf-8")
    assert "complaints of\n    <b><bdi>power</bdi></b>" in html
    assert "<blockquote" not in html
    assert "direct sunlight" not in html
