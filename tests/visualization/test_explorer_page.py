"""The page that `explore` writes, in a real browser."""

import itertools
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import wordkin
from tests.helpers import SAMPLES_DIRECTORY, TOPICS
from tests.visualization.browser_helpers import get_neighbors, go_back, go_forward, reload_page, search_word
from wordkin.visualization import word_map

MAPPED_WORD_COUNT = 400


def get_suggestions(page):
    return page.locator("#suggestions button").all_text_contents()


def get_view(page):
    return page.evaluate("() => view")


def get_drawn_labels(page):
    """Wait for the next frame, and return its labels, each with the canvas position of its marker."""
    page.evaluate("() => new Promise(requestAnimationFrame)")
    return page.evaluate("() => drawnLabels.map((label) => ({ ...label, marker: getCanvasPosition(label.wordId) }))")


def get_selected_labels(page):
    """Return the text of each label in the style of the selected word, the only style with padding."""
    return [label["text"] for label in get_drawn_labels(page) if label["style"]["padding"]]


def get_expected_neighbors(embeddings, word):
    return [entry.word for entry in embeddings.similar(word)[0].entries]


def boxes_overlap(first_box, second_box):
    """Return whether two boxes of the form (left, top, width, height) overlap."""
    origins = np.array([first_box[:2], second_box[:2]])
    sizes = np.array([first_box[2:], second_box[2:]])
    return (origins.max(axis=0) < (origins + sizes).min(axis=0)).all()


@pytest.fixture(scope="module")
def embeddings():
    """3,000 synthetic words in 9 topics, with a few real words both among the mapped ones and after them."""
    rng = np.random.default_rng(0)
    letter_combinations = itertools.product("bdgkmpt", "aiou", "lnsz", "aiou", "bdgkmpt")
    words = ["".join(letters) for letters in letter_combinations][:3000]
    words[:6] = ["the", "camera", "duracell", "battery_life", "US", "Us"]
    words[6] = "❤"
    words[2000:2002] = ["tin", "race-car"]
    topic_vectors = rng.standard_normal((9, 24))
    vectors = topic_vectors[np.arange(3000) % 9] + rng.standard_normal((3000, 24))
    return wordkin.Embeddings(words, vectors, np.arange(3000, 0, -1))


