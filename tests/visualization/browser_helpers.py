"""Functions that operate the word map in a Playwright page."""

_HISTORY_POLL_COUNT = 200
_HISTORY_POLL_INTERVAL_MS = 25


def search_word(page, query):
    page.locator("#search").fill(query)
    page.keyboard.press("Enter")


def get_neighbors(page):
    return page.locator("#neighbors button").all_text_contents()


def _wait_for_history(page):
    """Wait until the browser process has recorded the page's last URL change, which is sent asynchronously."""
    devtools = page.context.new_cdp_session(page)
    for _ in range(_HISTORY_POLL_COUNT):
        history = devtools.send("Page.getNavigationHistory")
        current_entry = history["entries"][history["currentIndex"]]
        if current_entry["url"] == page.evaluate("() => location.href"):
            return
        page.wait_for_timeout(_HISTORY_POLL_INTERVAL_MS)
    raise AssertionError("Timed out waiting for the browser's history to contain the page's URL.")


def go_back(page):
    _wait_for_history(page)
    page.go_back()


def go_forward(page):
    _wait_for_history(page)
    page.go_forward()


def reload_page(page):
    _wait_for_history(page)
    page.reload()
