"""Fixtures that open pages in Chromium. Without Chromium, the tests that use them are skipped, except in CI."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

_BROWSER_EXECUTABLES = ["chromium", "chromium-browser", "google-chrome"]
_VIEWPORTS = {"laptop": {"width": 1280, "height": 720}, "phone": {"width": 360, "height": 700}}


@pytest.fixture(scope="module")
def browser():
    """A headless browser. Playwright runs an event loop in this thread, so it is stopped after each module."""
    installed_paths = filter(None, map(shutil.which, _BROWSER_EXECUTABLES))
    executable_path = next(installed_paths, None)
    if not executable_path and not os.environ.get("CI"):
        pytest.skip("requires Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable_path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(params=_VIEWPORTS)
def device(request):
    return request.param


@pytest.fixture
def open_page(browser):
    """A function that opens a path or a URL in a new tab.

    Any console message, script error, dialog or network request fails the test.
    """
    violations = []
    pages = []

    def record_request(request):
        if not request.is_navigation_request() and not request.url.startswith("data:"):
            violations.append(request.url)

    def record_dialog(dialog):
        violations.append(dialog.message)
        dialog.dismiss()

    def open_tab(path_or_url, device="laptop"):
        page = browser.new_page(viewport=_VIEWPORTS[device], has_touch=device == "phone")
        pages.append(page)
        page.on("console", lambda message: violations.append(message.text))
        page.on("pageerror", lambda error: violations.append(error))
        page.on("dialog", record_dialog)
        page.on("request", record_request)
        page.goto(path_or_url if isinstance(path_or_url, str) else path_or_url.as_uri())
        return page

    yield open_tab
    for page in pages:
        page.close()
    assert not violations