@pytest.fixture(scope="module")
def explorer_path(embeddings, tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "map.html"
    embeddings.explore(path, max_words=MAPPED_WORD_COUNT)
    return path


def test_search_selects_word_and_lists_neighbors(explorer_path, embeddings, open_page, device):
    page = open_page(explorer_path, device)
    search_word(page, "CAMERA")
    entries = embeddings.similar("camera")[0].entries
    expected_words = [entry.word for entry in entries]
    expected_cosines = [entry.score for entry in entries]
    cosines = [float(text) for text in page.locator("#neighbors data").all_text_contents()]
    assert get_neighbors(page) == expected_words
    assert cosines == pytest.approx(expected_cosines, abs=6e-4)
    assert get_selected_labels(page) == ["camera"]

    search_word(page, "Battery life")
    expect(page.locator("#selected-word")).to_have_text("battery_life")


def test_search_ignores_punctuation_and_variation_selectors(explorer_path, open_page):
    page = open_page(explorer_path)
    expected_words = {"camera.": "camera", "“Camera”?": "camera", "❤\ufe0f": "❤", "battery life!": "battery_life"}
    for query, expected in expected_words.items():
        search_word(page, query)
        assert get_selected_labels(page) == [expected]

    search_word(page, "#camera")
    assert not get_neighbors(page)
    search_word(page, "camera duracell")
    expect(page.locator("#description")).to_contain_text("2 words, and the page has no such phrase")
    assert get_suggestions(page) == ["camera", "duracell"]


def test_search_suggests_inexact_matches_without_selecting(explorer_path, open_page, device):
    page = open_page(explorer_path, device)
    expected_suggestions = {"race": {"duracell", "race-car"}, "us": {"US", "Us"}, "camrea": {"camera"}}
    for query, expected in expected_suggestions.items():
        search_word(page, query)
        expect(page.locator("#selected-word")).to_have_text(query)
        assert expected <= set(get_suggestions(page))
        assert not get_neighbors(page)
        assert not get_selected_labels(page)
    expect(page.locator("#description")).to_contain_text("does not know")
    expect(page.locator("#description")).to_be_in_viewport()

    page.locator("#suggestions button").first.click()
    assert get_selected_labels(page) == ["camera"]
    search_word(page, "xxxxxxxx")
    assert not get_suggestions(page)


def test_unmapped_words_have_neighbors(explorer_path, embeddings, open_page):
    page = open_page(explorer_path)
    for word in ["tin", "the"]:
        search_word(page, word)
        expect(page.locator("#description")).to_contain_text("knows this word, but it is off the map")

    search_word(page, "camera")
    page.locator("#neighbors li:has(small) button").first.click()
    unmapped_word = page.locator("#selected-word").text_content()
    assert embeddings.index[unmapped_word] > MAPPED_WORD_COUNT
    assert get_neighbors(page) == get_expected_neighbors(embeddings, unmapped_word)
    assert "These words are used" in page.locator("#neighbor-note").text_content()


def test_vocabulary_exceeding_page_limits(embeddings, open_page, tmp_path, monkeypatch):
    monkeypatch.setattr(word_map, "_MIN_LISTED_WORDS", 200)
    monkeypatch.setattr(word_map, "_MAX_SEARCHABLE_WORDS", 2500)
    embeddings.explore(tmp_path / "map.html", max_words=10)
    page = open_page(tmp_path / "map.html")
    assert page.evaluate("() => neighborIds.every((wordId) => getNeighbors(wordId).length === 10)")

    search_word(page, "camera")  # mapped
    assert get_neighbors(page) == get_expected_neighbors(embeddings, "camera")

    search_word(page, "the")  # listed, but not mapped
    listed_words = page.evaluate("() => words.slice(0, listedCount)")
    listed_embeddings = wordkin.Embeddings(listed_words, embeddings[listed_words])
    assert get_neighbors(page) == get_expected_neighbors(listed_embeddings, "the")
    expect(page.locator("#neighbor-note")).to_contain_text(f"Of the {len(listed_words)} words")

    search_word(page, "tin")  # searchable, but not listed
    expect(page.locator("#description")).to_contain_text("off the map. This page holds no list")

    search_word(page, "xxxxxxxx")
    expect(page.locator("#description")).to_contain_text("unknown, or too rare for this page")


def test_rare_neighbors_do_not_displace_the_lists_of_frequent_words(embeddings, monkeypatch):
    monkeypatch.setattr(word_map, "_MIN_LISTED_WORDS", 200)
    result = word_map.build_word_map(embeddings, 50, include_stop_words=False, seed=1)
    assert set(embeddings.words[:200]) <= set(result.words[: len(result.neighbor_ids)])


def test_query_with_nothing_on_the_map_shows_the_whole_map(explorer_path, open_page):
    page = open_page(explorer_path)
    isolated_word = page.evaluate(
        "() => words.find((_, id) => !isMapped(id) && !getNeighbors(id).some(({ wordId }) => isMapped(wordId)))"
    )
    assert isolated_word
    for query in [isolated_word, "xxxxxxxx"]:
        search_word(page, "camera")
        assert get_view(page)["zoom"] > 1
        search_word(page, query)
        assert get_view(page) == {"x": 0, "y": 0, "zoom": 1}


def test_every_listed_neighbor_has_a_label(explorer_path, open_page, device):
    unlabeled_words = open_page(explorer_path, device).evaluate(
        """() => [...words.keys()].filter((id) => id % 10 === 0 && id < 600).flatMap((id) => {
          applyState({ query: words[id], clusterId: null, view: null });
          drawFrame();
          const labeledWords = [...drawnLabels, ...drawnNotices].map(({ text }) => text);
          const listedWords = [...document.querySelectorAll("#neighbors button")].map((button) => button.textContent);
          return listedWords.filter((word) => !labeledWords.includes(word));
        })"""
    )
    assert unlabeled_words == []


def test_hovering_names_an_unlabeled_marker(explorer_path, open_page):
    page = open_page(explorer_path)
    get_drawn_labels(page)
    word, position = page.evaluate(
        """() => {
          const isUnlabeled = (id) => !drawnLabels.some(({ wordId }) => wordId === id);
          const id = mappedWordIds.find((id) => isUnlabeled(id) && findWordAt(getCanvasPosition(id), 1) === id);
          window.drawnTexts = [];
          context.fillText = (text) => drawnTexts.push(text);
          return [words[id], getCanvasPosition(id)];
        }"""
    )
    page.locator("#map").hover(position=position)
    get_drawn_labels(page)
    assert page.evaluate("() => drawnTexts.at(-1)") == word

    page.locator("#search").hover()
    get_drawn_labels(page)
    assert page.evaluate("() => drawnTexts.at(-1)") != word


def test_double_click_follows_one_link(explorer_path, open_page):
    page = open_page(explorer_path)
    search_word(page, "camera")
    expected = get_neighbors(page)[4]
    page.locator("#neighbors button").nth(4).dblclick()
    assert page.inner_text("#selected-word") == expected


def test_keyboard_works_after_selecting_a_cluster(explorer_path, open_page):
    page = open_page(explorer_path)
    button = page.locator("#clusters button").first
    for key in ["0", "Escape", "Enter"]:
        button.press("Enter")
        expect(button).to_have_attribute("aria-pressed", "true")
        cluster_view = get_view(page)
        page.keyboard.press("ArrowLeft")
        assert get_view(page)["x"] < cluster_view["x"]
        page.keyboard.press(key)
        expect(button).to_have_attribute("aria-pressed", "false")
    page.keyboard.press("Tab")
    expect(page.locator("#clusters button").nth(1)).to_be_focused()


def test_state_is_restored_from_history_and_url(explorer_path, open_page, device):
    def assert_state(page, expected_word, expected_view):
        expect(page.locator("#selected-word")).to_have_text(expected_word)
        assert get_view(page) == pytest.approx(expected_view, abs=1e-4)

    page = open_page(explorer_path, device)
    initial_view = get_view(page)
    search_word(page, "camera")
    page.locator("#zoom-in").click()
    camera_view = get_view(page)
    search_word(page, "duracell")
    page.locator("#map").press("ArrowLeft")
    duracell_view = get_view(page)
    assert camera_view != initial_view
    assert duracell_view != camera_view

    go_back(page)
    assert_state(page, "camera", camera_view)
    go_back(page)
    assert_state(page, "", initial_view)
    go_forward(page)
    go_forward(page)
    assert_state(page, "duracell", duracell_view)
    reload_page(page)
    assert_state(page, "duracell", duracell_view)
    assert_state(open_page(page.url, device), "duracell", duracell_view)


def test_invalid_fragment_values_are_ignored(explorer_path, open_page, device):
    page = open_page(explorer_path.as_uri() + "#word=camera&cluster=99&zoom=x", device)
    assert get_selected_labels(page) == ["camera"]


def test_cluster_button_zooms_and_search_deselects_cluster(explorer_path, open_page, device):
    page = open_page(explorer_path, device)
    cluster_id = page.evaluate("() => clusterIds[words.indexOf('camera')] ? 0 : 1")  # a cluster without "camera"
    button = page.locator("#clusters button").nth(cluster_id)
    button.click()
    expect(button).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#map")).to_be_in_viewport(ratio=0.99)
    member_ids = page.evaluate("(clusterId) => clusterMembers[clusterId]", cluster_id)
    is_visible = page.evaluate("(wordIds) => wordIds.map(getCanvasPosition).map(isOnCanvas)", member_ids)
    labeled_ids = {label["wordId"] for label in get_drawn_labels(page)}
    assert get_view(page)["zoom"] > 1.5
    assert np.mean(is_visible) > 0.9
    assert labeled_ids & set(member_ids)
    assert labeled_ids - set(member_ids)

    search_word(page, "camera")
    assert get_selected_labels(page) == ["camera"]
    expect(button).to_have_attribute("aria-pressed", "false")
    go_back(page)
    expect(button).to_have_attribute("aria-pressed", "true")


def test_keyboard_navigation(explorer_path, open_page, device):
    page = open_page(explorer_path, device)
    expect(page.locator("#shortcuts")).to_be_visible()
    for key in ["Tab", "Tab", "Tab", "+", "ArrowLeft", "Enter"]:
        page.keyboard.press(key)
    assert get_view(page)["zoom"] == 1.5
    assert get_view(page)["x"] < 0
    assert len(get_neighbors(page)) == 10

    page.keyboard.press("Escape")
    assert not get_neighbors(page)
    assert not get_selected_labels(page)
    assert "word=" not in page.url
    page.keyboard.press("0")
    assert get_view(page) == {"x": 0, "y": 0, "zoom": 1}

    page.keyboard.type("/camera\n")
    nearest_neighbor = get_neighbors(page)[0]
    page.locator("#neighbors button").first.press("Enter")
    expect(page.locator("#selected-word")).to_have_text(nearest_neighbor)
    page.keyboard.press("Tab")
    expect(page.locator("#neighbors button").first).to_be_focused()


def test_mouse_selects_zooms_and_pans(explorer_path, open_page):
    page = open_page(explorer_path)
    label = get_drawn_labels(page)[0]
    page.locator("#map").click(position={"x": label["left"] + 4, "y": label["top"] + 4})
    expect(page.locator("#selected-word")).to_have_text(label["text"])

    page.mouse.wheel(0, -300)
    page.wait_for_url(re.compile(r"zoom=1\.8"))

    view_before_drag = get_view(page)
    page.mouse.move(300, 300)
    page.mouse.down()
    page.mouse.move(380, 300)
    page.mouse.up()
    assert get_view(page)["x"] < view_before_drag["x"]
    expect(page.locator("#selected-word")).to_have_text(label["text"])


def test_tapping_neighbor_scrolls_map_into_view(explorer_path, open_page):
    page = open_page(explorer_path, "phone")
    search_word(page, "camera")
    page.evaluate("() => scrollTo(0, document.body.scrollHeight)")
    last_neighbor = get_neighbors(page)[-1]
    page.locator("#neighbors button").last.tap()
    expect(page.locator("#selected-word")).to_have_text(last_neighbor)
    expect(page.locator("#map")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#selected-word")).to_be_in_viewport(ratio=0.99)


def test_labels_are_adjacent_to_markers_and_nothing_overlaps(explorer_path, open_page, device):
    page = open_page(explorer_path, device)
    for query in ["", "camera", "duracell"]:
        search_word(page, query)
        labels = get_drawn_labels(page)
        boxes = np.array([[label["left"], label["top"], label["width"], label["height"]] for label in labels])
        markers = np.array([[label["marker"]["x"], label["marker"]["y"]] for label in labels])
        nearest_label_points = np.clip(markers, boxes[:, :2], boxes[:, :2] + boxes[:, 2:])
        assert len(labels) > 5
        has_leader_line = np.array([label.get("isDisplaced", False) for label in labels])
        assert np.linalg.norm(nearest_label_points - markers, axis=1)[~has_leader_line].max() < 16
        assert not any(boxes_overlap(first, second) for first, second in itertools.combinations(boxes, 2))

    elements = page.locator("#map, .zoom-controls button").all()
    canvas_box, *button_boxes = [list(element.bounding_box().values()) for element in elements]
    assert len(button_boxes) == 3
    assert not any(boxes_overlap(canvas_box, button_box) for button_box in button_boxes)


@pytest.mark.parametrize(("flags", "expected"), [([], False), (["--function-words"], True)])
def test_stop_words_are_mapped_only_with_flag(flags, expected, model_file, cli, open_page, tmp_path):
    assert cli("explore", model_file, "-o", tmp_path / "map.html", *flags).exit_status == 0
    page = open_page(tmp_path / "map.html")
    assert page.evaluate("() => isMapped(words.indexOf('the'))") == expected


@pytest.mark.parametrize("vocab_size", [1, 2, 5])
def test_tiny_vocabulary(vocab_size, open_page, tmp_path):
    embeddings = wordkin.Embeddings(TOPICS["camera"][:vocab_size], np.eye(vocab_size))
    embeddings.explore(tmp_path / "map.html")
    page = open_page(tmp_path / "map.html")
    search_word(page, "camera")
    assert get_selected_labels(page) == ["camera"]
    assert len(get_neighbors(page)) == vocab_size - 1


def test_markup_in_words_title_and_query_is_escaped(open_page, tmp_path):
    embeddings = wordkin.load(SAMPLES_DIRECTORY / "vectors/odd-words.txt")
    embeddings.explore(tmp_path / "map.html", function_words=True, title="<b>title</b>")
    page = open_page(tmp_path / "map.html")
    search_word(page, "camera")
    assert set(get_neighbors(page)) == set(embeddings.words[1:])
    assert page.locator("b").count() == 0

    search_word(page, "<b>query</b>")
    reload_page(page)
    expect(page.locator("#selected-word")).to_have_text("<b>query</b>")
