"""HTML tables of results, and progress bars, which are tested in a real IPython kernel."""

import lxml.html
import pytest
from jupyter_client.manager import start_new_kernel

import wordkin
from tests.helpers import TOPICS
from wordkin.analysis.axis import AxisPosition, AxisResult
from wordkin.analysis.search import SearchHit, SearchHitList
from wordkin.analysis.themes import Theme, ThemeList

MARKUP_TEXT = "<script>alert(1)</script> $5 & $6"

KERNEL_SETUP_CODE = f"""
import itertools, time, warnings, wordkin
from wordkin.common.progress import show_progress

warnings.simplefilter("ignore", wordkin.WordkinWarning)

def generate_texts_slowly():
    for topic in {list(TOPICS.values())!r}:
        time.sleep(0.2)
        yield from map(" ".join, itertools.permutations(topic, 3))
"""


def parse_html(result):
    return lxml.html.fragment_fromstring(result._repr_html_(), create_parent=True)


def extract_tables(result):
    """Return each table in the HTML of `result` as a list of rows of cell texts."""
    tables = []
    for table in parse_html(result).iter("table"):
        tables.append([[cell.text_content() for cell in row] for row in table.iter("tr")])
    return tables


def test_themes_table(model, texts):
    themes = model.themes(texts, 6)
    [(header, *rows)] = extract_tables(themes)
    assert header == ["Theme", "Share", "Words", "Quotes"]
    assert [row[1] for row in rows] == ["16.7%"] * 6
    assert [row[2].split(", ") for row in rows] == [theme.words for theme in themes]
    assert themes[0].quotes[0] in rows[0][3]
    assert themes == list(themes)


def test_long_table_is_truncated_with_note():
    hits = SearchHitList(SearchHit(index, 0.5, "word " * 1000, {}) for index in range(1000))
    [(_, *rows)] = extract_tables(hits)
    assert len(rows) == 30
    assert rows[0][:2] == ["0.500", "0"]
    assert len(rows[0][2]) < 310
    assert "And 970 more." in hits._repr_html_()


def test_contrast_tables(texts):
    swapped_texts = [text.replace("lens", "@").replace("mug", "lens").replace("@", "mug") for text in texts[1500:]]
    records = [{"text": text, "year": 1990} for text in texts[:1500]]
    records += [{"text": text, "year": 2020} for text in swapped_texts]
    result = wordkin.contrast(records, "year", words="hose", quotes=False)
    group_table, changed_word_table, query_word_table = extract_tables(result)
    assert [row[:3] for row in group_table[1:]] == [["1990", "1,500", "18,000"], ["2020", "1,500", "18,000"]]
    assert {changed_word_table[1][0], changed_word_table[3][0]} == {"lens", "mug"}
    assert changed_word_table[2][:4] == ["", "", "", "2020"]
    assert query_word_table[1][:2] == ["hose", "no difference in context beyond chance"]
    assert set(query_word_table[1][5].split(", ")) & set(TOPICS["garden"])


def test_axis_table():
    positions = [AxisPosition("nurse", 0.3, 0.1, 0.5), AxisPosition("cook", -0.1, -0.3, 0.1)]
    (_, *rows) = extract_tables(AxisResult(poles=[("she", "he")], positions=positions))[0]
    assert rows == [
        ["nurse", "0.300", "0.100 to 0.500", "towards she"],
        ["cook", "-0.100", "-0.300 to 0.100", "either way"],
    ]


@pytest.mark.parametrize(
    "result",
    [
        SearchHitList([SearchHit(0, 1.0, MARKUP_TEXT, {})]),
        ThemeList([Theme([MARKUP_TEXT], 1.0, [MARKUP_TEXT], [0])]),
        AxisResult(
            poles=[(MARKUP_TEXT, "he")], positions=[AxisPosition(MARKUP_TEXT, 0.3, 0.1, 0.5)], method=MARKUP_TEXT
        ),
    ],
    ids=type,
)
def test_html_and_math_markup_are_escaped(result):
    page = parse_html(result)
    assert MARKUP_TEXT in page.text_content()
    assert page.xpath("//script") == []
    assert all("mathjax_ignore" in element.classes for element in page)


@pytest.fixture(scope="module")
def run_cell(tmp_path_factory):
    """A function that runs code in a kernel, and returns the HTML of each of its outputs and their updates."""
    directory = tmp_path_factory.mktemp("kernel")
    with pytest.MonkeyPatch.context() as patch:
        for name in "IPYTHONDIR", "JUPYTER_DATA_DIR":  # isolates the test from the user's kernels and configuration
            patch.setenv(name, str(directory))
        manager, client = start_new_kernel(startup_timeout=200)

    def execute_code(code):
        outputs = []
        reply = client.execute_interactive(code, output_hook=outputs.append, timeout=200)
        assert reply["content"]["status"] == "ok", reply["content"]
        assert [output["content"] for output in outputs if output["msg_type"] == "stream"] == []
        return [output["content"]["data"]["text/html"] for output in outputs if "data" in output["content"]]

    try:
        execute_code(KERNEL_SETUP_CODE)
        yield execute_code
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_progress_bar_shows_fraction_and_is_cleared(run_cell):
    outputs = run_cell("with show_progress('Training', 8) as update:\n update(2)\n time.sleep(1.5)")
    assert '<progress value="0.250"></progress> 25%' in outputs[-2]
    assert outputs[-1] == ""


def test_fast_operation_shows_no_progress_bar(run_cell):
    assert run_cell("with show_progress('Training', 8) as update: update(2)") == []


def test_verbose_false_hides_progress_bar(run_cell):
    call_template = "wordkin.axis(generate_texts_slowly(), 'camera:coffee', 'lens', resamples=5{})"
    outputs = run_cell(call_template.format(""))
    assert "Reading" in outputs[0]
    assert "<progress>" in outputs[0]
    assert outputs[-1].startswith("<table")
    assert run_cell(call_template.format(", verbose=False")) == outputs[-1:]


def test_train_and_search_show_progress_bars_by_default(run_cell):
    assert "Reading" in run_cell("model = wordkin.train(generate_texts_slowly(), 'svd', dim=4)")[0]
    outputs = run_cell("model.search('lens', generate_texts_slowly())")
    assert "Searching" in outputs[0]
    assert outputs[-1].startswith("<table")
