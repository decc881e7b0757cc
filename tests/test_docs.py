"""The manual's examples run on synthetic reviews, its links resolve, and its generated page is current."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import requires_package
from wordkin.common.options import TrainOptions
from wordkin.common.validation import get_option_specs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OPINIONS = ["a good product", "strong and sharp", "they look fine"]


def extract_examples(page):
    """Return `(language, code)` pairs. Blocks marked `console` install packages or need a cluster, and are not run."""
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def make_page_parameter(page):
    uses_torch = any(re.search("neural|torch", code, re.I) for _, code in extract_examples(page))
    return pytest.param(page, id=page.name, marks=[requires_package("torch")] if uses_torch else [])


@pytest.mark.parametrize("page", [make_page_parameter(page) for page in PAGES if extract_examples(page)])
def test_examples_run(page, texts, tmp_path):
    records = [
        {"reviewText": f"{text}, {OPINIONS[index % 7 % 3]}.", "overall": 1 + index % 5}
        for index, text in enumerate(texts)
    ]
    for name in "reviews.jsonl", "new-reviews.jsonl":
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)))
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in extract_examples(page):
        interpreter = ["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]
        completed = subprocess.run([*interpreter, code], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert completed.returncode == 0, f"{code}\n{completed.stderr}"


def extract_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_resolve(page):
    for name, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            assert anchor in extract_anchors(target), f"{name}#{anchor}"


@pytest.fixture(scope="module")
def generator():
    return runpy.run_path(str(ROOT / "docs/make_settings.py"))


def test_settings_page_is_up_to_date(generator):
    assert generator["PAGE_PATH"].read_text("utf-8") == generator["render_page"](), "Run: python docs/make_settings.py"


def test_help_lists_the_methods_that_accept_an_option(generator):
    listed_methods = {}
    for name, spec in get_option_specs(TrainOptions).items():
        if match := generator["METHOD_LIST"].search(spec.info.help):
            listed_methods[name] = match[1].split(", ")
    assert "negative" in listed_methods
    assert listed_methods == {name: generator["list_accepting_methods"](name) for name in listed_methods}
