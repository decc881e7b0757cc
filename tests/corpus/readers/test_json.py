"""JSON detection, parsing, and the selection of the objects that are records."""

import json

import pandas as pd
import pytest

import wordkin
from tests.sample_corpus import LINES, RECORDS, ROWS, format_json_lines, matches_clean_counts, read_counts, write_file

FULL_TEXT = "\n".join(LINES)
AUTHORS = [{"name": "A", "affiliation": "a school of optics"}]
COMMA_SEPARATED_RECORDS = ",\n".join(map(json.dumps, RECORDS))
DEEP_ARRAY = "[" * 900 + "]" * 900
DEEP_OBJECT = '{"a":' * 900 + "1" + "}" * 900
JSON_FILES = {
    "wrapped.json": json.dumps({"count": 6, "reviews": RECORDS}),
    "wrapped-with-message.json": json.dumps({"message": "all is well here", "data": {"items": RECORDS}}, indent=2),
    "pages.jsonl": format_json_lines([{"page": 1, "items": RECORDS[:3]}, {"page": 2, "items": RECORDS[3:]}]),
    "nested-lists.json": json.dumps({"data": [{"title": "x", "parts": [{"context": line}]} for line in LINES]}),
    "article.json": json.dumps({"abstract": FULL_TEXT, "authors": AUTHORS}),
    "article-with-comments.json": json.dumps({"body": FULL_TEXT, "comments": [{"text": "thank you so much"}] * 99}),
    "indented-objects.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "concatenated.json": "".join(map(json.dumps, RECORDS)),
    "comma-separated.json": COMMA_SEPARATED_RECORDS,
    "array-with-one-record-per-line.json": f"[{COMMA_SEPARATED_RECORDS}]",
    "wrapped-lines-with-metadata.json": '{"meta": {"n": 6},\n"reviews": [\n' + COMMA_SEPARATED_RECORDS + "\n]}",
    "wrapped-lines.json": '{"reviews": [\n' + COMMA_SEPARATED_RECORDS + "\n]}",
    "nan.json": json.dumps([{"id": 10**30, "price": float("nan"), "text": line} for line in LINES]),
    "nested.jsonl": format_json_lines({"id": float("nan"), "review": {"body": line}} for line in LINES),
    "lone-surrogate.jsonl": format_json_lines({"text": line + " \ud83d"} for line in LINES),
    "structured-text.jsonl": format_json_lines({"text": [{"type": "sticker"}, 7, line]} for line in LINES),
    "message-entities.jsonl": format_json_lines(
        [*RECORDS[:5], {"text": ["Her ", {"type": "bold", "text": LINES[5][4:]}, {"type": "photo"}]}]
    ),
    "strings.json": json.dumps(LINES),
    "tokens.jsonl": format_json_lines(line.split() for line in LINES),
    "rows.json": json.dumps(ROWS),
    "lists-as-columns.json": json.dumps({"label": [0] * 6, "text": LINES}),
    "orient-columns.json": pd.DataFrame(RECORDS).to_json(),
    "orient-split.json": pd.DataFrame(RECORDS).to_json(orient="split"),
    "orient-index.json": pd.DataFrame(RECORDS).to_json(orient="index"),
    "orient-table.json": pd.DataFrame(RECORDS).to_json(orient="table"),
    "python-2.json": "\n".join(f"{{u'ok': True, u'about': u{line!r}, u'rank': {{'Toys': None}}}}" for line in LINES),
    "lines.txt": format_json_lines(RECORDS),
    "array.txt": json.dumps(RECORDS, indent=1),
    "strings.txt": json.dumps([f"{line}\t" for line in LINES]),
    "misnamed.csv": format_json_lines(RECORDS),
}
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("name", JSON_FILES)
def test_json_layouts(name, encoding, tmp_path):
    path = write_file(tmp_path / name, JSON_FILES[name].encode(encoding))
    assert matches_clean_counts(read_counts(path))


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "last_line", ['{"text": {"error": "404"}}\n', f'{{"text":{DEEP_ARRAY},"a":{DEEP_OBJECT}}}'], ids=["object", "deep"]
)
def test_structure_without_strings_is_empty_text(last_line, encoding, tmp_path):
    content = format_json_lines(RECORDS) + last_line
    path = write_file(tmp_path / "a.jsonl", content.encode(encoding))
    with pytest.warns(wordkin.WordkinWarning, match="1 record with no text"):
        assert matches_clean_counts(read_counts(path))


