import pytest

from tests.analysis.helpers import write_jsonl

_RECORDS = [
    {"text": "The lens is sharp. The charger and its cable broke.", "score": -2, "shop": {"name": "=cmd()"}},
    {"text": ""},
    {"text": "=1+1 espresso kettle", "score": "-3.5", "late": ["a", "é"]},
    {"text": "A battery-powered plug and socket"},
    {"text": "qqq"},
    {"text": "Battery, voltage\x1b[2J"},
]


@pytest.fixture
def records_file(tmp_path):
    """Six irregular records. Record 1 is empty, and record 4 has no known word."""
    return write_jsonl(tmp_path / "records.jsonl", _RECORDS)


@pytest.fixture
def unknown_words_file(tmp_path):
    path = tmp_path / "unknown.txt"
    path.write_text("qqq xxx\nzzz jjj\n")
    return path