@pytest.mark.parametrize(
    "text",
    ['{"size": 5} is how it answers', "[1] a note", '["sic"] he wrote', "{braces} hold: words", '"yes", she said'],
)
def test_prose_that_starts_like_json_is_plain_text(text, tmp_path):
    path = write_file(tmp_path / "a.txt", f"{text}\nand more")
    assert read_counts(path) == read_counts([text, "and more"])


def test_two_lists_with_text_require_field(cli, tmp_path):
    posts = [{"said": line, "n": 1} for line in LINES]
    path = write_file(tmp_path / "a.json", json.dumps({"posts": posts, "people": AUTHORS}))
    cli("vocab", path).assert_error("'posts.said'", "'people.affiliation'", "--field")
    assert matches_clean_counts(read_counts(path, field="said", where="n=1"))
    assert matches_clean_counts(read_counts(path, field="posts.said"))


def test_field_prefers_top_level_column(tmp_path):
    path = write_file(tmp_path / "a.json", json.dumps({"text": "the post", "comments": RECORDS}))
    assert read_counts(path, field="text") == {"post": 1, "the": 1}
    assert matches_clean_counts(read_counts(path, field="comments.text"))


def test_short_top_level_text_with_nested_text_is_ambiguous(cli, tmp_path):
    path = write_file(tmp_path / "a.json", json.dumps({"text": "Great!", "comments": RECORDS}))
    cli("vocab", path).assert_error("'text', 'comments.text'", "--field")


def test_single_object_files_form_one_table(tmp_path):
    write_file(tmp_path / "0.json", json.dumps({"text": "", "tags": [{"name": "small kitchen appliances"}]}))
    for number, line in enumerate(LINES, 1):
        write_file(tmp_path / f"{number}.json", json.dumps({"title": "a few words", "text": line}, indent=1))
    with pytest.warns(wordkin.WordkinWarning, match="1 record with no text"):
        assert matches_clean_counts(read_counts(tmp_path))


def test_array_is_streamed_across_chunk_boundaries(tmp_path, monkeypatch):
    monkeypatch.setattr("wordkin.corpus.readers.json_values._CHUNK_LENGTH", 7)
    texts = ['a "quoted", NaN, and \\ Infinity', *LINES]
    records = [{"low": float("-inf"), "text": text, "high": float("nan")} for text in texts]
    path = write_file(tmp_path / "a.json", json.dumps(records))
    assert read_counts(path) == read_counts(texts)


@pytest.mark.parametrize(
    ("name", "content", "line_number"),
    [
        ("a.jsonl", '{"text": "one two"}\n{"text": "cut\n{"text": "three"}\n', 2),
        ("a.txt", '{"text": "cut\n{"text": "one two"}\n{"text": "three"}\n', 1),
        ("a.jsonl", '{"text": "one two"}\n' + '{"a":' * 100_000 + '\n{"text": "three"}', 2),
        ("a.json", '[{"text": "one two"},\n{"text": "three"},\n', 3),
        ("a.json", "{'text': 'one two'}\n{'text': open('executed', 'w').name}\n{'text': 'three'}", 2),
    ],
    ids=["truncated-line", "truncated-first-line", "too-deep", "unclosed-array", "python-code"],
)
def test_malformed_record_is_reported_or_skipped(name, content, line_number, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write_file(tmp_path / name, content)
    cli("vocab", path).assert_error(f"line {line_number}", "--skip-broken")
    result = cli("vocab", name, "--skip-broken", "--json", allow_warnings=True)
    assert result.json == {"one": 1, "three": 1, "two": 1}
    assert "1 broken record" in result.stderr
    assert not (tmp_path / "executed").exists()


@pytest.mark.parametrize(
    ("invalid_item", "expected_message"),
    [('{"text": oops}', "not valid JSON"), ("[" * 100_000, "1,000 levels")],
    ids=["unquoted-word", "too-deep"],
)
def test_syntax_error_inside_array_cannot_be_skipped(invalid_item, expected_message, tmp_path):
    path = write_file(tmp_path / "a.json", f'[{{"text": "one two"}},\n{invalid_item},\n{{"text": "three"}}]')
    with pytest.raises(wordkin.WordkinError, match=f"line 2.*{expected_message}"):
        read_counts(path, skip_broken=True)
